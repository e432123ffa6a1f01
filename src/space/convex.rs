//! Convex polygons: the one shape that walls and hitboxes are made of.

use std::f64::consts::{PI, TAU};

use geo::{ConvexHull, MultiPoint};
use glam::DVec2;
use smallvec::SmallVec;

use super::region::{points_of, polygon};
use super::{Bounds, Mesh, SKIN};
use crate::motion::{Frame, heading};

/// The sides of the polygon that stands in for a circle of clearance.
const ROUND_SIDES: u32 = 24;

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
    pub fn placed(&self, frame: &Frame) -> Convex {
        match self.corners[..] {
            [min, _, max, _] if self.upright && frame.angle == 0.0 => {
                Bounds { min: frame.origin + min * frame.scale, max: frame.origin + max * frame.scale }.into()
            }
            _ => self.turned(frame),
        }
    }

    fn turned(&self, frame: &Frame) -> Convex {
        let turn = heading(frame.angle) * frame.scale;
        let mut corners = SmallVec::from_slice(&self.corners);
        corners.iter_mut().for_each(|corner| *corner = frame.origin + turn.rotate(*corner));
        Convex { corners, upright: false }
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

    /// Grown to hold every point within `radius`. Upright sides move by exactly that.
    pub fn grown(&self, radius: f64) -> Convex {
        let sides = if radius < 0.01 { 4 } else { ROUND_SIDES };
        let step = TAU / f64::from(sides);
        let reach = radius / libm::cos(PI / f64::from(sides));
        let ring: Vec<DVec2> =
            (0..sides).map(|side| heading((f64::from(side) + 0.5) * step) * reach).collect();
        Convex::hull(self.corners.iter().flat_map(|corner| ring.iter().map(move |offset| *corner + *offset)))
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
    let mesh = Mesh::new(super::region::tidy(outline));
    mesh.triangles().map(|corners| Convex::with(&corners)).collect()
}
