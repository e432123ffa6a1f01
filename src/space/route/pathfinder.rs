//! The walls for one route query: a cached graph of the static walls, and a temporary graph of the solids.

use std::cell::RefCell;
use std::rc::Rc;

use glam::DVec2;
use rustc_hash::FxHashMap;

use super::cells::{Sector, WallCells};
use super::graph::{Patch, PatchSource, Vertex, VisibilityGraph};
use super::links::{Bend, Links};
use super::outline::{Edge, WallOutline};
use super::view::{View, ViewPart};
use crate::space::{Bounds, Bvh, Convex};

/// To allow for rounding, a route may come this many pixels nearer to a wall than the walker's radius.
pub const TOLERANCE: f64 = 1e-6;
/// The patches of solids are numbered from here.
const FIRST_SOLID_PATCH: usize = 1 << 31;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct VertexId {
    pub patch: u32,
    pub index: u32,
}

pub struct Pathfinder<'a> {
    pub(super) static_graph: &'a VisibilityGraph,
    pub(super) source: &'a dyn PatchSource,
    solids_graph: VisibilityGraph,
    /// The convex pieces of each solid.
    solid_pieces: &'a [Vec<Convex>],
    pub(super) radius: f64,
    cells: Option<&'a WallCells>,
    /// The links of the static corners that have solids in view.
    links_with_solids: RefCell<FxHashMap<(VertexId, ViewPart), Rc<Links>>>,
}

