//! Convex polygons: the one shape that walls and hitboxes are made of.

use geo::{ConvexHull, MultiPoint};
use glam::DVec2;
use smallvec::SmallVec;

use super::region::{points_of, polygon, tidy};
use super::triangles::triangulate;
use super::{Bounds, Edge, SKIN};
use crate::motion::{Transform, heading};

/// Its corners go clockwise on screen. Two corners make a wall of no thickness.
#[derive(Clone, Debug)]
pub struct Convex {
    corners: SmallVec<[DVec2; 4]>,
    /// Whether it is known to be an upright box: by far the commonest, and the quickest to test.
    upright: bool,
}

impl PartialEq for Convex {
    fn eq(&self, other: &Convex) -> bool {
        self.corners == other.corners
    }
}

impl From<Bounds> for Convex {
    #[inline]
    fn from(bounds: Bounds) -> Convex {
        Convex { corners: SmallVec::from_buf(bounds.corners()), upright: true }
    }
}

impl Convex {
    fn with(corners: &[DVec2]) -> Convex {
        Convex { corners: SmallVec::from_slice(corners), upright: false }
    }

    pub fn segment(from: DVec2, to: DVec2) -> Convex {
        Convex::with(&[from, to])
    }

    pub fn hull(points: impl IntoIterator<Item = DVec2>) -> Convex {
        let cloud: MultiPoint = points.into_iter().map(|point| (point.x, point.y)).collect();
        Convex::with(&points_of(cloud.convex_hull().exterior()))
    }

    /// Its box, if it is known to be no more than that.
    pub fn as_box(&self) -> Option<Bounds> {
        self.upright.then(|| self.bounds())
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
            [one, _, other, _] if self.upright => Bounds::between(one, other),
            _ => Bounds::around(self.corners.iter().copied()),
        }
    }

    #[inline]
    pub fn placed(&self, frame: &Transform) -> Convex {
        match self.corners[..] {
            [min, _, max, _] if self.upright && frame.angle == 0.0 => {
                Bounds { min: frame.origin + min * frame.scale, max: frame.origin + max * frame.scale }.into()
            }
            _ => self.turned(frame),
        }
    }

    fn turned(&self, frame: &Transform) -> Convex {
        let turn = heading(frame.angle) * frame.scale;
        let mut corners = SmallVec::from_slice(&self.corners);
        corners.iter_mut().for_each(|corner| *corner = frame.origin + turn.rotate(*corner));
        Convex { corners, upright: false }
    }

    pub fn upside_down(&self) -> Convex {
        Convex { corners: self.corners.iter().rev().map(|it| it.with_y(-it.y)).collect(), upright: false }
    }

    /// The outward unit normal of each edge.
    pub fn normals(&self) -> impl Iterator<Item = DVec2> + '_ {
        self.edges().filter_map(|(from, to)| {
            let length = from.distance(to);
            (length > 0.0).then(|| (from - to).perp() / length)
        })
    }

    /// The same, for the edges that are neither level nor upright. Most walls have none.
    #[inline]
    pub fn slanted_normals(&self) -> impl Iterator<Item = DVec2> + '_ {
        let edges = self.edges().take(if self.upright { 0 } else { usize::MAX });
        let slanted = edges.filter(|(from, to)| from.x != to.x && from.y != to.y);
        slanted.map(|(from, to)| (from - to).perp() / from.distance(to))
    }

    /// How far it reaches along `axis`.
    pub fn reach(&self, axis: DVec2) -> f64 {
        self.corners.iter().map(|corner| corner.dot(axis)).fold(f64::NEG_INFINITY, f64::max)
    }

    /// Whether a point is inside it or on its edge.
    pub fn holds(&self, point: DVec2) -> bool {
        self.bounds().holds(point) && self.depth(point) >= -1e-9
    }

    /// The point of its edge that is nearest to one outside it.
    #[inline]
    pub fn nearest(&self, point: DVec2) -> DVec2 {
        if self.upright {
            return self.bounds().nearest(point);
        }
        let places = self.edges().map(|(from, to)| nearest_on(from, to, point));
        places.min_by(|a, b| a.distance_squared(point).total_cmp(&b.distance_squared(point))).unwrap_or(point)
    }

    /// Whether a line cuts into it, or comes nearer than `distance`.
    pub fn comes_within(&self, line: &Edge, distance: f64) -> bool {
        self.bounds().meets(&line.bounds().grown(distance))
            && (self.cuts(line.from, line.to, 4.0 * SKIN)
                || (distance > 0.0
                    && self.edges().any(|(from, to)| Edge { from, to }.comes_within(line, distance))))
    }

    /// How deep `point` lies inside: zero on an edge, negative outside.
    pub fn depth(&self, point: DVec2) -> f64 {
        let depths = self.normals().map(|normal| self.reach(normal) - point.dot(normal));
        depths.reduce(f64::min).unwrap_or(f64::NEG_INFINITY)
    }

    /// Touching is not overlapping.
    pub fn overlaps(&self, other: &Convex) -> bool {
        let apart = |axis: DVec2| self.reach(axis) + other.reach(-axis) <= SKIN;
        self.bounds().overlaps(&other.bounds())
            && !self.slanted_normals().any(apart)
            && !other.slanted_normals().any(|normal| apart(-normal))
    }

    /// For one that has come here by `way`: the first and last share of that way at which it overlapped `other`.
    pub fn overlap_on_the_way(&self, way: DVec2, other: &Convex) -> Option<(f64, f64)> {
        let axes =
            [DVec2::X, DVec2::Y].into_iter().chain(self.slanted_normals()).chain(other.slanted_normals());
        let (mut first, mut last) = (0.0, 1.0);
        for axis in axes.flat_map(|axis| [axis, -axis]) {
            let (at_end, gain) = (self.reach(axis) + other.reach(-axis) - SKIN, way.dot(axis));
            match (at_end - gain > 0.0, at_end > 0.0) {
                (false, false) => return None,
                (false, true) => first = f64::max(first, 1.0 - at_end / gain),
                (true, false) => last = f64::min(last, 1.0 - at_end / gain),
                (true, true) => {}
            }
        }
        (first < last).then_some((first, last))
    }

    /// How far along a line it is entered and left, and the normal where it is entered. `direction` has length 1.
    pub fn span_of_line(&self, through: DVec2, direction: DVec2) -> Option<(f64, f64, DVec2)> {
        let (mut enter, mut leave, mut normal) = (f64::NEG_INFINITY, f64::INFINITY, -direction);
        // The upright sides close the ends of a wall that has no thickness.
        for axis in self.normals().chain([DVec2::X, DVec2::NEG_X, DVec2::Y, DVec2::NEG_Y]) {
            let (outside, closing) = (through.dot(axis) - self.reach(axis), -direction.dot(axis));
            if closing.abs() < 1e-12 {
                (outside <= 0.0).then_some(())?;
            } else if closing < 0.0 {
                leave = leave.min(outside / closing);
            } else if outside / closing > enter + 1e-9 {
                (enter, normal) = (outside / closing, axis);
            }
        }
        (enter <= leave + 1e-9).then_some((enter, leave, normal))
    }

    /// Whether the line between two points goes more than `slack` px deep into it.
    pub fn cuts(&self, from: DVec2, to: DVec2, slack: f64) -> bool {
        let (mut enter, mut leave) = (0.0, 1.0);
        let mut has_edges = false;
        for (corner, next) in self.edges().filter(|(corner, next)| corner != next) {
            has_edges = true;
            let normal = (corner - next).perp().normalize_or_zero();
            let (before, after) = ((from - corner).dot(normal) + slack, (to - corner).dot(normal) + slack);
            match (before >= 0.0, after >= 0.0) {
                (true, true) => return false,
                (true, false) => enter = f64::max(enter, before / (before - after)),
                (false, true) => leave = f64::min(leave, before / (before - after)),
                (false, false) => {}
            }
        }
        has_edges && enter < leave
    }
}

