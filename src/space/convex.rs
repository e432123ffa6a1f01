//! Convex polygons: the one shape that walls and hitboxes are made of.

use geo::{ConvexHull, MultiPoint};
use glam::DVec2;
use smallvec::SmallVec;

use super::region::{fill_outline, points_of, polygon};
use super::triangles::triangulate;
use super::{Bounds, Edge, SKIN};
use crate::motion::{Transform, heading};

/// The corners go clockwise on screen. Two corners make a wall of no thickness.
#[derive(Clone, Debug)]
pub struct Convex {
    corners: SmallVec<[DVec2; 4]>,
    /// Whether the polygon is known to be an axis-aligned box, which is the most common shape and the fastest
    /// to test.
    is_axis_aligned_box: bool,
}

impl PartialEq for Convex {
    fn eq(&self, other: &Convex) -> bool {
        self.corners == other.corners
    }
}

impl From<Bounds> for Convex {
    #[inline]
    fn from(bounds: Bounds) -> Convex {
        Convex { corners: SmallVec::from_buf(bounds.corners()), is_axis_aligned_box: true }
    }
}

impl Convex {
    fn from_corners(corners: &[DVec2]) -> Convex {
        Convex { corners: SmallVec::from_slice(corners), is_axis_aligned_box: false }
    }

    pub(super) fn from_clockwise(corners: impl Iterator<Item = DVec2>) -> Convex {
        Convex { corners: corners.collect(), is_axis_aligned_box: false }
    }

    pub fn segment(from: DVec2, to: DVec2) -> Convex {
        Convex::from_corners(&[from, to])
    }

    pub fn hull(points: impl IntoIterator<Item = DVec2>) -> Convex {
        let cloud: MultiPoint = points.into_iter().map(|point| (point.x, point.y)).collect();
        Convex::from_corners(&points_of(cloud.convex_hull().exterior()))
    }

    /// Returns the polygon as a box, if it is known to be an axis-aligned box.
    #[inline]
    pub fn as_box(&self) -> Option<Bounds> {
        self.is_axis_aligned_box.then(|| self.bounds())
    }

    pub fn corners(&self) -> &[DVec2] {
        &self.corners
    }

