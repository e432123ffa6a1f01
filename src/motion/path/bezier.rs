//! Cubic Bézier pieces, end to end.

use glam::DVec2;

use super::{Manner, Path, PathError, Piece, first_of};

impl Path {
    pub fn bezier(points: &[DVec2]) -> Result<Path, PathError> {
        let start = first_of(points)?;
        if points.len() % 3 != 1 {
            return Err(PathError::BezierCount(points.len()));
        }
        let pieces = points.windows(4).step_by(3).map(|p| Piece::Cubic([p[0], p[1], p[2], p[3]]));
        Path::new(start, pieces, Manner::Plain)
    }
}
