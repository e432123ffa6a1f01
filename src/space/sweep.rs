//! Sweeps an axis-aligned box against convex walls, by the separating axis theorem.

use glam::DVec2;

use super::{Bounds, Convex, SKIN};

#[derive(Clone, Copy, Debug)]
pub struct Contact {
    /// The fraction of the step that is made before the box touches the wall.
    pub fraction: f64,
    /// Points out of the wall.
    pub normal: DVec2,
    /// The fraction at which the second-to-last axis stopped separating the shapes. If this is near
    /// `fraction`, the contact is corner to corner.
    second_fraction: f64,
}

impl Contact {
    /// Of two simultaneous contacts, a face comes before a corner, so that nothing catches on a seam.
    pub fn precedes(&self, other: &Contact) -> bool {
        if (self.fraction - other.fraction).abs() > 1e-9 {
            self.fraction < other.fraction
        } else {
            self.second_fraction < other.second_fraction
        }
    }
}

/// Returns each possible separating axis, with how far `mover` must go along that axis to be clear of `wall`.
/// A negative distance is a gap.
#[inline]
pub fn separations(mover: &Bounds, wall: &Convex) -> impl Iterator<Item = (DVec2, f64)> {
    slanted_separations(mover, wall).chain(axis_separations(mover, &wall.bounds()))
}

#[inline]
fn slanted_separations(mover: &Bounds, wall: &Convex) -> impl Iterator<Item = (DVec2, f64)> {
    let (centre, half) = (mover.centre(), mover.size() / 2.0);
    wall.slanted_faces().map(move |(axis, support)| (axis, support - centre.dot(axis) + half.dot(axis.abs())))
}

#[inline]
fn axis_separations(mover: &Bounds, wall: &Bounds) -> [(DVec2, f64); 4] {
    let (centre, half) = (mover.centre(), mover.size() / 2.0);
    let (back, ahead) = (centre - wall.min + half, wall.max - centre + half);
    [(DVec2::NEG_Y, back.y), (DVec2::Y, ahead.y), (DVec2::NEG_X, back.x), (DVec2::X, ahead.x)]
}

/// The result of a sweep over the axes that have been tested so far.
struct SweepState {
    contact: Contact,
    /// The fraction of the step at which the shapes separate again.
    exit_fraction: f64,
    is_inside: bool,
}

impl SweepState {
    const NEW: SweepState = SweepState {
        contact: Contact {
            fraction: f64::NEG_INFINITY,
            normal: DVec2::ZERO,
            second_fraction: f64::NEG_INFINITY,
        },
        exit_fraction: f64::INFINITY,
        is_inside: true,
    };

    /// Returns `None` if this axis separates the shapes for the whole step. `closing` is how far the step
    /// goes against the axis.
    #[inline(always)]
    fn test_axis(&mut self, (axis, depth): (DVec2, f64), closing: f64) -> Option<()> {
        if depth <= SKIN {
            self.is_inside = false;
            if closing <= 1e-11 || closing < -depth {
                return None;
            }
            let fraction = (-depth / closing).max(0.0);
            // At the very tip of a slope, the slope's normal wins.
            if fraction > self.contact.fraction + 1e-9 {
                self.contact = Contact { fraction, normal: axis, second_fraction: self.contact.fraction };
            } else {
                self.contact.second_fraction = self.contact.second_fraction.max(fraction);
            }
        } else if closing < 0.0 {
            self.exit_fraction = self.exit_fraction.min((depth - SKIN) / -closing);
        }
        Some(())
    }

    #[inline(always)]
    fn finish_with_box(mut self, mover: &Bounds, step: DVec2, wall: &Bounds) -> Option<Contact> {
        let [up, down, left, right] = axis_separations(mover, wall);
        self.test_axis(up, step.y)?;
        self.test_axis(down, -step.y)?;
        self.test_axis(left, step.x)?;
        self.test_axis(right, -step.x)?;
        (!self.is_inside && self.contact.fraction < self.exit_fraction).then_some(self.contact)
    }
}

/// Returns where `mover` first touches `wall` while it moves by `step`. A wall that already overlaps the
/// mover does not stop it.
pub fn sweep(mover: &Bounds, step: DVec2, wall: &Convex) -> Option<Contact> {
    let mut state = SweepState::NEW;
    slanted_separations(mover, wall)
        .try_for_each(|separation| state.test_axis(separation, -step.dot(separation.0)))?;
    state.finish_with_box(mover, step, &wall.bounds())
}

/// Like `sweep`, for a wall that is an axis-aligned box.
#[inline(always)]
pub fn sweep_to_box(mover: &Bounds, step: DVec2, wall: &Bounds) -> Option<Contact> {
    SweepState::NEW.finish_with_box(mover, step, wall)
}
