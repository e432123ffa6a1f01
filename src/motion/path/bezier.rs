//! Paths made of cubic Bézier pieces, joined end to end.

use glam::DVec2;

use super::{Path, PathError, PathKind, Piece, first_point};

impl Path {
    pub fn bezier(points: &[DVec2]) -> Result<Path, PathError> {
        let start = first_point(points)?;
        if points.len() % 3 != 1 {
            return Err(PathError::BezierCount(points.len()));
        }
        let pieces = points.windows(4).step_by(3).map(|p| Piece::Cubic([p[0], p[1], p[2], p[3]]));
        Path::new(start, pieces, PathKind::Plain)
    }
}
