//! Paths made of straight lines through points.

use glam::DVec2;

use super::{Path, PathError, PathKind, Piece, first_point};

impl Path {
    pub fn line(points: &[DVec2]) -> Result<Path, PathError> {
        Path::new(
            first_point(points)?,
            points.windows(2).map(|ends| Piece::Line(ends[0], ends[1])),
            PathKind::Plain,
        )
    }
}
