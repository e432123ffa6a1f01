//! Moving an upright box against convex walls, by separating axes.

use glam::DVec2;

use super::{Bounds, Convex, SKIN};

#[derive(Clone, Copy, Debug)]
pub struct Contact {
    /// The share of the step made before touching.
    pub share: f64,
    /// Out of the wall.
    pub normal: DVec2,
    /// When the last other axis stopped separating them. Near `share`, the contact is corner to corner.
    runner_up: f64,
}

impl Contact {
    /// Of two at the same moment, a face beats a corner, so that nothing catches on a seam.
    pub fn precedes(&self, other: &Contact) -> bool {
        if (self.share - other.share).abs() > 1e-9 {
            self.share < other.share
        } else {
            self.runner_up < other.runner_up
        }
    }
}

/// For each direction that could part them, how far `mover` must go that way to be clear of `wall`.
/// A negative distance is a gap.
#[inline]
pub fn exits(mover: &Bounds, wall: &Convex) -> impl Iterator<Item = (DVec2, f64)> {
    slanted_exits(mover, wall).chain(upright_exits(mover, wall))
}

#[inline]
fn slanted_exits(mover: &Bounds, wall: &Convex) -> impl Iterator<Item = (DVec2, f64)> {
    let (centre, half) = (mover.centre(), mover.size() / 2.0);
    wall.slanted_normals().map(move |axis| (axis, wall.reach(axis) - centre.dot(axis) + half.dot(axis.abs())))
}

#[inline]
fn upright_exits(mover: &Bounds, wall: &Convex) -> [(DVec2, f64); 4] {
    let (centre, half, wall) = (mover.centre(), mover.size() / 2.0, wall.bounds());
    let (back, ahead) = (centre - wall.min + half, wall.max - centre + half);
    [(DVec2::NEG_Y, back.y), (DVec2::Y, ahead.y), (DVec2::NEG_X, back.x), (DVec2::X, ahead.x)]
}

/// Where `mover` first touches `wall` on its way by `step`. A wall that it is already inside does not stop it.
pub fn sweep(mover: &Bounds, step: DVec2, wall: &Convex) -> Option<Contact> {
    let mut contact = Contact { share: f64::NEG_INFINITY, normal: DVec2::ZERO, runner_up: f64::NEG_INFINITY };
    let (mut leave, mut inside) = (f64::INFINITY, true);
    let mut close_on = |(axis, depth): (DVec2, f64)| {
        let closing = -step.dot(axis);
        if depth <= SKIN {
            inside = false;
            if closing <= 1e-11 || closing < -depth {
                return None;
            }
            let share = (-depth / closing).max(0.0);
            // At the very tip of a slope, it meets the slope.
            if share > contact.share + 1e-9 {
                contact = Contact { share, normal: axis, runner_up: contact.share };
            } else {
                contact.runner_up = contact.runner_up.max(share);
            }
        } else if closing < 0.0 {
            leave = leave.min((depth - SKIN) / -closing);
        }
        Some(())
    };
    slanted_exits(mover, wall).try_for_each(&mut close_on)?;
    for exit in upright_exits(mover, wall) {
        close_on(exit)?;
    }
    (!inside && contact.share < leave).then_some(contact)
}
