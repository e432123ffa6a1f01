//! A smooth curve through points: a centripetal Catmull–Rom spline, which adds no loops or cusps.

use glam::DVec2;

use super::{Path, PathError, PathKind, Piece, SAME_POINT_DISTANCE, first_point};

/// Returns the Bézier handle that leaves `here` toward `next`.
fn handle(before: Option<DVec2>, here: DVec2, next: DVec2) -> DVec2 {
    let Some(before) = before else { return here + (next - here) / 3.0 };
    let behind = here.distance(before).sqrt();
    let ahead = here.distance(next).sqrt();
    let tangent = ((here - before) * (ahead / behind) + (next - here) * (behind / ahead)) / (behind + ahead);
    here + tangent * ahead / 3.0
}

impl Path {
    /// A curve that ends on its first point is closed even if `closed` is false.
    pub fn curve(points: &[DVec2], closed: bool) -> Result<Path, PathError> {
        let start = first_point(points)?;
        let mut knots = points.to_vec();
        knots.dedup_by(|a, b| a.distance(*b) <= SAME_POINT_DISTANCE);
        let ends_at_start = knots.len() > 2 && knots[knots.len() - 1].distance(start) <= SAME_POINT_DISTANCE;
        if ends_at_start {
            knots.pop();
        }
        let closed = (closed || ends_at_start) && knots.len() > 1;
        let count = knots.len() as isize;
        let knot = |index: isize| {
            (closed || (0..count).contains(&index)).then(|| knots[index.rem_euclid(count) as usize])
        };
        let pieces = (0..count).filter_map(|index| {
            let (from, to) = (knot(index)?, knot(index + 1)?);
            Some(Piece::Cubic([
                from,
                handle(knot(index - 1), from, to),
                handle(knot(index + 2), to, from),
                to,
            ]))
        });
        Path::new(start, pieces, PathKind::Smooth)
    }
}
