//! The part of a journey that depends on a moving platform: waiting for it, boarding, riding and leaving it.

use glam::DVec2;

use super::{MAX_DEVIATION, flip_for_gravity, platforms, take_off};
use crate::space::{Crossing, Flight, Footing, Leg, PlatformGoal, PlatformPlanner, RideSearch, RideStep};
use crate::world::{EntityId, World, body};

/// A traveller sets off for its take-off this many ticks before it must.
const SPARE_TICKS: f64 = 3.0;

/// What a traveller does on the surface that it stands on.
#[derive(Clone)]
pub struct Ride {
    /// The moving platform that the traveller stood on when the ride was planned.
    platform: Option<EntityId>,
    /// The x of that platform then, if the ride's own x positions move along with the platform.
    origin: Option<f64>,
    /// The x that the traveller is running to.
    heading_for: f64,
    departure: Option<Departure>,
}

#[derive(Clone)]
struct Departure {
    crossing: Crossing,
    /// The world's time of the take-off.
    time: f64,
    /// Where the platforms at the two ends of the crossing must be at that time.
    expected: Vec<(EntityId, DVec2)>,
}

impl Departure {
    fn is_on_time(&self, world: &World) -> bool {
        self.expected.iter().all(|(platform, place)| {
            world.entities.is_alive(*platform)
                && world.entities[*platform].is_wall()
                && platforms::position_after(world, *platform, self.time - world.time.now()).distance(*place)
                    < MAX_DEVIATION
        })
    }
}

pub enum NextStep {
    Approach(Vec<Leg>),
    Ride(Ride),
}

/// The target of a journey, for the case that it is on a moving platform.
pub struct RideTarget {
    /// Where the traveller would stand, in the planner's space.
    pub point: DVec2,
    /// The pixels above and below that point in which a surface counts.
    pub band: (f64, f64),
    pub entity: Option<EntityId>,
}

/// Returns the next step of a route that uses moving platforms, if there is such a route.
pub fn plan(
    world: &mut World,
    id: EntityId,
    planner: &PlatformPlanner,
    goal: &PlatformGoal,
    target: &RideTarget,
) -> Option<NextStep> {
    let ids = Some(platforms::find(world, id)).filter(|ids| !ids.is_empty())?;
    let world = &*world;
    let described: Vec<_> = ids.iter().map(|it| platforms::describe(world, id, *it)).collect();
    let search = RideSearch { planner, platforms: &described, interval: platforms::sample_interval(world) };
    let footing_at = |platform: Option<EntityId>, point, band, sideways| {
        let index = platform.and_then(|platform| ids.binary_search(&platform).ok());
        let terrain = index.map_or(&planner.terrain, |index| &described[index].terrain);
        Some(Footing { platform: index, surface: terrain.surface_at(point, band, sideways)? })
    };
    let here = flip_for_gravity(world, id, world.entities.world_pos(id));
    let platform = standing_on(world, id);
    let start = footing_at(platform, here, (MAX_DEVIATION, MAX_DEVIATION), MAX_DEVIATION)?;
    let origin = platform.map(|it| world.entities.world_pos(it).x);

    // A point of the world can only be on the platform that is under it now.
    let target_platform =
        target.entity.map_or(platform.filter(|_| goal.stand.is_none()), |it| platforms::under(world, it));
    let sideways = world.entities.hitbox(id).size().x / 2.0 + MAX_DEVIATION;
    let end = target_platform.and_then(|it| footing_at(Some(it), target.point, target.band, sideways));
    if end == Some(start) {
        let heading_for = search.surface(start).clamp(goal.point.x, MAX_DEVIATION);
        let origin = origin.filter(|_| target.entity.is_some());
        return Some(NextStep::Ride(Ride { platform, origin, heading_for, departure: None }));
    }
    if end.is_none() && goal.stand.is_none() && goal.within == 0.0 {
        return None;
    }
    Some(match search.plan((start, here.x), goal, end)? {
        RideStep::Approach(legs) => NextStep::Approach(legs),
        RideStep::Cross(crossing) => {
            let ends = platform.into_iter().chain(crossing.platform.map(|index| ids[index]));
            let expected =
                ends.map(|it| (it, platforms::position_after(world, it, crossing.seconds))).collect();
            let heading_for = crossing.wait_x;
            let departure = Departure { time: world.time.now() + crossing.seconds, expected, crossing };
            NextStep::Ride(Ride { platform, origin, heading_for, departure: Some(departure) })
        }
    })
}

/// Returns the moving platform that a body stands on.
fn standing_on(world: &World, id: EntityId) -> Option<EntityId> {
    platforms::under(world, id).filter(|platform| world.entities.ground(id) == Some(*platform))
}

impl Ride {
    /// Returns whether the traveller has the same ground, and the platforms will be where they were expected.
    pub fn still_holds(&self, world: &World, id: EntityId) -> bool {
        standing_on(world, id) == self.platform
            && self.departure.as_ref().is_none_or(|it| it.is_on_time(world))
    }

    /// Converts one of the ride's x positions to where that is now.
    fn current_x(&self, world: &World, x: f64) -> f64 {
        self.platform
            .zip(self.origin)
            .map_or(x, |(platform, origin)| x + world.entities.world_pos(platform).x - origin)
    }

    /// Runs for up to `seconds`. If that brings the traveller to its target, returns the seconds that it took.
    pub fn advance(&mut self, world: &mut World, id: EntityId, seconds: f64) -> Option<f64> {
        let speed = world.entities.place(id).speed;
        let x = world.entities.world_pos(id).x;
        if let Some(Departure { crossing, time, .. }) = &self.departure {
            let needed = (self.current_x(world, crossing.takeoff_x) - x).abs() / speed;
            if time - world.time.now() <= needed + SPARE_TICKS * world.time.step() {
                self.heading_for = crossing.takeoff_x;
            }
        }
        let gap = self.current_x(world, self.heading_for) - x;
        let run_seconds = seconds.min(gap.abs() / speed);
        if gap.abs() > 1e-9 {
            body::drive_body(world, id, speed.copysign(gap), run_seconds);
        }
        let has_arrived =
            (self.current_x(world, self.heading_for) - world.entities.world_pos(id).x).abs() < 1e-6;
        (has_arrived && self.departure.is_none()).then_some(run_seconds)
    }

    pub fn is_waiting(&self) -> bool {
        self.departure.is_some()
    }

    /// At the end of a tick, takes off if it is time. Returns `None` before that time, and then whether the
    /// traveller was ready.
    pub fn depart_if_due(&self, world: &mut World, id: EntityId) -> Option<bool> {
        let now = world.time.now();
        let departure @ Departure { crossing, time, .. } =
            self.departure.as_ref().filter(|it| now >= it.time - 1e-6)?;
        let miss = (self.current_x(world, crossing.takeoff_x) - world.entities.world_pos(id).x).abs();
        let is_ready =
            miss < 0.1 && now - time <= platforms::sample_interval(world) && departure.is_on_time(world);
        if is_ready {
            take_off(world, id, crossing.flight.clone(), world.time.now_for(&world.entities, id));
            body::leave_ground(&mut world.entities, id, DVec2::ZERO);
        }
        Some(is_ready)
    }

    /// Returns the coming flight, for the overlay.
    pub fn flight(&self) -> Option<&Flight> {
        self.departure.as_ref().map(|it| &it.crossing.flight)
    }
}