    pub fn edges(&self) -> impl Iterator<Item = (DVec2, DVec2)> + '_ {
        let corners = &self.corners[..];
        (0..corners.len()).map(|index| (corners[index], *corners.get(index + 1).unwrap_or(&corners[0])))
    }

    #[inline]
    pub fn bounds(&self) -> Bounds {
        match self.corners[..] {
            [one, _, other, _] if self.is_axis_aligned_box => Bounds::between(one, other),
            _ => Bounds::around(self.corners.iter().copied()),
        }
    }

    #[inline]
    pub fn transformed(&self, transform: &Transform) -> Convex {
        match self.corners[..] {
            [min, _, max, _] if self.is_axis_aligned_box && transform.angle == 0.0 => Bounds {
                min: transform.origin + min * transform.scale,
                max: transform.origin + max * transform.scale,
            }
            .into(),
            _ => self.rotated(transform),
        }
    }

    fn rotated(&self, transform: &Transform) -> Convex {
        let rotation = heading(transform.angle) * transform.scale;
        let mut corners = SmallVec::from_slice(&self.corners);
        corners.iter_mut().for_each(|corner| *corner = transform.origin + rotation.rotate(*corner));
        Convex { corners, is_axis_aligned_box: false }
    }

    pub fn upside_down(&self) -> Convex {
        Convex {
            corners: self.corners.iter().rev().map(|it| it.with_y(-it.y)).collect(),
            is_axis_aligned_box: false,
        }
    }

    /// Returns the outward unit normal of each edge.
    pub fn normals(&self) -> impl Iterator<Item = DVec2> + '_ {
        self.edges().filter_map(|(from, to)| {
            let length = from.distance(to);
            (length > 0.0).then(|| (from - to).perp() / length)
        })
    }

    /// Returns the normals of the edges that are neither horizontal nor vertical. Most walls have no such
    /// edges.
    #[inline]
    pub fn slanted_normals(&self) -> impl Iterator<Item = DVec2> + '_ {
        self.slanted_faces().map(|(normal, _)| normal)
    }

    /// Like `slanted_normals`, with how far the polygon extends along each normal.
    #[inline]
    pub fn slanted_faces(&self) -> impl Iterator<Item = (DVec2, f64)> + '_ {
        let edges = self.edges().take(if self.is_axis_aligned_box { 0 } else { usize::MAX });
        edges.filter(|(from, to)| from.x != to.x && from.y != to.y).map(|(from, to)| {
            let normal = (from - to).perp() / from.distance(to);
            (normal, from.dot(normal).max(to.dot(normal)))
        })
    }

    /// Returns how far the polygon extends along `axis`.
    pub fn support(&self, axis: DVec2) -> f64 {
        self.corners.iter().map(|corner| corner.dot(axis)).fold(f64::NEG_INFINITY, f64::max)
    }

    /// Returns whether a point is inside the polygon or on its edge.
    pub fn contains(&self, point: DVec2) -> bool {
        self.bounds().contains(point) && self.depth(point) >= -1e-9
    }

    /// Returns the point on the polygon's edge that is nearest to `point`, which lies outside the polygon.
    #[inline]
    pub fn nearest(&self, point: DVec2) -> DVec2 {
        if self.is_axis_aligned_box {
            return self.bounds().nearest(point);
        }
        let candidates = self.edges().map(|(from, to)| nearest_on_segment(from, to, point));
        candidates
            .min_by(|a, b| a.distance_squared(point).total_cmp(&b.distance_squared(point)))
            .unwrap_or(point)
    }

    /// Returns whether a line segment cuts into the polygon, or comes nearer to it than `distance`.
    pub fn comes_within(&self, line: &Edge, distance: f64) -> bool {
        let bounds = self.bounds();
        if self.is_axis_aligned_box && distance > 4.0 * SKIN {
            return line.comes_within_box(&bounds, distance);
        }
        bounds.intersects(&line.bounds().grown(distance))
            && (self.is_cut_by(line.from, line.to, 4.0 * SKIN)
                || (distance > 0.0
                    && self.edges().any(|(from, to)| Edge { from, to }.comes_within(line, distance))))
    }

    /// Returns how deep `point` lies inside the polygon: zero on an edge, and negative outside.
    pub fn depth(&self, point: DVec2) -> f64 {
        if let Some(bounds) = self.as_box().filter(|bounds| bounds.size().min_element() > 0.0) {
            return (bounds.max - point).min(point - bounds.min).min_element();
        }
        let depths = self.normals().map(|normal| self.support(normal) - point.dot(normal));
        depths.reduce(f64::min).unwrap_or(f64::NEG_INFINITY)
    }

    /// Polygons that only touch do not overlap.
    #[inline]
    pub fn overlaps(&self, other: &Convex) -> bool {
        self.bounds().overlaps(&other.bounds())
            && ((self.is_axis_aligned_box && other.is_axis_aligned_box) || !self.has_slanted_gap(other))
    }

    fn has_slanted_gap(&self, other: &Convex) -> bool {
        let apart = |axis: DVec2| self.support(axis) + other.support(-axis) <= SKIN;
        self.slanted_normals().any(apart) || other.slanted_normals().any(|normal| apart(-normal))
    }

    /// Takes the polygon to have just moved here by `displacement`. Returns the first and last fraction of
    /// that move at which it overlapped `other`.
    pub fn swept_overlap(&self, displacement: DVec2, other: &Convex) -> Option<(f64, f64)> {
        let axes =
            [DVec2::X, DVec2::Y].into_iter().chain(self.slanted_normals()).chain(other.slanted_normals());
        let (mut first, mut last) = (0.0, 1.0);
        for axis in axes.flat_map(|axis| [axis, -axis]) {
            let at_end = self.support(axis) + other.support(-axis) - SKIN;
            let change = displacement.dot(axis);
            match (at_end - change > 0.0, at_end > 0.0) {
                (false, false) => return None,
                (false, true) => first = f64::max(first, 1.0 - at_end / change),
                (true, false) => last = f64::min(last, 1.0 - at_end / change),
                (true, true) => {}
            }
        }
        (first < last).then_some((first, last))
    }

    /// Returns the distances along a line at which the line enters and exits the polygon, and the normal
    /// where it enters. `direction` has length 1.
    pub fn line_intersection(&self, through: DVec2, direction: DVec2) -> Option<(f64, f64, DVec2)> {
        let Bounds { min, max } = self.bounds();
        let sides = [(DVec2::NEG_Y, -min.y), (DVec2::X, max.x), (DVec2::Y, max.y), (DVec2::NEG_X, -min.x)];
        if self.is_axis_aligned_box && min.cmplt(max).all() {
            return clip_line(through, direction, sides);
        }
        // The four axis directions close the ends of a wall that has no thickness.
        let faces = self.normals().map(|axis| (axis, self.support(axis)));
        clip_line(through, direction, faces.chain([sides[1], sides[3], sides[2], sides[0]]))
    }

    /// Returns whether the segment between two points goes more than `tolerance` px deep into the polygon.
    pub fn is_cut_by(&self, from: DVec2, to: DVec2, tolerance: f64) -> bool {
        let (mut enter, mut exit) = (0.0, 1.0);
        let mut has_edges = false;
        for (corner, next) in self.edges().filter(|(corner, next)| corner != next) {
            has_edges = true;
            let normal = (corner - next).perp().normalize_or_zero();
            let before = (from - corner).dot(normal) + tolerance;
            let after = (to - corner).dot(normal) + tolerance;
            match (before >= 0.0, after >= 0.0) {
                (true, true) => return false,
                (true, false) => enter = f64::max(enter, before / (before - after)),
                (false, true) => exit = f64::min(exit, before / (before - after)),
                (false, false) => {}
            }
        }
        has_edges && enter < exit
    }
}

