//! The corners that are visible from a point. A walker of any size can go straight only to a visible corner.

use glam::DVec2;

use super::cells::{Eye, Sector, Sight, WallCells};
use super::occlusion::OcclusionBuffer;
use super::outline::{Corner, Edge};
use super::pathfinder::{Pathfinder, VertexId};
use crate::space::Bounds;

/// If a quadrant's openings are narrower than this in total, the near view looks further. A quadrant is 2 wide.
const NARROW_OPENING: f64 = 0.6;
/// The near view then extends this many times its usual range.
const NARROW_OPENING_RANGE_FACTOR: f64 = 4.0;

/// A corner's view is computed in two parts, because the far part can be slow and a search seldom needs it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum ViewPart {
    Near,
    Far,
}

pub struct View {
    /// The visible corners, sorted.
    pub vertices: Box<[VertexId]>,
    /// The patches that were visited, sorted.
    pub patches: Box<[u32]>,
    /// Among cells, by how many cells the view reaches beyond its sector. That depends on the walker's radius.
    pub margin: u32,
    /// Contains the visited patches.
    pub bounds: Bounds,
    /// Where lines of sight leave the square that was scanned. An unbounded square is treated as a very large
    /// square.
    pub openings: Vec<Edge>,
}

/// A scan of the 90° field of view around one axis.
struct Quadrant<'a> {
    pathfinder: &'a Pathfinder<'a>,
    eye: DVec2,
    ahead: DVec2,
    occlusion: OcclusionBuffer,
    /// How far ahead the quadrant has been scanned.
    range_scanned: f64,
    /// The patches that were at least partly visible.
    visited: Vec<usize>,
    bounds: Bounds,
}

impl Quadrant<'_> {
    #[inline]
    fn to_local(&self, offset: DVec2) -> DVec2 {
        DVec2::new(offset.dot(self.ahead), self.ahead.perp_dot(offset))
    }

    fn reset(&mut self, ahead: DVec2, sides: Option<[DVec2; 2]>) {
        self.ahead = ahead;
        self.range_scanned = f64::NEG_INFINITY;
        self.visited.clear();
        self.occlusion.clear();
        if let Some([one, other]) = sides {
            self.occlusion.add(self.to_local(other) * 1e-3, self.to_local(one) * 1e-3);
        }
    }

    fn scan_to(&mut self, range: f64) {
        let pathfinder = self.pathfinder;
        let eye = self.eye;
        let before = std::mem::replace(&mut self.range_scanned, range);
        for (first, tree) in pathfinder.trees() {
            tree.visit_nearest_first(eye, |bounds, item| {
                let local = Bounds::between(self.to_local(bounds.min - eye), self.to_local(bounds.max - eye));
                let is_new =
                    local.min.x <= range && if item.is_some() { local.min.x } else { local.max.x } > before;
                let is_visible =
                    is_new && (local.contains(DVec2::ZERO) || self.occlusion.is_any_visible(local));
                if let Some(index) = item.filter(|_| is_visible) {
                    for Edge { from, to } in &pathfinder.patch(first + index).edges {
                        self.occlusion.add(self.to_local(*to - eye), self.to_local(*from - eye));
                    }
                    self.bounds = self.bounds.union(*bounds);
                    self.visited.push(first + index);
                }
                is_visible
            });
        }
    }

    /// Scans up to `range`, and further if only narrow openings lead beyond that range.
    fn scan_near(&mut self, range: f64) {
        self.scan_to(range);
        let width: f64 = self.occlusion.open_beyond(range).map(|(from, to)| to - from).sum();
        if width > 0.0 && width < NARROW_OPENING {
            self.scan_to(range * NARROW_OPENING_RANGE_FACTOR);
        }
    }

    fn add_vertices(&self, beyond: f64, vertices: &mut Vec<VertexId>) {
        for patch in &self.visited {
            for (index, vertex) in (0..).zip(&self.pathfinder.patch(*patch).vertices) {
                let local = self.to_local(vertex.corner.at - self.eye);
                if local.x > beyond && local.x <= self.range_scanned && self.occlusion.is_visible(local) {
                    vertices.push(VertexId { patch: *patch as u32, index });
                }
            }
        }
    }

    /// Openings that are close together are merged.
    fn add_openings(&self, openings: &mut Vec<Edge>) {
        let point_at =
            |t: f64| self.eye + (self.ahead + self.ahead.perp() * t) * self.range_scanned.min(1e18);
        let mut last = f64::NEG_INFINITY;
        for (from, to) in self.occlusion.open_beyond(self.range_scanned) {
            match openings.last_mut().filter(|_| from - last < 0.1) {
                Some(opening) => opening.to = point_at(to),
                None => openings.push(Edge { from: point_at(from), to: point_at(to) }),
            }
            last = to;
        }
    }
}

