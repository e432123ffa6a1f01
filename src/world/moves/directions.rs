//! The directions that a roaming entity may take.

use std::f64::consts::FRAC_1_SQRT_2 as SLANT;

use glam::DVec2;

/// Straight ones first, so that they win a tie.
const COMPASS: [DVec2; 8] = [
    DVec2::X,
    DVec2::NEG_X,
    DVec2::Y,
    DVec2::NEG_Y,
    DVec2::new(SLANT, SLANT),
    DVec2::new(-SLANT, SLANT),
    DVec2::new(SLANT, -SLANT),
    DVec2::new(-SLANT, -SLANT),
];

/// A bit for each of the compass, and one more for any direction at all.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Directions(u16);

impl Directions {
    pub const ANY: Directions = Directions(0x100);
    pub const FOUR: Directions = Directions(0x0f);
    pub const EIGHT: Directions = Directions(0xff);
    pub const NAMES: [(&str, Directions); 4] = [
        ("any", Directions::ANY),
        ("horizontal", Directions(0x03)),
        ("vertical", Directions(0x0c)),
        ("diagonal", Directions(0xf0)),
    ];

    pub fn with(self, other: Directions) -> Directions {
        Directions(self.0 | other.0)
    }

    pub(super) fn is_any(self) -> bool {
        self.0 & Directions::ANY.0 != 0
    }

    pub(super) fn each(self) -> impl Iterator<Item = DVec2> + Clone {
        (0..8).filter(move |bit| self.0 & 1 << bit != 0).map(|bit| COMPASS[bit])
    }

    /// The one nearest to the unit vector `wanted` that leads into none of the walls with these normals.
    #[inline(always)]
    pub(super) fn nearest(self, wanted: DVec2, walls: &[DVec2]) -> Option<DVec2> {
        let mut best = None::<DVec2>;
        let mut offer = |way: DVec2| {
            let is_better =
                best.map_or(way.dot(wanted) > 1e-9, |best| way.dot(wanted) > best.dot(wanted) + 1e-12);
            if is_better && walls.iter().all(|normal| way.dot(*normal) > -1e-9) {
                best = Some(way);
            }
        };
        if self.is_any() {
            offer(wanted);
            for normal in walls {
                wanted.reject_from_normalized(*normal).try_normalize().map(&mut offer);
            }
        } else {
            self.each().for_each(offer);
        }
        best
    }
}
