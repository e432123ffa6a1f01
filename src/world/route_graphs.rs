//! A cache of the visibility graphs for routes, built from the walk area and the tile layers at rest.
//!
//! Clones of a world share the cache. A graph is checked against the actual tiles before each use, so an
//! outdated graph is never used.

use std::rc::Rc;

use glam::{DVec2, IVec2, UVec2};

use super::{Entities, EntityId, Navigation, navigation};
use crate::content::{Solid, Tile, TileGrid, Tiles};
use crate::motion::Transform;
use crate::space::{Bounds, Convex, PatchSource, VisibilityGraph, WalkArea, WallCells, WallOutline};

const MAX_CACHED: usize = 8;
/// On layers of up to this many cells, every route is the shortest.
const MAX_EXACT_CELLS: i64 = 1024 * 1024;
/// The length of a patch's side, in tiles.
const PATCH_SIZE: f64 = 12.0;

/// Everything about a tile layer except its cells.
struct LayerKey {
    transform: Transform,
    solid: Solid,
    cells: (TileGrid, IVec2, IVec2),
    kinds: Rc<Vec<Tile>>,
}

impl PartialEq for LayerKey {
    fn eq(&self, other: &LayerKey) -> bool {
        (self.transform, self.solid, self.cells) == (other.transform, other.solid, other.cells)
            && Rc::ptr_eq(&self.kinds, &other.kinds)
    }
}

struct PatchedLayer<'a> {
    tiles: &'a Tiles,
    key: LayerKey,
    /// The number of patches across and down.
    patch_count: UVec2,
}

impl<'a> PatchedLayer<'a> {
    fn new(tiles: &'a Tiles, transform: Transform, solid: Solid) -> PatchedLayer<'a> {
        let key = LayerKey {
            transform,
            solid,
            cells: (tiles.grid, tiles.first, tiles.count),
            kinds: tiles.kinds.clone(),
        };
        let patch_count = ((tiles.extent().size() / tiles.grid.tile + 1.0) / PATCH_SIZE)
            .ceil()
            .clamp(DVec2::ONE, DVec2::splat(1024.0));
        PatchedLayer { tiles, key, patch_count: patch_count.as_uvec2() }
    }

    /// Returns a patch's box in the layer's local space.
    fn patch_bounds(&self, index: u32) -> Bounds {
        let whole = self.tiles.extent().grown(self.tiles.grid.tile.min_element() / 2.0);
        let patch_count = self.patch_count;
        let corner = |cell: UVec2| whole.min + whole.size() * cell.as_dvec2() / patch_count.as_dvec2();
        let cell = UVec2::new(index % patch_count.x, index / patch_count.x);
        Bounds { min: corner(cell), max: corner(cell + 1) }
    }

    fn walls_near(&self, area: &Bounds) -> Vec<Convex> {
        let mut walls = Vec::new();
        self.tiles.for_each_near(&area.grown(1e-6), |cell, tile| {
            if tile.solidity(self.key.solid) == Solid::Yes {
                self.tiles.shapes(cell, tile, |shape| walls.push(shape));
            }
        });
        walls
    }
}

/// The walls that a visibility graph is built from.
pub struct StaticWalls<'a> {
    layers: Vec<PatchedLayer<'a>>,
    area: Option<&'a Rc<WalkArea>>,
}

impl StaticWalls<'_> {
    /// Returns the layer that a patch belongs to, and the patch's box in that layer.
    fn find(&self, patch: usize) -> Option<(&PatchedLayer<'_>, Bounds)> {
        let mut index = patch as u32;
        for layer in &self.layers {
            match index.checked_sub(layer.patch_count.element_product()) {
                Some(rest) => index = rest,
                None => return Some((layer, layer.patch_bounds(index))),
            }
        }
        None
    }

    fn build_graph(&self) -> VisibilityGraph {
        let boxes = self.layers.iter().flat_map(|layer| {
            (0..layer.patch_count.element_product())
                .map(|index| layer.patch_bounds(index).transformed(&layer.key.transform))
        });
        VisibilityGraph::new(boxes.collect(), self.area.map(|area| area.exterior_outline()))
    }
}

