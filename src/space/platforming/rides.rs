//! Routes that ride moving platforms.
//!
//! A body can wait on any surface, so arriving earlier is never worse, and Dijkstra's algorithm by time of
//! arrival finds a route. Only the route's first step is returned. The body plans again after each step, from
//! where and when it really is.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::DVec2;
use rustc_hash::FxHashMap;

use super::crossing::Crossing;
use super::moving::{MAX_WAIT, MovingPlatform};
use super::terrain::Surface;
use super::{Leg, PlatformGoal, PlatformPlanner};
use crate::space::Bounds;

/// The most separate rides on one surface that a search considers.
const MAX_RIDES: usize = 8;

/// A surface of a moving platform, or of the walls at rest.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Footing {
    pub platform: Option<usize>,
    pub surface: usize,
}

pub enum RideStep {
    /// Go over the walls at rest, to the surface from which a platform is boarded.
    Approach(Vec<Leg>),
    Cross(Crossing),
}

pub struct RideSearch<'a> {
    pub planner: &'a PlatformPlanner,
    pub platforms: &'a [MovingPlatform<'a>],
    /// The seconds between two samples, which are the times at which a body may take off.
    pub interval: f64,
}

/// Where and when the body can be.
#[derive(Clone, Copy)]
pub(super) struct Arrival {
    pub footing: Footing,
    /// On a moving platform, this is where the body would be if the platform were where it is now.
    pub x: f64,
    pub seconds: f64,
    /// The sample at which the body must have left a moving platform.
    pub ride_end: Option<usize>,
}

