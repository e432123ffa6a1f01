//! Straight lines through points.

use glam::DVec2;

use super::{Manner, Path, PathError, Piece, first_of};

impl Path {
    pub fn line(points: &[DVec2]) -> Result<Path, PathError> {
        Path::new(
            first_of(points)?,
            points.windows(2).map(|ends| Piece::Line(ends[0], ends[1])),
            Manner::Plain,
        )
    }
}
