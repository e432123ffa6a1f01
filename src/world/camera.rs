//! The camera: an entity at the centre of the view, with a zoom and optional targets to track.

use std::rc::Rc;

use glam::{BVec2, DVec2};

use super::{Entities, EntityId, World, placement};
use crate::motion::{Transform, heading};
use crate::space::Bounds;

/// A camera that glides toward its bounds has arrived when it is within this many pixels of them.
const ARRIVAL_DISTANCE: f64 = 0.01;

#[derive(Clone)]
pub struct Tracking {
    pub targets: Rc<[EntityId]>,
    /// The seconds in which the camera closes about two thirds of the gap to its target.
    pub lag: f64,
    pub bounds: Option<Bounds>,
    /// How many seconds ahead of the targets' velocity the camera looks.
    pub lead: f64,
    /// The size of the box, around the view's centre, in which the target does not move the camera.
    pub dead_zone: DVec2,
}

#[derive(Clone)]
pub struct Camera {
    pub zoom: f64,
    pub tracking: Option<Tracking>,
    /// Where tracking put the camera in the last tick.
    pub last_tracked_pos: Option<DVec2>,
    /// The axes on which the view has not been inside its bounds since the tracking began.
    is_arriving: BVec2,
    /// The targets' velocity in the last tick in which they could move.
    target_velocity: DVec2,
}

impl Camera {
    pub(super) fn new(entities: &mut Entities, size: DVec2) -> Camera {
        assert_eq!(entities.spawn(), Some(EntityId::CAMERA));
        entities.set_pos(EntityId::CAMERA, size / 2.0);
        Camera {
            zoom: 1.0,
            tracking: None,
            last_tracked_pos: None,
            is_arriving: BVec2::FALSE,
            target_velocity: DVec2::ZERO,
        }
    }

    /// Starts or ends tracking. If the view is outside the new bounds, it glides into them.
    pub fn track(&mut self, tracking: Option<Tracking>) {
        self.tracking = tracking;
        self.last_tracked_pos = None;
        self.is_arriving = BVec2::TRUE;
    }
}

impl World {
    /// Returns the transform from world space to screen space.
    pub fn view(&self) -> Transform {
        let camera = self.entities.transform(EntityId::CAMERA);
        let zoom = self.camera.zoom;
        let origin = self.size / 2.0 - heading(-camera.angle).rotate(camera.origin) * zoom;
        Transform { origin, angle: -camera.angle, scale: zoom }
    }
}

/// Returns the tracked entities that still exist.
pub fn targets(world: &World) -> impl Iterator<Item = EntityId> {
    let all = world.camera.tracking.iter().flat_map(|tracking| tracking.targets.iter().copied());
    all.filter(|id| world.entities.is_alive(*id))
}

/// Returns the middle of the box around a value of each target.
fn middle(world: &World, value: impl Fn(EntityId) -> DVec2) -> Option<DVec2> {
    let around = targets(world).map(|id| Bounds::around([value(id)])).reduce(|all, one| all.union(one))?;
    Some(around.min + around.size() / 2.0)
}

/// Returns the positions of the view's centre that keep the view inside its bounds.
fn allowed_centres(world: &World) -> Option<Bounds> {
    let bounds = world.camera.tracking.as_ref()?.bounds?;
    let half = (world.size / world.camera.zoom).min(bounds.size()) / 2.0;
    Some(Bounds { min: (bounds.min + half).min(bounds.max - half), max: bounds.max - half })
}

/// Returns the point that the camera looks at, if it tracks anything.
fn focus(world: &World) -> Option<DVec2> {
    let pos = middle(world, |id| world.entities.world_pos(id))?;
    Some(pos + world.camera.target_velocity * world.camera.tracking.as_ref()?.lead)
}

fn update_target_velocity(world: &mut World) {
    if world.camera.tracking.as_ref().is_some_and(|tracking| tracking.lead > 0.0)
        && !targets(world).any(|id| world.entities.is_frozen(id))
    {
        let velocity = middle(world, |id| placement::velocity_of(&world.entities, &world.time, id));
        world.camera.target_velocity = velocity.unwrap_or_default();
    }
}

pub fn snap_to_target(world: &mut World) {
    let Some(focus) = focus(world) else { return };
    let centre = allowed_centres(world).map_or(focus, |allowed| allowed.nearest(focus));
    world.entities.teleport(EntityId::CAMERA, world.entities.to_local(EntityId::CAMERA, centre));
    world.camera.last_tracked_pos = Some(world.entities.place(EntityId::CAMERA).pos);
    world.camera.is_arriving = BVec2::FALSE;
}

pub fn follow_with_camera(world: &mut World, seconds: f64) {
    let id = EntityId::CAMERA;
    let last_tracked_pos = world.camera.last_tracked_pos.take();
    // A cutscene that sets or tweens the camera's position takes the camera over, just as when it starts a
    // move.
    if !world.cutscenes.is_empty() && last_tracked_pos.is_some_and(|pos| pos != world.entities.place(id).pos)
    {
        world.camera.tracking = None;
    }
    if world.time.tick == 0 {
        return snap_to_target(world);
    }
    if seconds > 0.0 {
        update_target_velocity(world);
    }
    let (Some(focus), Some(Tracking { lag, dead_zone, .. })) = (focus(world), &world.camera.tracking) else {
        return;
    };
    let here = world.entities.world_pos(id);
    let goal = Bounds::sized(focus - dead_zone / 2.0, *dead_zone).nearest(here);
    let approach = |goal: DVec2| if *lag == 0.0 { goal } else { goal.lerp(here, libm::exp(-seconds / lag)) };
    let mut centre = approach(goal);
    if let Some(allowed) = allowed_centres(world) {
        let gliding = approach(allowed.nearest(goal));
        let is_outside = |at: DVec2| (at - allowed.nearest(at)).abs().cmpgt(DVec2::splat(ARRIVAL_DISTANCE));
        let is_arriving = world.camera.is_arriving & is_outside(here);
        centre = DVec2::select(is_arriving, gliding, allowed.nearest(centre));
        world.camera.is_arriving = is_arriving & is_outside(gliding);
    }
    world.entities.step(id, world.entities.to_local(id, centre));
    world.camera.last_tracked_pos = Some(world.entities.place(id).pos);
}

/// Limits a shake's offset on the screen, so that it shows nothing more of what is outside the bounds. At an
/// edge, the view shakes inward.
pub(super) fn shake_within_bounds(world: &World, offset: DVec2) -> DVec2 {
    let Some(allowed) = allowed_centres(world).filter(|_| offset != DVec2::ZERO) else { return offset };
    let view = world.view();
    let here = world.entities.world_pos(EntityId::CAMERA);
    let allowed = allowed.union(Bounds::around([here]));
    let shift = -view.inverse_transform_vector(offset);
    let fits = allowed.nearest(here + shift).cmpeq(here + shift);
    -view.transform_vector(allowed.nearest(here + DVec2::select(fits, shift, -shift)) - here)
}
