//! Collision with walls: solid tiles, solid entities and the edge of the walk area.

use glam::DVec2;

use super::{Entities, Entity, EntityEvent, EntityId, Navigation, SpatialIndex, World, overlaps, tile_cache};
use crate::content::Solid;
use crate::motion::Transform;
use crate::space::{Bounds, Contact, Convex, SKIN, separations, sweep};

/// A surface is a floor if its normal points at least this much against gravity, which allows slopes of up to
/// 60°.
pub(super) const MIN_FLOOR_NORMAL: f64 = 0.5 - 1e-9;

/// `wall_at` finds a wall within this many pixels.
const TOUCH_DISTANCE: f64 = 0.01;

#[derive(Clone)]
pub(super) struct Wall {
    pub shape: Convex,
    /// `None` for the edge of the walk area.
    pub entity: Option<EntityId>,
    pub one_way: bool,
    /// The normal that points into the walk area, if the wall is an edge of that area.
    inward: Option<DVec2>,
}

impl Wall {
    /// Returns whether the wall can stop or push something along this normal.
    pub fn faces(&self, normal: DVec2) -> bool {
        (!self.one_way || normal.y <= -MIN_FLOOR_NORMAL)
            && self.inward.is_none_or(|inward| inward.dot(normal) > -1e-9)
    }

    /// Returns the direction out of the wall for a hitbox that already overlaps it. `walk_to` and `depth` can
    /// cause such an overlap.
    fn escape_direction(&self, hitbox: &Bounds, pos: DVec2, all: &[Wall]) -> Option<DVec2> {
        let all_separations = || separations(hitbox, &self.shape);
        match self.inward {
            // Depending on its anchor, an entity can be inside while its hitbox is entirely past the edge.
            Some(inward) => {
                let height = |point: DVec2| point.dot(inward) - self.shape.support(inward);
                let over = hitbox.corners().into_iter().any(|corner| height(corner) < -SKIN);
                let overlaps = all_separations()
                    .all(|(axis, depth)| depth > if axis.dot(inward) < -0.999 { -1e-3 } else { SKIN });
                (over && overlaps && height(pos) > -1e-3).then_some(inward)
            }
            None if self.one_way || all_separations().any(|(_, depth)| depth <= SKIN) => None,
            None => {
                let bounds = self.shape.bounds();
                let depth_along = |axis: &DVec2| self.shape.support(*axis) - pos.dot(*axis);
                let within = pos.max(bounds.min).min(bounds.max).lerp(bounds.centre(), 1e-3);
                // A face with another wall behind it is a seam.
                let is_open = |axis: &DVec2| {
                    let beyond = within + *axis * (self.shape.support(*axis) - within.dot(*axis) + 1e-3);
                    all.iter().all(|wall| wall.one_way || wall.shape.depth(beyond) <= 0.0)
                };
                all_separations()
                    .map(|(axis, _)| axis)
                    .filter(is_open)
                    .min_by(|a, b| depth_along(a).total_cmp(&depth_along(b)))
            }
        }
    }
}

/// The walls around one mover, gathered once for the several queries of its step. If a wall moves meanwhile,
/// call `invalidate`.
#[derive(Clone)]
pub(super) struct NearbyWalls {
    /// The pixels beyond one query's area that later queries are likely to reach.
    margin: f64,
    area: Option<Bounds>,
    walls: Vec<Wall>,
}

impl NearbyWalls {
    pub fn new(margin: f64) -> NearbyWalls {
        NearbyWalls { margin, area: None, walls: Vec::new() }
    }

    /// Must be called when a wall has moved.
    pub fn invalidate(&mut self) {
        self.area = None;
    }

    #[inline(always)]
    pub fn first_hit(
        &mut self,
        world: &mut World,
        mover: EntityId,
        hitbox: &Bounds,
        step: DVec2,
    ) -> Option<Hit> {
        let area = hitbox.union(hitbox.shifted(step));
        match tile_cache::cached_tiles(world, mover, &area) {
            Some(cache) => cache.first_hit(hitbox, step),
            None => first_hit(hitbox, step, self.walls(world, mover, area)),
        }
    }