impl<'a> Pathfinder<'a> {
    pub fn new(
        static_graph: &'a VisibilityGraph,
        source: &'a dyn PatchSource,
        solids: &'a [Vec<Convex>],
        radius: f64,
    ) -> Pathfinder<'a> {
        // This lets a walker through a gap of exactly its width, and keeps a walker of no radius out of
        // seams.
        let radius = (radius - 1e-5).max(2e-5);
        let graph =
            VisibilityGraph::new(Vec::new(), solids.iter().map(|pieces| WallOutline::from_pieces(pieces)));
        Pathfinder {
            static_graph,
            source,
            solids_graph: graph,
            solid_pieces: solids,
            radius,
            cells: static_graph.cells(source),
            links_with_solids: RefCell::default(),
        }
    }

    /// Returns the static walls as cells, if they can be read that way.
    #[inline]
    pub(super) fn cells(&self) -> Option<&'a WallCells> {
        self.cells
    }

    pub(super) fn has_solids(&self) -> bool {
        !self.solids_graph.tree.is_empty()
    }

    pub(super) fn without_solids(&self) -> Pathfinder<'a> {
        Pathfinder {
            solids_graph: VisibilityGraph::default(),
            solid_pieces: &[],
            links_with_solids: RefCell::default(),
            ..*self
        }
    }

    /// Returns each tree with the number of its first patch.
    #[inline]
    pub(super) fn trees(&self) -> impl Iterator<Item = (usize, &Bvh)> {
        [(0, &self.static_graph.tree), (FIRST_SOLID_PATCH, &self.solids_graph.tree)]
            .into_iter()
            .filter(|(_, tree)| !tree.is_empty())
    }

    #[inline]
    pub(super) fn patch(&self, number: usize) -> &Patch {
        if number < FIRST_SOLID_PATCH { self.static_graph } else { &self.solids_graph }
            .patch(number % FIRST_SOLID_PATCH, self.source)
    }

    /// Returns how many patches there are, and a number below that for each patch.
    #[inline]
    pub(super) fn patch_numbering(&self) -> (usize, impl Fn(u32) -> usize + use<>) {
        let static_count = self.static_graph.patch_count();
        let number = move |patch: u32| {
            (patch as usize).checked_sub(FIRST_SOLID_PATCH).map_or(patch as usize, |it| static_count + it)
        };
        (static_count + self.solids_graph.patch_count(), number)
    }

    #[inline]
    pub(super) fn vertex(&self, id: VertexId) -> &Vertex {
        &self.patch(id.patch as usize).vertices[id.index as usize]
    }

    pub(super) fn each_patch(&self, area: &Bounds, mut visit: impl FnMut(&Patch)) {
        for (first, tree) in self.trees() {
            tree.for_each_intersecting(area, |index| visit(self.patch(first + index)));
        }
    }

    pub(super) fn each_edge(&self, area: &Bounds, mut visit: impl FnMut(&Edge)) {
        self.each_patch(area, |patch| {
            patch.edges.iter().filter(|edge| edge.bounds().intersects(area)).for_each(&mut visit)
        });
    }

    /// Returns whether a walker can go along a line.
    pub(super) fn is_clear(&self, line: &Edge) -> bool {
        self.keeps_clear(line, self.radius - TOLERANCE)
    }

    #[inline]
    fn keeps_clear(&self, line: &Edge, distance: f64) -> bool {
        let area = line.bounds().grown(self.radius);
        let normal = (line.to - line.from).perp().normalize_or_zero();
        let is_near = |bounds: &Bounds| {
            bounds.intersects(&area)
                && (bounds.centre() - line.from).dot(normal).abs()
                    <= bounds.size().dot(normal.abs()) / 2.0 + self.radius
        };
        let is_in_the_way = |edge: &Edge| is_near(&edge.bounds()) && edge.comes_within(line, distance);
        let hits = |(first, tree): (usize, &Bvh)| match self.cells.filter(|_| first == 0) {
            Some(cells) => cells.comes_within(line, distance),
            None => tree.any(is_near, |index| self.patch(first + index).edges.iter().any(is_in_the_way)),
        };
        !self.trees().any(hits)
    }

    /// Returns whether a walker can stand at a point, with some tolerance left for the lines that leave the
    /// point.
    pub(super) fn is_free(&self, point: DVec2) -> bool {
        self.keeps_clear(&Edge { from: point, to: point }, self.radius - TOLERANCE / 2.0)
            && !self.source.is_inside_wall(point)
            && !self.solid_pieces.iter().flatten().any(|piece| piece.contains(point))
    }

    /// Returns at least the links that a route can take from a bend that it reaches at this angle.
    #[inline]
    pub(super) fn links(&self, bend: Bend, angle: f64, part: ViewPart) -> Rc<Links> {
        let id = bend.vertex;
        let is_solid = id.patch as usize >= FIRST_SOLID_PATCH;
        let sector = self.cells.filter(|_| !is_solid).map(|cells| cells.sector(bend.is_clockwise, angle));
        let mut cached = self.vertex(id).cached(part, sector).links.borrow_mut();
        let links = match cached.as_ref().filter(|links| links.radius == self.radius) {
            Some(links) => links,
            None if is_solid => cached.insert(self.links_among_solids(id, part)),
            None => cached.insert(self.static_links(id, sector, part)),
        };
        let sees_solid =
            || self.solids_graph.tree.any(|bounds| bounds.intersects(&links.view_bounds()), |_| true);
        if is_solid || !self.has_solids() || !sees_solid() {
            return links.clone();
        }
        let mut with_solids = self.links_with_solids.borrow_mut();
        with_solids.entry((id, part)).or_insert_with(|| self.links_among_solids(id, part)).clone()
    }

    #[inline(never)]
    fn links_among_solids(&self, id: VertexId, part: ViewPart) -> Rc<Links> {
        let corner = &self.vertex(id).corner;
        let mut range = self.static_graph.near_range();
        if id.patch as usize >= FIRST_SOLID_PATCH {
            range = range.min(self.solids_graph.near_range());
        }
        Rc::new(Links::from_corner(self, corner, None, &View::from_corner(self, corner, None, part, range)))
    }

    /// Returns the links of a static corner as if there were no solids. This caches the corner's view.
    #[inline(never)]
    fn static_links(&self, id: VertexId, sector: Option<Sector>, part: ViewPart) -> Rc<Links> {
        let vertex = self.vertex(id);
        let without_solids = self.without_solids();
        let look = || {
            View::from_corner(&without_solids, &vertex.corner, sector, part, self.static_graph.near_range())
        };
        let view = vertex.cached(part, sector).view.get_or_init(|| {
            let view = look();
            self.static_graph.visible_pairs.update(|count| count + view.vertices.len());
            Box::new(view)
        });
        // A view for walkers of another size could change which of two equal routes is found.
        let own_view =
            self.cells.is_some_and(|cells| view.margin != cells.margin_for(self.radius)).then(look);
        let links =
            Links::from_corner(&without_solids, &vertex.corner, sector, own_view.as_ref().unwrap_or(view));
        self.patch(id.patch as usize).add_dependency(part, links.bounds);
        Rc::new(links)
    }
}