impl PatchSource for StaticWalls<'_> {
    fn outline(&self, patch: usize) -> WallOutline {
        let Some((layer, area)) = self.find(patch) else { return WallOutline::default() };
        WallOutline::from_pieces(&layer.walls_near(&area)).clipped_to(&area).transformed(&layer.key.transform)
    }

    fn fingerprint(&self, patch: usize) -> u64 {
        self.find(patch).map_or(0, |(layer, area)| layer.tiles.fingerprint_near(&area.grown(1e-6)))
    }

    fn cells(&self) -> Option<WallCells> {
        let [layer] = &self.layers[..] else { return None };
        let PatchedLayer { tiles, key: LayerKey { transform, solid, .. }, .. } = layer;
        let is_wall = |tile: &Tile| tile.solidity(*solid) == Solid::Yes;
        let has_square_walls =
            tiles.grid.is_square() && tiles.kinds.iter().all(|it| !is_wall(it) || it.shapes.is_empty());
        (self.area.is_none() && has_square_walls && transform.angle == 0.0 && transform.scale > 0.0).then(
            || {
                let origin = transform.transform_point(tiles.grid.corner(tiles.first));
                WallCells::new(
                    tiles.count.as_uvec2(),
                    tiles.grid.tile,
                    Transform { origin, ..*transform },
                    |add| {
                        tiles.for_each_near(&tiles.extent(), |cell, tile| {
                            if is_wall(tile) {
                                add((cell - tiles.first).as_uvec2());
                            }
                        });
                    },
                )
            },
        )
    }

    fn is_huge(&self) -> bool {
        self.layers.iter().any(|layer| layer.tiles.count.as_i64vec2().element_product() > MAX_EXACT_CELLS)
    }

    fn is_inside_wall(&self, point: DVec2) -> bool {
        self.area.is_some_and(|area| !area.contains(point))
            || self.layers.iter().any(|layer| {
                let point = layer.key.transform.inverse_transform_point(point);
                layer.walls_near(&Bounds::around([point])).iter().any(|wall| wall.contains(point))
            })
    }
}

struct CacheEntry {
    keys: Vec<LayerKey>,
    area: Option<Rc<WalkArea>>,
    fingerprints: Vec<u64>,
    graph: VisibilityGraph,
}

#[derive(Default)]
pub struct RouteGraphCache {
    /// The most recently used entry is last.
    entries: Vec<CacheEntry>,
    pub build_count: u64,
}

impl RouteGraphCache {
    pub fn get(&mut self, walls: &StaticWalls) -> &VisibilityGraph {
        let matches = |entry: &CacheEntry| {
            entry.area.as_ref().map(Rc::as_ptr) == walls.area.map(Rc::as_ptr)
                && entry.keys.iter().eq(walls.layers.iter().map(|layer| &layer.key))
        };
        let fingerprints = walls.layers.iter().map(|layer| layer.tiles.fingerprint());
        let mut entry = match self.entries.iter().rposition(matches) {
            Some(index) => self.entries.remove(index),
            None => {
                self.build_count += 1;
                let keys = walls
                    .layers
                    .iter()
                    .map(|PatchedLayer { key, .. }| LayerKey { kinds: key.kinds.clone(), ..*key });
                let fingerprints = fingerprints.clone().collect();
                CacheEntry {
                    keys: keys.collect(),
                    area: walls.area.cloned(),
                    fingerprints,
                    graph: walls.build_graph(),
                }
            }
        };
        if !fingerprints.clone().eq(entry.fingerprints.iter().copied()) {
            entry.fingerprints = fingerprints.collect();
            entry.graph.invalidate_changed(walls);
        }
        entry.graph.trim();
        self.entries.drain(..self.entries.len().saturating_sub(MAX_CACHED - 1));
        &self.entries.push_mut(entry).graph
    }
}

pub fn static_walls<'a>(
    entities: &'a Entities,
    navigation: &'a Navigation,
    layers: impl Iterator<Item = EntityId>,
) -> StaticWalls<'a> {
    let layers = layers
        .map(|id| &entities[id])
        .filter(|entity| entities.transform(entity.id).scale != 0.0)
        .filter_map(|entity| {
            let tiles = entity.extras.tiles.as_deref()?;
            let transform = navigation::tiles_transform(entities, entity);
            Some(PatchedLayer::new(tiles, transform, entity.solid.unwrap_or_default()))
        });
    StaticWalls { layers: layers.collect(), area: navigation.area.as_ref() }
}