    /// Returns all the walls that intersect `area`, and perhaps more.
    pub fn walls(&mut self, world: &mut World, mover: EntityId, area: Bounds) -> &[Wall] {
        if !self.area.is_some_and(|known| known.encloses(&area)) {
            let area = self.area.insert(area.grown(self.margin));
            self.walls =
                walls_for_hitbox(&mut world.entities, &mut world.index, &world.navigation, mover, area);
        }
        &self.walls
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Hit {
    /// The fraction of the step that was made before the hit.
    pub fraction: f64,
    pub normal: DVec2,
    pub entity: Option<EntityId>,
}

pub(super) fn first_hit<'a>(
    hitbox: &Bounds,
    step: DVec2,
    walls: impl IntoIterator<Item = &'a Wall>,
) -> Option<Hit> {
    let contacts = walls.into_iter().filter_map(|wall| {
        let contact = sweep(hitbox, step, &wall.shape)?;
        wall.faces(contact.normal).then_some((contact, wall.entity))
    });
    let first =
        contacts.reduce(|first: (Contact, _), next| if next.0.precedes(&first.0) { next } else { first });
    first.map(|(contact, entity)| Hit { fraction: contact.fraction, normal: contact.normal, entity })
}

impl Entities {
    /// Returns the box that walls stop. The box does not rotate with the entity, and is never thin enough to
    /// slip through a seam.
    #[inline(always)]
    pub fn hitbox(&self, id: EntityId) -> Bounds {
        let area = self[id].local_hitbox();
        let transform = self.transform(id);
        let hitbox = area.transformed(&Transform { angle: 0.0, ..transform });
        if hitbox.size().min_element() < 1e-4 { hitbox.grown(5e-5) } else { hitbox }
    }

