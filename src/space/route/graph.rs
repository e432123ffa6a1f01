//! A lazily built visibility graph of the walls' corners, which serves walkers of every size.
//!
//! The walls are divided into patches. Everything here is a cache: it is computed when a search first needs
//! it, and it never changes what a search finds.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use glam::IVec2;
use rustc_hash::FxHashMap;

use super::cells::{Sector, WallCells};
use super::links::Links;
use super::outline::{Corner, Edge, WallOutline};
use super::pathfinder::VertexId;
use super::view::{View, ViewPart};
use crate::space::{Bounds, Bvh};

/// If the graph caches more pairs of corners that see each other, it is cleared before the next search.
const MAX_VISIBLE_PAIRS: usize = 4_000_000;
/// The near part of a view extends across about this many patches.
const NEAR_RANGE_IN_PATCHES: f64 = 2.0;

/// A corner, and the cached data about that corner.
pub struct Vertex {
    pub corner: Corner,
    /// A corner of a cell has one entry for each `Sector`. Any other corner uses only the first.
    near: [CachedView; 4],
    far: OnceCell<Box<[CachedView; 4]>>,
}

#[derive(Default)]
pub struct CachedView {
    pub view: OnceCell<Box<View>>,
    /// The links for the radius that was last asked for.
    pub links: RefCell<Option<Rc<Links>>>,
}

impl Vertex {
    #[inline]
    pub fn cached(&self, part: ViewPart, sector: Option<Sector>) -> &CachedView {
        let all = if part == ViewPart::Near { &self.near } else { &**self.far.get_or_init(Box::default) };
        &all[sector.map_or(0, Sector::index)]
    }

    fn all_cached(&mut self, part: ViewPart) -> &mut [CachedView] {
        if part == ViewPart::Near {
            &mut self.near
        } else {
            self.far.get_mut().map_or(&mut [], |far| &mut far[..])
        }
    }
}

pub struct Patch {
    pub edges: Box<[Edge]>,
    pub vertices: Box<[Vertex]>,
    /// The patch's fingerprint when the patch was built.
    fingerprint: u64,
    /// For each part of the views, a box around all the walls that the vertices' cached data depends on.
    dependency_bounds: [Cell<Option<Bounds>>; 2],
}

impl Patch {
    fn new(outline: WallOutline, fingerprint: u64) -> Patch {
        let vertex = |corner| Vertex { corner, near: Default::default(), far: OnceCell::new() };
        let vertices = outline.corners.into_iter().map(vertex).collect();
        Patch { edges: outline.edges.into(), vertices, fingerprint, dependency_bounds: Default::default() }
    }

    pub fn add_dependency(&self, part: ViewPart, area: Bounds) {
        self.dependency_bounds[part as usize]
            .update(|before| Some(before.map_or(area, |before| before.union(area))));
    }
}

/// Supplies the patches of a visibility graph.
pub trait PatchSource {
    fn outline(&self, patch: usize) -> WallOutline;
    /// Returns a number that changes when the patch changes.
    fn fingerprint(&self, patch: usize) -> u64;
    /// Returns whether a point is inside one of the walls or on its edge.
    fn is_inside_wall(&self, point: glam::DVec2) -> bool;
    /// Returns the walls as cells, if they are the square tiles of one upright layer.
    fn cells(&self) -> Option<WallCells>;
    /// Returns whether the map is so large that a long search may settle for a route that is not the shortest.
    fn is_huge(&self) -> bool;
}

#[derive(Default)]
pub struct VisibilityGraph {
    pub(super) tree: Bvh,
    boxes: Vec<Bounds>,
    patches: Vec<OnceCell<Box<Patch>>>,
    pub(super) visible_pairs: Cell<usize>,
    /// How often the walls have changed.
    pub(super) change_count: u32,
    cells: OnceCell<Option<WallCells>>,
    /// The vertices at the corners of those cells, as far as they have been looked up.
    cell_corners: RefCell<FxHashMap<IVec2, VertexId>>,
}

impl VisibilityGraph {
    /// `boxes` has the bounds of each patch that a `PatchSource` will supply. Those patches come first. The
    /// `fixed` outlines become further patches, which never change.
    pub fn new(mut boxes: Vec<Bounds>, fixed: impl IntoIterator<Item = WallOutline>) -> VisibilityGraph {
        let mut patches: Vec<_> = boxes.iter().map(|_| OnceCell::new()).collect();
        for outline in fixed.into_iter().flat_map(WallOutline::split) {
            boxes.push(outline.bounds());
            patches.push(Box::new(Patch::new(outline, 0)).into());
        }
        boxes.iter_mut().for_each(|bounds| *bounds = bounds.grown(1e-3));
        VisibilityGraph {
            tree: Bvh::new(boxes.iter().copied()),
            boxes,
            patches,
            ..VisibilityGraph::default()
        }
    }