/// See `Convex::line_intersection`. Each face is a normal, with how far the polygon extends along it.
#[inline(always)]
fn clip_line(
    through: DVec2,
    direction: DVec2,
    faces: impl IntoIterator<Item = (DVec2, f64)>,
) -> Option<(f64, f64, DVec2)> {
    let mut enter = f64::NEG_INFINITY;
    let mut exit = f64::INFINITY;
    let mut normal = -direction;
    for (axis, support) in faces {
        let outside = through.dot(axis) - support;
        let closing = -direction.dot(axis);
        if closing.abs() < 1e-12 {
            (outside <= 0.0).then_some(())?;
        } else if closing < 0.0 {
            exit = exit.min(outside / closing);
        } else if outside / closing > enter + 1e-9 {
            enter = outside / closing;
            normal = axis;
        }
    }
    (enter <= exit + 1e-9).then_some((enter, exit, normal))
}

/// Returns the point of the segment that is nearest to `point`.
pub fn nearest_on_segment(from: DVec2, to: DVec2, point: DVec2) -> DVec2 {
    let fraction = (point - from).dot(to - from) / from.distance_squared(to);
    match fraction {
        inside if inside > 0.0 && inside < 1.0 => from + (to - from) * inside,
        past if past >= 1.0 => to,
        _ => from,
    }
}

/// Returns whether `point` is in a polygon, which need not be convex.
pub fn polygon_contains(outline: &[DVec2], point: DVec2) -> bool {
    geo::Intersects::intersects(&polygon(outline), &geo::Coord { x: point.x, y: point.y })
}

/// Triangulates any outline. Where the outline crosses itself, its loops are filled.
pub fn triangles(outline: &[DVec2]) -> Vec<Convex> {
    // `fill_outline` rounds the coordinates, which would leave a step where a slope meets a floor.
    let mut exact = outline.to_vec();
    exact.sort_by(|a, b| a.x.total_cmp(&b.x));
    let tolerance = Bounds::around(exact.iter().copied()).size().max_element() * 1e-8;
    let restore = |corner: DVec2| {
        let from = exact.partition_point(|it| it.x < corner.x - tolerance);
        let mut candidates = exact[from..].iter().take_while(|it| it.x <= corner.x + tolerance);
        *candidates.find(|it| (it.y - corner.y).abs() <= tolerance).unwrap_or(&corner)
    };
    fill_outline(outline)
        .iter()
        .flat_map(triangulate)
        .map(|corners| Convex::from_corners(&corners.map(restore)))
        .collect()
}

/// Like `triangles`, but a convex outline stays in one piece.
pub fn convex_pieces(outline: &[DVec2]) -> Vec<Convex> {
    let hull = Convex::hull(outline.iter().copied());
    let pieces = triangles(outline);
    let area = |piece: &Convex| piece.edges().map(|(from, to)| from.perp_dot(to)).sum::<f64>().abs();
    if pieces.is_empty() || pieces.iter().map(area).sum::<f64>() < area(&hull) * (1.0 - 1e-6) {
        pieces
    } else {
        vec![hull]
    }
}
