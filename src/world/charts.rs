//! The charts that routes are found on, made from the walk area and the tile layers at rest.
//!
//! Copies of a world share them. Each is checked against the very tiles before it is used, so none can mislead.

use std::rc::Rc;

use glam::{DVec2, IVec2, UVec2};

use super::entities::Entities;
use super::navigation::Navigation;
use super::{EntityId, navigation};
use crate::content::{Solid, Tile, TileGrid, Tiles};
use crate::motion::Transform;
use crate::space::{Bounds, Convex, PatchSource, VisibilityGraph, WalkArea, WallOutline};

const KEPT: usize = 8;
/// Tiles along a patch's side.
const PATCH: f64 = 12.0;

/// All of a tile layer but its cells.
struct Plan {
    frame: Transform,
    solid: Solid,
    cells: (TileGrid, IVec2, IVec2),
    kinds: Rc<Vec<Tile>>,
}

impl PartialEq for Plan {
    fn eq(&self, other: &Plan) -> bool {
        (self.frame, self.solid, self.cells) == (other.frame, other.solid, other.cells)
            && Rc::ptr_eq(&self.kinds, &other.kinds)
    }
}

struct Layer<'a> {
    tiles: &'a Tiles,
    plan: Plan,
    /// Its patches, across and down.
    count: UVec2,
}

impl<'a> Layer<'a> {
    fn new(tiles: &'a Tiles, frame: Transform, solid: Solid) -> Layer<'a> {
        let plan =
            Plan { frame, solid, cells: (tiles.grid, tiles.first, tiles.count), kinds: tiles.kinds.clone() };
        let count = ((tiles.extent().size() / tiles.grid.tile + 1.0) / PATCH)
            .ceil()
            .clamp(DVec2::ONE, DVec2::splat(1024.0));
        Layer { tiles, plan, count: count.as_uvec2() }
    }

    /// A patch's box in the layer's own space.
    fn patch(&self, place: u32) -> Bounds {
        let (whole, count) =
            (self.tiles.extent().grown(self.tiles.grid.tile.min_element() / 2.0), self.count);
        let corner = |cell: UVec2| whole.min + whole.size() * cell.as_dvec2() / count.as_dvec2();
        let cell = UVec2::new(place % count.x, place / count.x);
        Bounds { min: corner(cell), max: corner(cell + 1) }
    }

    fn walls_near(&self, area: &Bounds) -> Vec<Convex> {
        let mut walls = Vec::new();
        self.tiles.for_each_near(&area.grown(1e-6), |cell, tile| {
            if tile.solidity(self.plan.solid) == Solid::Yes {
                self.tiles.shapes(cell, tile, |shape| walls.push(shape));
            }
        });
        walls
    }
}

/// What a chart is made from.
pub struct Sources<'a> {
    layers: Vec<Layer<'a>>,
    area: Option<&'a Rc<WalkArea>>,
}

impl Sources<'_> {
    /// The layer that a patch is of, and its box there.
    fn find(&self, patch: usize) -> Option<(&Layer<'_>, Bounds)> {
        let mut place = patch as u32;
        for layer in &self.layers {
            match place.checked_sub(layer.count.element_product()) {
                Some(rest) => place = rest,
                None => return Some((layer, layer.patch(place))),
            }
        }
        None
    }

    fn chart(&self) -> VisibilityGraph {
        let boxes = self.layers.iter().flat_map(|layer| {
            (0..layer.count.element_product()).map(|place| layer.patch(place).transformed(&layer.plan.frame))
        });
        VisibilityGraph::new(boxes.collect(), self.area.map(|area| area.exterior_outline()))
    }
}

impl PatchSource for Sources<'_> {
    fn outline(&self, patch: usize) -> WallOutline {
        let Some((layer, area)) = self.find(patch) else { return WallOutline::default() };
        WallOutline::from_pieces(&layer.walls_near(&area)).clipped_to(&area).transformed(&layer.plan.frame)
    }

    fn fingerprint(&self, patch: usize) -> u64 {
        self.find(patch).map_or(0, |(layer, area)| layer.tiles.fingerprint_near(&area.grown(1e-6)))
    }

    fn is_inside_wall(&self, point: DVec2) -> bool {
        self.area.is_some_and(|area| !area.contains(point))
            || self.layers.iter().any(|layer| {
                let point = layer.plan.frame.inverse_transform_point(point);
                layer.walls_near(&Bounds::around([point])).iter().any(|wall| wall.contains(point))
            })
    }
}

struct Kept {
    plans: Vec<Plan>,
    area: Option<Rc<WalkArea>>,
    fingerprints: Vec<u64>,
    chart: VisibilityGraph,
}

#[derive(Default)]
pub struct Charts {
    /// The last was used last.
    kept: Vec<Kept>,
    pub made: u64,
}

impl Charts {
    pub fn get(&mut self, sources: &Sources) -> &VisibilityGraph {
        let fits = |kept: &Kept| {
            kept.area.as_ref().map(Rc::as_ptr) == sources.area.map(Rc::as_ptr)
                && kept.plans.iter().eq(sources.layers.iter().map(|layer| &layer.plan))
        };
        let fingerprints = sources.layers.iter().map(|layer| layer.tiles.fingerprint());
        let mut kept = match self.kept.iter().rposition(fits) {
            Some(place) => self.kept.remove(place),
            None => {
                self.made += 1;
                let plans = sources
                    .layers
                    .iter()
                    .map(|Layer { plan, .. }| Plan { kinds: plan.kinds.clone(), ..*plan });
                let fingerprints = fingerprints.clone().collect();
                Kept {
                    plans: plans.collect(),
                    area: sources.area.cloned(),
                    fingerprints,
                    chart: sources.chart(),
                }
            }
        };
        if !fingerprints.clone().eq(kept.fingerprints.iter().copied()) {
            kept.fingerprints = fingerprints.collect();
            kept.chart.invalidate_changed(sources);
        }
        kept.chart.trim();
        self.kept.drain(..self.kept.len().saturating_sub(KEPT - 1));
        &self.kept.push_mut(kept).chart
    }
}

pub fn chart_sources<'a>(
    entities: &'a Entities,
    navigation: &'a Navigation,
    layers: impl Iterator<Item = EntityId>,
) -> Sources<'a> {
    let layers = layers
        .map(|id| &entities[id])
        .filter(|entity| entities.frame(entity.id).scale != 0.0)
        .filter_map(|entity| {
            Some(Layer::new(
                entity.extras.tiles.as_deref()?,
                navigation::tiles_frame(entities, entity),
                entity.solid.unwrap_or_default(),
            ))
        });
    Sources { layers: layers.collect(), area: navigation.area.as_ref() }
}