    /// Returns how far the near part of a view extends.
    pub(super) fn near_range(&self) -> f64 {
        if self.tree.is_empty() {
            return f64::INFINITY;
        }
        let size = self.tree.node(0).0.size();
        let count = self.boxes.len() as f64;
        NEAR_RANGE_IN_PATCHES * (size.element_product() / count).sqrt().max(size.max_element() / count)
    }

    #[inline]
    pub(super) fn patch(&self, index: usize, source: &dyn PatchSource) -> &Patch {
        self.patches[index]
            .get_or_init(|| Box::new(Patch::new(source.outline(index), source.fingerprint(index))))
    }

    pub(super) fn patch_count(&self) -> usize {
        self.patches.len()
    }

    pub(super) fn cells(&self, source: &dyn PatchSource) -> Option<&WallCells> {
        self.cells.get_or_init(|| source.cells()).as_ref()
    }

    /// Returns the vertex at a convex corner of the cells.
    #[inline]
    pub(super) fn vertex_at(
        &self,
        corner: IVec2,
        cells: &WallCells,
        source: &dyn PatchSource,
    ) -> Option<VertexId> {
        let mut known = self.cell_corners.borrow_mut();
        known.get(&corner).copied().or_else(|| {
            self.tree.for_each_intersecting(&Bounds::around([cells.to_world(corner.as_dvec2())]), |patch| {
                for (index, vertex) in (0..).zip(&self.patch(patch, source).vertices) {
                    let corner = cells.corner_at(vertex.corner.at);
                    known.insert(corner, VertexId { patch: patch as u32, index });
                }
            });
            known.get(&corner).copied()
        })
    }

    /// Drops the patches that have changed, and the cached data of the corners that could see those patches.
    pub fn invalidate_changed(&mut self, source: &dyn PatchSource) {
        self.change_count += 1;
        let mut changed = Vec::new();
        for (index, patch) in self.patches.iter_mut().enumerate() {
            if patch.get().is_some_and(|patch| patch.fingerprint != source.fingerprint(index)) {
                patch.take();
                changed.push(index as u32);
            }
        }
        let is_changed = |patch: &u32| changed.binary_search(patch).is_ok();
        self.cell_corners.get_mut().retain(|_, vertex| !is_changed(&vertex.patch));
        let before = self.cells.take().flatten();
        let changed_cells = before.as_ref().and_then(|before| Some(self.cells(source)?.changes_from(before)));
        let changed_patches = changed.iter().map(|index| self.boxes[*index as usize]);
        let boxes = Bvh::new(changed_patches.chain(changed_cells.into_iter().flatten()));
        let has_changed = |area: &Bounds| boxes.any(|bounds| bounds.intersects(area), |_| true);
        self.invalidate(has_changed, |view| match before {
            Some(_) => has_changed(&view.bounds),
            None => view.patches.iter().any(is_changed),
        });
    }

    /// Clears the cached views and links if they use too much memory.
    pub fn trim(&mut self) {
        if self.visible_pairs.get() > MAX_VISIBLE_PAIRS {
            self.invalidate(|_| true, |_| true);
        }
    }

    /// A view depends only on the patches that it visited, but any wall near a link can block that link.
    fn invalidate(&mut self, has_changed: impl Fn(&Bounds) -> bool, is_outdated: impl Fn(&View) -> bool) {
        // Among cells, links may have come from a wider view than the one that is cached.
        let has_cells = self.cells.get().is_some_and(Option::is_some);
        for patch in self.patches.iter_mut().filter_map(OnceCell::get_mut) {
            for part in [ViewPart::Near, ViewPart::Far] {
                if !patch.dependency_bounds[part as usize].get().is_some_and(|it| has_changed(&it)) {
                    continue;
                }
                for CachedView { view, links } in patch.vertices.iter_mut().flat_map(|it| it.all_cached(part))
                {
                    if view.get().is_some_and(|view| is_outdated(view)) {
                        *self.visible_pairs.get_mut() -= view.take().map_or(0, |view| view.vertices.len());
                    }
                    let links = links.get_mut();
                    links.take_if(|links| {
                        view.get().is_none()
                            || has_changed(&if has_cells { links.bounds } else { links.blocking_bounds() })
                    });
                    if let Some(links) = links {
                        links.reset_clearance_tests();
                    }
                }
            }
        }
    }
}
