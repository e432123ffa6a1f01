//! Triangulates a polygon with holes.

use glam::DVec2;
use rustc_hash::FxHashMap;
use spade::{ConstrainedDelaunayTriangulation, Point2, Triangulation, mitigate_underflow};

use super::region::rings;

/// Each triangle is clockwise on screen.
pub fn triangulate(shape: &geo::Polygon) -> Vec<[DVec2; 3]> {
    let mut keys = FxHashMap::default();
    let mut points = Vec::new();
    let mut sides = Vec::new();
    for ring in rings(shape) {
        let mut key_of = |point: &DVec2| {
            *keys.entry((*point + 0.0).to_array().map(f64::to_bits)).or_insert_with(|| {
                points.push(mitigate_underflow(Point2::new(point.x, point.y)));
                points.len() - 1
            })
        };
        let ring: Vec<usize> = ring.iter().map(&mut key_of).collect();
        sides.extend(
            ring.iter().zip(ring.iter().cycle().skip(1)).filter(|(a, b)| a != b).map(|(a, b)| [*a, *b]),
        );
    }
    let Ok(all) = ConstrainedDelaunayTriangulation::<Point2<f64>>::try_bulk_load_cdt(points, sides, |_| {})
    else {
        return Vec::new();
    };

    // Flood fill from outside. Crossing a side of the polygon switches between outside and inside.
    let mut is_inside = vec![None; all.num_all_faces()];
    let mut open: Vec<_> = all.convex_hull().map(|edge| (edge, false)).collect();
    while let Some((edge, from_inside)) = open.pop() {
        let Some(face) = edge.rev().face().as_inner().filter(|face| is_inside[face.index()].is_none()) else {
            continue;
        };
        let inside = from_inside != edge.is_constraint_edge();
        is_inside[face.index()] = Some(inside);
        open.extend(face.adjacent_edges().map(|edge| (edge, inside)));
    }

    let faces = all.inner_faces().filter(|face| is_inside[face.index()] == Some(true));
    faces.map(|face| face.positions().map(|corner| DVec2::new(corner.x, corner.y))).collect()
}
