//! The directions in which a route can leave a corner of a cell.
//!
//! A route that goes around a corner leaves it somewhere in a right angle: at the earliest on the line of the
//! side that it came along, and at the latest along the other side. It cannot turn back, so a route that
//! arrives in the later half of that angle needs only that half to be looked at.

use std::f64::consts::SQRT_2;

use glam::DVec2;

use super::quadrant::Beam;
use crate::space::route::outline::Corner;

#[derive(Clone, Copy)]
pub struct Sector {
    pub is_clockwise: bool,
    pub is_later_half: bool,
}

/// The part of a quadrant that is looked at. Lengths are in cells.
pub(super) struct Field {
    pub slopes: Beam,
    /// How far to the left and to the right of those slopes a corner is still of interest.
    pub margins: [f64; 2],
    pub depth: f64,
}

impl Field {
    pub const WHOLE: Field =
        Field { slopes: Beam { low: -1.0, high: 1.0 }, margins: [0.0; 2], depth: f64::INFINITY };
}

/// A tangent that crosses from one side of a corner to the other side of the next is off by two radii. So that
/// next corner may lie outside the sector. Returns by how many cells along an axis, at most.
pub fn margin_for(radius: f64, cell_size: f64) -> u32 {
    ((2.0 * radius + 0.05) * SQRT_2 / cell_size) as u32
}

impl Sector {
    /// Returns a number below 4 for each sector.
    pub fn index(self) -> usize {
        2 * usize::from(self.is_clockwise) + usize::from(self.is_later_half)
    }

    /// Returns what lies in the sector of the quadrant around the direction `ahead`, whose slopes increase in
    /// the direction `across`.
    pub(super) fn field(self, corner: &Corner, margin: u32, ahead: DVec2, across: DVec2) -> Option<Field> {
        let [one, other] = corner.sides;
        let (first, last) =
            if (other.perp_dot(one) > 0.0) == self.is_clockwise { (-one, other) } else { (-other, one) };
        // Slopes are given here as if they increased in the direction in which the route turns.
        let (onward, low, high, depth) = match (ahead.dot(first) > 0.5, ahead.dot(last)) {
            (_, along) if along > 0.5 => (-first, -1.0, 0.0, f64::INFINITY),
            (true, _) => (last, f64::from(self.is_later_half), 1.0, f64::INFINITY),
            (_, along) if along < -0.5 && margin > 0 => (first, 0.0, 1.0, f64::from(margin)),
            _ => return None,
        };
        let margin = if margin > 0 && ahead.dot(first) > 0.5 { f64::from(margin) + 0.5 } else { 0.0 };
        (low < high || margin > 0.0).then(|| match across.dot(onward) > 0.0 {
            true => Field { slopes: Beam { low, high }, margins: [margin, 0.0], depth },
            false => Field { slopes: Beam { low: -high, high: -low }, margins: [0.0, margin], depth },
        })
    }
}