    /// Converts a direction from world space to the space of an entity's `pos`.
    #[inline]
    pub fn local_direction(&self, id: EntityId, direction: DVec2) -> DVec2 {
        if self.is_plain(id) {
            return direction;
        }
        (self.shifted_pos(id, direction) - self.shifted_pos(id, DVec2::ZERO)).normalize_or(direction)
    }
}

/// Returns whether `wall` blocks `mover`. The mover's own descendants do not.
pub(super) fn blocks_mover(entities: &Entities, wall: &Entity, mover: Option<EntityId>) -> bool {
    !wall.extras.is_intangible
        && mover.is_none_or(|mover| {
            !entities[mover].extras.ignores.iter().any(|tag| wall.has_tag(tag))
                && !entities.self_and_ancestors(wall.id).any(|ancestor| ancestor.id == mover)
        })
}

/// Returns the walls near `area` that block `mover`.
pub(super) fn walls_in(
    entities: &mut Entities,
    index: &mut SpatialIndex,
    navigation: &Navigation,
    mover: EntityId,
    area: &Bounds,
) -> Vec<Wall> {
    let mut walls = Vec::new();
    let area = area.grown(1e-3);
    if entities.is_hud(mover) {
        return walls;
    }
    let candidates = index.wall_entities(entities, &area);
    for id in candidates.into_iter().filter(|id| blocks_mover(entities, &entities[*id], Some(mover))) {
        overlaps::each_shape(entities, &entities[id], &area, true, |shape, solid| {
            walls.push(Wall { shape, entity: Some(id), one_way: solid == Solid::Top, inward: None });
        });
    }
    if let Some(walk) = navigation.area() {
        walls.extend(walk.edges_near(&area).map(|(edge, inward)| Wall {
            shape: edge.clone(),
            entity: None,
            one_way: false,
            inward: Some(inward),
        }));
    }
    walls
}

/// Like `walls_in`, but returns nothing for a mover that has no hitbox.
#[inline]
fn walls_for_hitbox(
    entities: &mut Entities,
    index: &mut SpatialIndex,
    navigation: &Navigation,
    mover: EntityId,
    area: &Bounds,
) -> Vec<Wall> {
    if entities[mover].extras.is_intangible {
        Vec::new()
    } else {
        walls_in(entities, index, navigation, mover, area)
    }
}

/// Returns the wall that an entity touches on one side. A slope that could be stood on counts as below the
/// entity, and not beside it.
pub fn wall_at(
    entities: &mut Entities,
    index: &mut SpatialIndex,
    navigation: &Navigation,
    id: EntityId,
    side: DVec2,
) -> Option<Hit> {
    let hitbox = entities.hitbox(id);
    let probe = side * TOUCH_DISTANCE;
    let is_on_that_side = |hit: &Hit| (hit.normal.y.abs() >= MIN_FLOOR_NORMAL) == (side.x == 0.0);
    let walls = walls_for_hitbox(entities, index, navigation, id, &hitbox.grown(TOUCH_DISTANCE));
    // The box is made slightly narrower, so that a seam in the floor is not mistaken for a wall.
    let across = side.perp().abs() * (hitbox.size() / 4.0).min(DVec2::splat(1e-4));
    let hitbox = Bounds { min: hitbox.min + across, max: hitbox.max - across };
    let hits = walls.iter().filter_map(|wall| first_hit(&hitbox, probe, [wall]));
    hits.filter(is_on_that_side).min_by(|a, b| a.fraction.total_cmp(&b.fraction))
}

/// Tests how far an entity can move by `offset`, which is in the space of its `pos`. Returns the `pos` that
/// it would reach, and what would stop it.
#[inline(always)]
pub(super) fn try_step(world: &mut World, id: EntityId, offset: DVec2) -> (DVec2, Option<Hit>) {
    if offset == DVec2::ZERO || world.index.has_no_walls(&mut world.entities, &world.navigation) {
        (world.entities.place(id).pos + offset, None)
    } else {
        step_among_walls(world, id, offset)
    }
}

#[inline(always)]
fn step_among_walls(world: &mut World, id: EntityId, offset: DVec2) -> (DVec2, Option<Hit>) {
    let pos = world.entities.place(id).pos;
    let hitbox = world.entities.hitbox(id);
    let step = if world.entities.is_plain(id) {
        offset
    } else {
        world.entities.to_world(id, pos + offset) - world.entities.world_pos(id)
    };
    let area = hitbox.union(hitbox.shifted(step));
    let hit = match tile_cache::cached_tiles(world, id, &area) {
        Some(cache) if cache.is_far_from(&area) => None,
        Some(cache) if cache.is_clear_of(&hitbox) => cache.first_hit(&hitbox, step),
        _ => {
            let World { entities, index, navigation, .. } = world;
            first_hit_or_deeper(entities, index, navigation, id, &hitbox, step, &area)
        }
    };
    (pos + offset * hit.map_or(1.0, |hit| hit.fraction), hit)
}

/// Like `first_hit`, but a wall that the hitbox already overlaps also stops a step that leads further in.
#[inline(never)]
fn first_hit_or_deeper(
    entities: &mut Entities,
    index: &mut SpatialIndex,
    navigation: &Navigation,
    id: EntityId,
    hitbox: &Bounds,
    step: DVec2,
    area: &Bounds,
) -> Option<Hit> {
    let walls = walls_for_hitbox(entities, index, navigation, id, area);
    let deeper = walls.iter().find_map(|wall| {
        let normal = wall
            .escape_direction(hitbox, entities.world_pos(id), &walls)
            .filter(|out| out.dot(step) < -1e-9)?;
        Some(Hit { fraction: 0.0, normal, entity: wall.entity })
    });
    deeper.or_else(|| first_hit(hitbox, step, &walls))
}

pub(super) fn report_wall(world: &mut World, id: EntityId, hit: &Hit) {
    world.entity_events.push((id, EntityEvent::Wall(hit.normal + 0.0, hit.entity)));
}
