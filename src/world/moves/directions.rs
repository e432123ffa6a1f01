//! The directions that a wandering, chasing or fleeing entity may take.

use std::f64::consts::FRAC_1_SQRT_2 as DIAGONAL;

use glam::DVec2;

/// The horizontal and vertical directions come first, so that they win a tie.
const COMPASS: [DVec2; 8] = [
    DVec2::X,
    DVec2::NEG_X,
    DVec2::Y,
    DVec2::NEG_Y,
    DVec2::new(DIAGONAL, DIAGONAL),
    DVec2::new(-DIAGONAL, DIAGONAL),
    DVec2::new(DIAGONAL, -DIAGONAL),
    DVec2::new(-DIAGONAL, -DIAGONAL),
];

/// A bit set, with one bit for each entry of `COMPASS` and one more bit that allows any direction.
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

    pub(super) fn iter(self) -> impl Iterator<Item = DVec2> + Clone {
        (0..8).filter(move |bit| self.0 & 1 << bit != 0).map(|bit| COMPASS[bit])
    }

    /// Returns the allowed direction that is nearest to the unit vector `wanted` and leads into no wall.
    /// `walls` holds the walls' normals.
    #[inline(always)]
    pub(super) fn nearest(self, wanted: DVec2, walls: &[DVec2]) -> Option<DVec2> {
        let mut best = None::<DVec2>;
        let mut to_beat = 1e-9;
        let mut consider = |direction: DVec2| {
            let alignment = direction.dot(wanted);
            if alignment > to_beat && walls.iter().all(|normal| direction.dot(*normal) > -1e-9) {
                best = Some(direction);
                to_beat = alignment + 1e-12;
            }
        };
        if self.is_any() {
            consider(wanted);
            for normal in walls {
                wanted.reject_from_normalized(*normal).try_normalize().map(&mut consider);
            }
        } else {
            self.iter().for_each(consider);
        }
        best
    }
}
