//! A smooth curve through points: a centripetal Catmull–Rom spline, which adds no loops or cusps.

use glam::DVec2;

use super::{Manner, Path, PathError, Piece, SEAM, first_of};

/// The handle that leaves `here` toward `next`.
fn handle(before: Option<DVec2>, here: DVec2, next: DVec2) -> DVec2 {
    let Some(before) = before else { return here + (next - here) / 3.0 };
    let (behind, ahead) = (here.distance(before).sqrt(), here.distance(next).sqrt());
    let slope = ((here - before) * (ahead / behind) + (next - here) * (behind / ahead)) / (behind + ahead);
    here + slope * ahead / 3.0
}

impl Path {
    /// A curve that ends on its first point is closed too.
    pub fn curve(points: &[DVec2], closed: bool) -> Result<Path, PathError> {
        let start = first_of(points)?;
        let mut knots = points.to_vec();
        knots.dedup_by(|a, b| a.distance(*b) <= SEAM);
        let returns = knots.len() > 2 && knots[knots.len() - 1].distance(start) <= SEAM;
        if returns {
            knots.pop();
        }
        let (closed, count) = ((closed || returns) && knots.len() > 1, knots.len() as isize);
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
        Path::new(start, pieces, Manner::Smooth)
    }
}
