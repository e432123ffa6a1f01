//! Walkable space, built from the walk area and the tile layers at rest, and kept until they change.

use std::rc::Rc;

use glam::DVec2;
use smallvec::SmallVec;

use super::{Entity, EntityId, World};
use crate::content::Solid;
use crate::motion::Frame;
use crate::space::{Area, Bounds, Convex, Mesh, Route, walkable};

const KEPT_MESHES: usize = 32;

/// A tile layer, with the version of its tiles, where it lies and whether it is solid.
type Layer = (EntityId, u32, Frame, Option<Solid>);

/// All that a mesh is made from.
#[derive(Clone, PartialEq)]
pub struct Ground {
    area: u32,
    radius: f64,
    layers: SmallVec<[Layer; 1]>,
}

#[derive(Clone, Default)]
pub struct Navigation {
    area: Option<Area>,
    areas_added: u32,
    /// Each with the half-width of the square that stands in for everywhere. The last was used last.
    meshes: Vec<(Ground, f64, Rc<Mesh>)>,
    pub meshes_built: u64,
}

impl Navigation {
    pub fn area(&self) -> Option<&Area> {
        self.area.as_ref()
    }

    /// Returns whether there is then anywhere to walk.
    pub fn add_area(&mut self, outline: &[DVec2], holes: &[Vec<DVec2>]) -> bool {
        let area = Area::new(self.area.as_ref(), outline, holes);
        if area.is_empty() {
            return false;
        }
        self.areas_added += 1;
        self.area = Some(area);
        true
    }
}

/// Who asks for a route.
#[derive(Clone, Copy)]
pub struct Walker {
    pub id: Option<EntityId>,
    pub radius: f64,
    /// An entity that it walks up to, and so not round.
    pub target: Option<EntityId>,
}

pub(super) const EVERYWHERE: Bounds = Bounds { min: DVec2::splat(-1e13), max: DVec2::splat(1e13) };

impl World {
    fn walls_to(&mut self, walker: Walker, area: &Bounds) -> SmallVec<[EntityId; 8]> {
        let mut walls = self.wall_entities(area);
        walls.retain(|id| Some(*id) != walker.target && self.stops(&self.entities[*id], walker.id));
        walls
    }

    fn is_meshed(&self, entity: &Entity) -> bool {
        entity.extras.tiles.is_some() && self.is_at_rest(entity.id)
    }

    pub(super) fn ground_for(&mut self, walker: Walker) -> Ground {
        self.ground_near(walker, &EVERYWHERE)
    }

    /// Whether `ground` still holds every wall of the mesh that a walker could meet in `area`.
    pub(super) fn is_current(&mut self, ground: &Ground, walker: Walker, area: &Bounds) -> bool {
        let now = self.ground_near(walker, &area.grown(walker.radius));
        (now.area, now.radius) == (ground.area, ground.radius)
            && now.layers.iter().all(|layer| ground.layers.contains(layer))
    }

    fn ground_near(&mut self, walker: Walker, area: &Bounds) -> Ground {
        let walls = self.walls_to(walker, area).into_iter().map(|id| &self.entities[id]);
        let layers = walls
            .filter(|it| self.is_meshed(it))
            .map(|it| (it.id, it.extras.tiles_version, self.tiles_frame(it), it.solid));
        Ground { area: self.navigation.areas_added, radius: walker.radius, layers: layers.collect() }
    }

    pub fn tiles_frame(&self, layer: &Entity) -> Frame {
        self.frame(layer.id).nest(Frame { origin: layer.tiles_origin(), ..Frame::WORLD })
    }

    /// The solids near `area` that are not in the mesh, grown by the walker's clearance. `counts` picks among them.
    pub(super) fn obstacles(
        &mut self,
        walker: Walker,
        area: &Bounds,
        counts: impl Fn(&World, EntityId) -> bool,
    ) -> Vec<(EntityId, Convex)> {
        let (mut obstacles, area) = (Vec::new(), area.grown(walker.radius + 1e-3));
        // With no clearance a little is added, so that nothing slips between two that touch.
        let clearance = (walker.radius - 1e-5).max(2e-5);
        for entity in self.walls_to(walker, &area).into_iter().map(|id| &self.entities[id]) {
            if !self.is_meshed(entity) && counts(self, entity.id) {
                self.shapes(entity, &area, true, |shape, solid| {
                    obstacles.extend((solid == Solid::Yes).then(|| (entity.id, shape.grown(clearance))));
                });
            }
        }
        obstacles
    }

    fn mesh(&mut self, ground: Ground, needed: Bounds) -> Rc<Mesh> {
        let layers = ground.layers.iter().filter_map(|(id, _, frame, solid)| {
            Some((self.entities[*id].extras.tiles.as_deref()?, frame, solid.unwrap_or_default()))
        });
        let extents =
            layers.clone().map(|(tiles, frame, _)| Convex::from(tiles.reach()).placed(frame).bounds());
        let area = self.navigation.area.as_ref();
        let all = area.map_or_else(|| extents.fold(needed, |all, extent| all.with(extent)), Area::bounds);
        let farthest = all.min.abs().max(all.max.abs()).max_element() + 2.0 * ground.radius + 1.0;
        // A power of two, so that clipping leaves whole numbers whole, and so that it seldom changes.
        let half = (farthest.clamp(4096.0, 1e15) as u64).next_power_of_two() as f64;
        let meshes = &mut self.navigation.meshes;
        let entry = match meshes.iter().position(|(made_from, size, _)| *made_from == ground && *size == half)
        {
            Some(kept) => meshes.remove(kept),
            None => {
                let placed = layers.flat_map(|(tiles, frame, solid)| {
                    tiles.walls(solid, Solid::Yes).into_iter().map(|it| it.placed(frame))
                });
                let region =
                    walkable(area, Bounds::default().grown(half), &placed.collect::<Vec<_>>(), ground.radius);
                self.navigation.meshes_built += 1;
                meshes.retain(|(old, ..)| {
                    old.radius != ground.radius || old.layers.len() != ground.layers.len()
                });
                meshes.drain(..meshes.len().saturating_sub(KEPT_MESHES));
                (ground, half, Rc::new(Mesh::new(region)))
            }
        };
        meshes.push(entry.clone());
        entry.2
    }

    /// The shortest way between two points of the world, round the solids that `counts` picks.
    pub(super) fn plan(
        &mut self,
        walker: Walker,
        from: DVec2,
        to: DVec2,
        counts: impl Fn(&World, EntityId) -> bool,
    ) -> Route {
        let obstacles: Vec<Convex> =
            self.obstacles(walker, &EVERYWHERE, counts).into_iter().map(|(_, it)| it).collect();
        let needed =
            obstacles.iter().fold(Bounds::between(from, to), |all, obstacle| all.with(obstacle.bounds()));
        let ground = self.ground_for(walker);
        self.mesh(ground, needed).route(from, to, &obstacles)
    }

    /// The shortest way round all that is solid now. An end that is an entity is not in its own way.
    pub fn route(&mut self, from: super::Spot, to: super::Spot, radius: f64) -> Route {
        let walker = Walker { id: from.entity(), radius, target: to.entity() };
        self.plan(walker, self.spot(from), self.spot(to), |_, _| true)
    }
}
