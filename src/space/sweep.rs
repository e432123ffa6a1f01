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
    slanted_exits(mover, wall).chain(upright_exits(mover, &wall.bounds()))
}

#[inline]
fn slanted_exits(mover: &Bounds, wall: &Convex) -> impl Iterator<Item = (DVec2, f64)> {
    let (centre, half) = (mover.centre(), mover.size() / 2.0);
    wall.slanted_normals().map(move |axis| (axis, wall.reach(axis) - centre.dot(axis) + half.dot(axis.abs())))
}

#[inline]
fn upright_exits(mover: &Bounds, wall: &Bounds) -> [(DVec2, f64); 4] {
    let (centre, half) = (mover.centre(), mover.size() / 2.0);
    let (back, ahead) = (centre - wall.min + half, wall.max - centre + half);
    [(DVec2::NEG_Y, back.y), (DVec2::Y, ahead.y), (DVec2::NEG_X, back.x), (DVec2::X, ahead.x)]
}

/// What the axes that have been tried say of a step.
struct Approach {
    contact: Contact,
    /// The share of the step at which they part again.
    leave: f64,
    is_inside: bool,
}

impl Approach {
    const NEW: Approach = Approach {
        contact: Contact { share: f64::NEG_INFINITY, normal: DVec2::ZERO, runner_up: f64::NEG_INFINITY },
        leave: f64::INFINITY,
        is_inside: true,
    };

    /// Fails if this axis parts them all the way. `closing` is how far the step goes against it.
    #[inline(always)]
    fn close_on(&mut self, (axis, depth): (DVec2, f64), closing: f64) -> Option<()> {
        if depth <= SKIN {
            self.is_inside = false;
            if closing <= 1e-11 || closing < -depth {
                return None;
            }
            let share = (-depth / closing).max(0.0);
            // At the very tip of a slope, it meets the slope.
            if share > self.contact.share + 1e-9 {
                self.contact = Contact { share, normal: axis, runner_up: self.contact.share };
            } else {
                self.contact.runner_up = self.contact.runner_up.max(share);
            }
        } else if closing < 0.0 {
            self.leave = self.leave.min((depth - SKIN) / -closing);
        }
        Some(())
    }

    #[inline(always)]
    fn end_with_box(mut self, mover: &Bounds, step: DVec2, wall: &Bounds) -> Option<Contact> {
        let [up, down, left, right] = upright_exits(mover, wall);
        self.close_on(up, step.y)?;
        self.close_on(down, -step.y)?;
        self.close_on(left, step.x)?;
        self.close_on(right, -step.x)?;
        (!self.is_inside && self.contact.share < self.leave).then_some(self.contact)
    }
}

/// Where `mover` first touches `wall` on its way by `step`. A wall that it is already inside does not stop it.
pub fn sweep(mover: &Bounds, step: DVec2, wall: &Convex) -> Option<Contact> {
    let mut approach = Approach::NEW;
    slanted_exits(mover, wall).try_for_each(|exit| approach.close_on(exit, -step.dot(exit.0)))?;
    approach.end_with_box(mover, step, &wall.bounds())
}

/// The same, for a wall that is an upright box.
#[inline(always)]
pub fn sweep_to_box(mover: &Bounds, step: DVec2, wall: &Bounds) -> Option<Contact> {
    Approach::NEW.end_with_box(mover, step, wall)
}