/// The point of the segment nearest to `point`.
pub fn nearest_on(from: DVec2, to: DVec2, point: DVec2) -> DVec2 {
    let share = (point - from).dot(to - from) / from.distance_squared(to);
    match share {
        inside if inside > 0.0 && inside < 1.0 => from + (to - from) * inside,
        past if past >= 1.0 => to,
        _ => from,
    }
}

/// Whether any outline holds `point`.
pub fn contains(outline: &[DVec2], point: DVec2) -> bool {
    geo::Intersects::intersects(&polygon(outline), &geo::Coord { x: point.x, y: point.y })
}

/// Any outline as triangles. Where it crosses itself, its loops are filled.
pub fn triangles(outline: &[DVec2]) -> Vec<Convex> {
    // Tidying rounds the corners, which would leave a step where a slope meets a floor.
    let mut exact = outline.to_vec();
    exact.sort_by(|a, b| a.x.total_cmp(&b.x));
    let near = Bounds::around(exact.iter().copied()).size().max_element() * 1e-8;
    let restore = |corner: DVec2| {
        let from = exact.partition_point(|it| it.x < corner.x - near);
        let mut candidates = exact[from..].iter().take_while(|it| it.x <= corner.x + near);
        *candidates.find(|it| (it.y - corner.y).abs() <= near).unwrap_or(&corner)
    };
    tidy(outline).iter().flat_map(triangulate).map(|corners| Convex::with(&corners.map(restore))).collect()
}

/// The same, but an outline that is convex stays whole.
pub fn convex_pieces(outline: &[DVec2]) -> Vec<Convex> {
    let (hull, pieces) = (Convex::hull(outline.iter().copied()), triangles(outline));
    let area = |piece: &Convex| piece.edges().map(|(from, to)| from.perp_dot(to)).sum::<f64>().abs();
    if pieces.is_empty() || pieces.iter().map(area).sum::<f64>() < area(&hull) * (1.0 - 1e-6) {
        pieces
    } else {
        vec![hull]
    }
}
