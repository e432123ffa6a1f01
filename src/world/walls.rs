//! What stops an entity: solid tiles, solid entities and the edge of the walk area.

use glam::DVec2;

use super::entities::Entities;
use super::index::Index;
use super::navigation::Navigation;
use super::{Entity, EntityEvent, EntityId, World, overlaps, surroundings};
use crate::content::Solid;
use crate::motion::Transform;
use crate::space::{Bounds, Contact, Convex, SKIN, separations, sweep};

/// A surface is a floor if its normal points at least this much against gravity: slopes of up to 60°.
pub(super) const FLOOR: f64 = 0.5 - 1e-9;

/// Pixels within which `wall_at` finds a wall.
const TOUCHING: f64 = 0.01;

#[derive(Clone)]
pub(super) struct Wall {
    pub shape: Convex,
    /// None for the edge of the walk area.
    pub entity: Option<EntityId>,
    pub one_way: bool,
    /// Into the walk area, if it is an edge of that.
    inward: Option<DVec2>,
}

impl Wall {
    /// Whether it can stop or push something along this normal.
    pub fn faces(&self, normal: DVec2) -> bool {
        (!self.one_way || normal.y <= -FLOOR) && self.inward.is_none_or(|inward| inward.dot(normal) > -1e-9)
    }

    /// The way out for a hitbox that is already in it, as `walk_to` and `depth` may leave one.
    fn escape(&self, hitbox: &Bounds, place: DVec2, all: &[Wall]) -> Option<DVec2> {
        let exits = || separations(hitbox, &self.shape);
        match self.inward {
            // On its anchor's side a hitbox can be wholly over the edge while its place is not.
            Some(inward) => {
                let height = |point: DVec2| point.dot(inward) - self.shape.support(inward);
                let over = hitbox.corners().into_iter().any(|corner| height(corner) < -SKIN);
                let meets =
                    exits().all(|(axis, depth)| depth > if axis.dot(inward) < -0.999 { -1e-3 } else { SKIN });
                (over && meets && height(place) > -1e-3).then_some(inward)
            }
            None if self.one_way || exits().any(|(_, depth)| depth <= SKIN) => None,
            None => {
                let (bounds, sunk) =
                    (self.shape.bounds(), |axis: &DVec2| self.shape.support(*axis) - place.dot(*axis));
                let within = place.max(bounds.min).min(bounds.max).lerp(bounds.centre(), 1e-3);
                // A face with another wall behind it is a seam.
                let is_open = |axis: &DVec2| {
                    let beyond = within + *axis * (self.shape.support(*axis) - within.dot(*axis) + 1e-3);
                    all.iter().all(|wall| wall.one_way || wall.shape.depth(beyond) <= 0.0)
                };
                exits().map(|(axis, _)| axis).filter(is_open).min_by(|a, b| sunk(a).total_cmp(&sunk(b)))
            }
        }
    }
}

/// The walls round one mover, gathered once for the several looks that its step takes. If one moves meanwhile, it must be told.
#[derive(Clone)]
pub(super) struct Nearby {
    /// Pixels beyond a look's area that later looks are likely to reach.
    margin: f64,
    area: Option<Bounds>,
    walls: Vec<Wall>,
}

impl Nearby {
    pub fn new(margin: f64) -> Nearby {
        Nearby { margin, area: None, walls: Vec::new() }
    }

    /// Says that a wall has moved.
    pub fn forget(&mut self) {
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
        match surroundings::cached_tiles(world, mover, &area) {
            Some(blocks) => blocks.first_hit(hitbox, step),
            None => first_hit(hitbox, step, self.walls(world, mover, area)),
        }
    }