impl RideSearch<'_> {
    /// Returns a surface where it is now.
    pub fn surface(&self, footing: Footing) -> &Surface {
        let terrain = footing.platform.map_or(&self.planner.terrain, |index| &self.platforms[index].terrain);
        &terrain.surfaces[footing.surface]
    }

    pub(super) fn offset(&self, footing: Footing, sample: usize) -> DVec2 {
        footing.platform.map_or(DVec2::ZERO, |index| self.platforms[index].offset(sample))
    }

    pub(super) fn arrival(&self, footing: Footing, x: f64, seconds: f64) -> Arrival {
        let sample = (seconds / self.interval).round() as usize;
        let platform = footing.platform.map(|index| &self.platforms[index]);
        let ride_end =
            platform.and_then(|it| it.ride_end(self.surface(footing), sample, &self.planner.terrain));
        Arrival { footing, x, seconds, ride_end }
    }

    /// Returns a box around all the places that a surface passes.
    fn swept(&self, footing: Footing) -> Bounds {
        let bounds = self.surface(footing).bounds();
        footing.platform.map_or(bounds, |index| bounds.swept(self.platforms[index].range))
    }

    /// Returns the surfaces that may come within reach of a surface, if one of the two moves.
    fn neighbours(&self, from: Footing) -> Vec<Footing> {
        let area = self.reach_around(self.swept(from));
        let mut found = Vec::new();
        if from.platform.is_some() {
            let columns = &self.planner.terrain.surface_columns;
            columns.for_each_in(&area, |surface| found.push(Footing { platform: None, surface }));
        }
        for (index, platform) in
            self.platforms.iter().enumerate().filter(|(_, it)| it.swept.intersects(&area))
        {
            let surfaces = 0..platform.terrain.surfaces.len();
            let footings = surfaces.map(|surface| Footing { platform: Some(index), surface });
            found.extend(footings.filter(|to| *to != from && self.swept(*to).intersects(&area)));
        }
        found
    }

    /// Returns how many samples it is worth waiting on one surface for another.
    fn patience(&self, ends: [Footing; 2]) -> usize {
        let mut periods = ends.iter().filter_map(|it| it.platform).map(|index| self.platforms[index].period);
        let first = periods.next().flatten();
        let shared = first.filter(|_| periods.all(|period| period == first));
        (shared.map_or(MAX_WAIT, |period| (period + 1.0).min(MAX_WAIT)) / self.interval) as usize
    }

    /// Calls `add` with the earliest crossing to a surface, and with later ones that begin a separate ride.
    fn each_crossing(&self, from: &Arrival, to: Footing, mut add: impl FnMut(Crossing, Arrival)) {
        let own = self.surface(from.footing);
        let mut sample = (from.seconds / self.interval).ceil() as usize;
        let longest_run = (own.right - own.left) / self.planner.abilities.speed;
        let last =
            sample + self.patience([from.footing, to]) + (longest_run.min(1e4) / self.interval) as usize;
        while sample < from.ride_end.unwrap_or(last).min(last) {
            let Some((crossing, arrival)) = self.crossing_at(from, to, sample) else {
                sample += 1;
                continue;
            };
            add(crossing, arrival);
            let Some(ride_end) = arrival.ride_end else { return };
            sample = ride_end.max(sample) + 1;
        }
    }

    /// Returns the first step from an x on a surface to a goal. `on_platform` is the goal's surface, if that
    /// moves.
    pub fn plan(
        &self,
        (start, x): (Footing, f64),
        goal: &PlatformGoal,
        on_platform: Option<Footing>,
    ) -> Option<RideStep> {
        let abilities = &self.planner.abilities;
        // Each node has the first crossing of its route, as an index into `first_crossings`.
        let mut nodes = vec![(self.arrival(start, x, 0.0), None::<usize>)];
        let mut first_crossings = Vec::<(Footing, Crossing)>::new();
        let mut open = BinaryHeap::from([Reverse((0, 0))]);
        let mut ride_ends = FxHashMap::<Footing, Vec<Option<usize>>>::default();
        let mut slabs = Vec::new();
        while let Some(Reverse((_, index))) = open.pop() {
            let (from, first) = nodes[index];
            let Footing { platform, surface } = from.footing;
            let visits = ride_ends.entry(from.footing).or_default();
            if visits.contains(&from.ride_end) || visits.len() == MAX_RIDES {
                continue;
            }
            visits.push(from.ride_end);
            let is_at_goal = match platform {
                Some(_) => on_platform == Some(from.footing),
                None => goal.reached_on(surface, self.surface(from.footing)).is_some(),
            };
            if let Some(first) = first.filter(|_| is_at_goal) {
                return self.first_step((start, x), first_crossings.swap_remove(first));
            }
            let is_new = |to: &Footing| ride_ends.get(to).is_none_or(|visits| !visits.contains(&None));
            let mut add = |arrival: Arrival, first| {
                open.push(Reverse((arrival.seconds.to_bits(), nodes.len())));
                nodes.push((arrival, first));
            };
            for link in if platform.is_none() { self.planner.links_from(surface) } else { &[] } {
                let to = Footing { platform: None, surface: link.to };
                if is_new(&to) && (link.is_step || self.planner.flight_of(link, &mut slabs).is_some()) {
                    let seconds =
                        from.seconds + (link.hop.from.x - from.x).abs() / abilities.speed + link.seconds;
                    add(self.arrival(to, link.hop.to.x, seconds), first);
                }
            }
            for to in self.neighbours(from.footing).into_iter().filter(is_new) {
                self.each_crossing(&from, to, |crossing, arrival| {
                    add(arrival, first.or(Some(first_crossings.len())));
                    first_crossings.extend(first.is_none().then_some((from.footing, crossing)));
                });
            }
        }
        None
    }

    fn first_step(
        &self,
        (start, x): (Footing, f64),
        (from, crossing): (Footing, Crossing),
    ) -> Option<RideStep> {
        if from == start {
            return Some(RideStep::Cross(crossing));
        }
        let point = self.surface(from).point(crossing.wait_x);
        let goal = PlatformGoal { point, stand: Some((from.surface, point.x)), within: 0.0 };
        self.planner.plan((start.surface, x), &goal).map(RideStep::Approach)
    }
}