impl View {
    pub fn from_point(pathfinder: &Pathfinder, eye: DVec2) -> View {
        match pathfinder.cells().filter(|_| !pathfinder.has_solids()) {
            Some(cells) => {
                View::among_cells(pathfinder, cells, Eye::Point(eye), ViewPart::Near, f64::INFINITY)
            }
            None => View::among_edges(pathfinder, eye, None, ViewPart::Near, f64::INFINITY),
        }
    }

    /// The near part extends at least `range` from the corner. A sector limits a view among cells.
    pub fn from_corner(
        pathfinder: &Pathfinder,
        corner: &Corner,
        sector: Option<Sector>,
        part: ViewPart,
        range: f64,
    ) -> View {
        let Some((cells, sector)) = pathfinder.cells().zip(sector) else {
            return View::among_edges(pathfinder, corner.at, Some(corner.sides), part, range);
        };
        let margin = cells.margin_for(pathfinder.radius);
        View {
            margin,
            ..View::among_cells(pathfinder, cells, Eye::Corner(corner, sector, margin), part, range)
        }
    }

    fn among_cells(pathfinder: &Pathfinder, cells: &WallCells, eye: Eye, part: ViewPart, range: f64) -> View {
        let mut vertices = Vec::with_capacity(64);
        let Sight { bounds, openings } = cells.look(eye, part, range, |corner| {
            vertices.extend(pathfinder.static_graph.vertex_at(corner, cells, pathfinder.source));
        });
        vertices.sort_unstable_by_key(|it| u64::from(it.patch) << 32 | u64::from(it.index));
        vertices.dedup();
        View { vertices: vertices[..].into(), patches: Box::default(), margin: 0, bounds, openings }
    }

    fn among_edges(
        pathfinder: &Pathfinder,
        eye: DVec2,
        sides: Option<[DVec2; 2]>,
        part: ViewPart,
        range: f64,
    ) -> View {
        let mut quadrant = Quadrant {
            pathfinder,
            eye,
            ahead: DVec2::X,
            occlusion: OcclusionBuffer::new(),
            range_scanned: 0.0,
            visited: Vec::with_capacity(64),
            bounds: Bounds::around([eye]),
        };
        let mut vertices = Vec::with_capacity(64);
        let mut patches = Vec::new();
        let mut openings = Vec::new();
        for ahead in [DVec2::X, DVec2::Y, DVec2::NEG_X, DVec2::NEG_Y] {
            quadrant.reset(ahead, sides);
            quadrant.scan_near(range);
            // The near part may have come from the cells, and then ends at `range`.
            let beyond = if part == ViewPart::Near { 0.0 } else { range };
            if part == ViewPart::Far
                && quadrant.occlusion.open_beyond(quadrant.range_scanned).next().is_some()
            {
                quadrant.scan_to(f64::INFINITY);
            }
            quadrant.add_vertices(beyond, &mut vertices);
            quadrant.add_openings(&mut openings);
            patches.extend(quadrant.visited.iter().map(|patch| *patch as u32));
        }
        vertices.sort_unstable();
        vertices.dedup();
        patches.sort_unstable();
        patches.dedup();
        View {
            vertices: vertices[..].into(),
            patches: patches.into(),
            margin: 0,
            bounds: quadrant.bounds,
            openings,
        }
    }
}