    /// All that meet `area`, and perhaps more.
    pub fn walls(&mut self, world: &mut World, mover: EntityId, area: Bounds) -> &[Wall] {
        if !self.area.is_some_and(|known| known.contains(area.min) && known.contains(area.max)) {
            self.walls = walls_met(
                &mut world.entities,
                &mut world.index,
                &world.navigation,
                mover,
                self.area.insert(area.grown(self.margin)),
            );
        }
        &self.walls
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Hit {
    /// The share of the step that was made.
    pub share: f64,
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
    first.map(|(contact, entity)| Hit { share: contact.fraction, normal: contact.normal, entity })
}

impl Entities {
    /// The box that walls stop. It does not turn with the entity, and is never so thin as to slip through a seam.
    #[inline(always)]
    pub fn hitbox(&self, id: EntityId) -> Bounds {
        let (area, frame) = (self[id].hit_area(), self.frame(id));
        let hitbox = area.transformed(&Transform { angle: 0.0, ..frame });
        if hitbox.size().min_element() < 1e-4 { hitbox.grown(5e-5) } else { hitbox }
    }

    /// A direction of the world in the space of an entity's `pos`.
    #[inline]
    pub fn direction_for(&self, id: EntityId, direction: DVec2) -> DVec2 {
        if self.is_plain(id) {
            return direction;
        }
        let here = self.world_pos(id);
        (self.to_local(id, here + direction) - self.to_local(id, here)).normalize_or(direction)
    }
}

/// Whether `wall` is a wall to `mover`. What it carries is not.
pub fn blocks_mover(entities: &Entities, wall: &Entity, mover: Option<EntityId>) -> bool {
    !wall.extras.is_intangible
        && mover.is_none_or(|mover| {
            !entities[mover].extras.ignores.iter().any(|tag| wall.has(tag))
                && !entities.lineage(wall.id).any(|above| above.id == mover)
        })
}

fn walls_in(
    entities: &mut Entities,
    index: &mut Index,
    navigation: &Navigation,
    mover: EntityId,
    area: &Bounds,
) -> Vec<Wall> {
    let (mut walls, area) = (Vec::new(), area.grown(1e-3));
    if entities.is_hud(mover) {
        return walls;
    }
    for id in index
        .wall_entities(entities, &area)
        .into_iter()
        .filter(|id| blocks_mover(entities, &entities[*id], Some(mover)))
    {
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

/// Those that its hitbox can meet.
#[inline]
fn walls_met(
    entities: &mut Entities,
    index: &mut Index,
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

/// The wall that it touches on a side. A slope that could be stood on is below it, and not beside it.
pub fn wall_at(
    entities: &mut Entities,
    index: &mut Index,
    navigation: &Navigation,
    id: EntityId,
    side: DVec2,
) -> Option<Hit> {
    let (hitbox, reach) = (entities.hitbox(id), side * TOUCHING);
    let is_on_that_side = |hit: &Hit| (hit.normal.y.abs() >= FLOOR) == (side.x == 0.0);
    let walls = walls_met(entities, index, navigation, id, &hitbox.grown(TOUCHING));
    // A box that is a little narrower takes no seam of the floor for a wall.
    let across = side.perp().abs() * (hitbox.size() / 4.0).min(DVec2::splat(1e-4));
    let hitbox = Bounds { min: hitbox.min + across, max: hitbox.max - across };
    let hits = walls.iter().filter_map(|wall| first_hit(&hitbox, reach, [wall]));
    hits.filter(is_on_that_side).min_by(|a, b| a.share.total_cmp(&b.share))
}

/// How far an entity could go by `offset`, which is in its own space. Returns the `pos` there, and what stopped it.
#[inline(always)]
pub fn try_step(world: &mut World, id: EntityId, offset: DVec2) -> (DVec2, Option<Hit>) {
    if offset == DVec2::ZERO || world.index.has_no_walls(&mut world.entities, &world.navigation) {
        (world.entities.place(id).pos + offset, None)
    } else {
        step_among_walls(world, id, offset)
    }
}

#[inline(always)]
fn step_among_walls(world: &mut World, id: EntityId, offset: DVec2) -> (DVec2, Option<Hit>) {
    let (pos, hitbox) = (world.entities.place(id).pos, world.entities.hitbox(id));
    let step = if world.entities.is_plain(id) {
        offset
    } else {
        world.entities.to_world(id, pos + offset) - world.entities.world_pos(id)
    };
    let area = hitbox.union(hitbox.shifted(step));
    let hit = match surroundings::cached_tiles(world, id, &area).filter(|blocks| blocks.are_clear_of(&hitbox))
    {
        Some(blocks) => blocks.first_hit(&hitbox, step),
        None => first_hit_or_deeper(
            &mut world.entities,
            &mut world.index,
            &world.navigation,
            id,
            &hitbox,
            step,
            &area,
        ),
    };
    (pos + offset * hit.map_or(1.0, |hit| hit.share), hit)
}

/// A wall that it is already inside stops a step that leads further in.
#[inline(never)]
fn first_hit_or_deeper(
    entities: &mut Entities,
    index: &mut Index,
    navigation: &Navigation,
    id: EntityId,
    hitbox: &Bounds,
    step: DVec2,
    area: &Bounds,
) -> Option<Hit> {
    let walls = walls_met(entities, index, navigation, id, area);
    let deeper = walls.iter().find_map(|wall| {
        let normal =
            wall.escape(hitbox, entities.world_pos(id), &walls).filter(|out| out.dot(step) < -1e-9)?;
        Some(Hit { share: 0.0, normal, entity: wall.entity })
    });
    deeper.or_else(|| first_hit(hitbox, step, &walls))
}

pub fn report_wall(world: &mut World, id: EntityId, hit: &Hit) {
    world.entity_events.push((id, EntityEvent::Wall(hit.normal + 0.0, hit.entity)));
}

/// Whether a point is within a cone of this whole width about the way that an entity faces.
pub fn is_in_cone(entities: &Entities, id: EntityId, point: DVec2, width: f64) -> bool {
    let (eye, place) = (entities.world_pos(id), entities.place(id));
    let (facing, toward) = (entities.to_world(id, place.pos + place.facing) - eye, point - eye);
    toward == DVec2::ZERO
        || libm::atan2(facing.perp_dot(toward), facing.dot(toward)).abs() <= width / 2.0 + 1e-9
}

/// Whether no wall lies between an entity and a point. `target`, if the point is an entity's, hides nothing.
pub fn sees(
    entities: &mut Entities,
    index: &mut Index,
    navigation: &Navigation,
    id: EntityId,
    point: DVec2,
    target: Option<EntityId>,
) -> bool {
    if index.has_no_walls(entities, navigation) {
        return true;
    }
    let eye = entities.world_pos(id);
    let Some(direction) = (point - eye).try_normalize() else { return true };
    let parts = (eye.distance(point) / 256.0).ceil().min(1024.0);
    // Sight may graze a wall but not pass along a seam, so a line just to either side is tried.
    let mut clear = [true; 2];
    for part in 0..parts as u32 {
        let ends = [part, part + 1].map(|end| eye.lerp(point, f64::from(end) / parts));
        let walls = walls_in(entities, index, navigation, id, &Bounds::around(ends));
        for (clear, side) in clear.iter_mut().zip([1e-4, -1e-4]) {
            let start = Bounds::around([eye + direction.perp() * side - direction * 1e-4]).grown(1e-5);
            let opaque =
                walls.iter().filter(|wall| !wall.one_way && (target.is_none() || wall.entity != target));
            // An eye on the floor puts one of the lines inside it.
            let buried = |wall: &Wall| wall.shape.depth(start.centre()) > 0.0 && wall.shape.depth(eye) < 1e-5;
            let sunk =
                opaque.clone().any(|wall| buried(wall) && wall.shape.depth(eye + direction * 1e-2) > 1e-5);
            *clear &= !sunk && first_hit(&start, point - eye - direction * 1e-3, opaque).is_none();
        }
        if clear == [false; 2] {
            return false;
        }
    }
    true
}
