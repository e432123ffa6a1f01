//! Getting from one surface to another at a given time, when at least one of the two moves.

use glam::DVec2;

use super::flight::{DROP_THROUGH, Flight, Hop};
use super::rides::{Arrival, Footing, RideSearch};
use super::terrain::Surface;
use super::{INSET, OUTSET};
use crate::space::{Bounds, SKIN};

/// The longest flight to or from a moving platform, in seconds.
const MAX_FLIGHT_SECONDS: f64 = 2.0;
/// The pixels that a flight keeps from a moving platform, beyond what the platform moves between two samples.
/// A platform moves in whole ticks, so it is never quite where the plan has it.
const CLEARANCE: f64 = 1.0;
/// Heights that differ by no more than this many pixels need no flight between them.
const LEVEL: f64 = 0.01;
/// After a landing, the surface must stay under the body for this many samples.
const SAMPLES_TO_SETTLE: usize = 2;

/// On a moving platform, each x is where the body would be if the platform were where it is now.
#[derive(Clone)]
pub struct Crossing {
    /// Where the body waits, until it is time to run to `takeoff_x`.
    pub wait_x: f64,
    pub takeoff_x: f64,
    /// The seconds from now until the take-off.
    pub seconds: f64,
    pub flight: Flight,
    /// The platform that the body lands on.
    pub platform: Option<usize>,
}

/// A way to leave a surface.
#[derive(Clone, Copy)]
struct Takeoff {
    /// In world space, at the time of the take-off.
    point: DVec2,
    /// The offset that starts a drop. Without one, the body jumps.
    nudge: Option<DVec2>,
}

impl RideSearch<'_> {
    /// Returns a box around all that a flight from within `bounds` can reach.
    pub(super) fn reach_around(&self, bounds: Bounds) -> Bounds {
        let abilities = &self.planner.abilities;
        let run = abilities.speed * MAX_FLIGHT_SECONDS;
        let rise = (abilities.jump * abilities.jump / (2.0 * abilities.gravity)).max(abilities.step) + 1.0;
        let fall = abilities.gravity * MAX_FLIGHT_SECONDS * MAX_FLIGHT_SECONDS / 2.0;
        bounds.swept(Bounds { min: DVec2::new(-run, -rise), max: DVec2::new(run, fall) })
    }

    fn surface_at(&self, footing: Footing, sample: usize) -> Surface {
        self.surface(footing).shifted(self.offset(footing, sample))
    }

    /// Returns how far a surface moves from one sample to the next.
    fn step_at(&self, footing: Footing, sample: usize) -> DVec2 {
        self.offset(footing, sample + 1) - self.offset(footing, sample)
    }

    /// Returns a crossing that takes off at this sample, and where it arrives.
    pub(super) fn crossing_at(
        &self,
        from: &Arrival,
        to: Footing,
        sample: usize,
    ) -> Option<(Crossing, Arrival)> {
        let own = self.surface_at(from.footing, sample);
        let other = self.surface_at(to, sample);
        let drift = self.step_at(to, sample).length() * MAX_FLIGHT_SECONDS / self.interval;
        if !self.reach_around(own.bounds()).intersects(&other.bounds().grown(drift)) {
            return None;
        }
        let shift = self.offset(from.footing, sample).x;
        let seconds = sample as f64 * self.interval;
        let is_in_time = |takeoff: &Takeoff| {
            (takeoff.point.x - shift - from.x).abs() / self.planner.abilities.speed + self.interval
                <= seconds + 1e-9
        };
        self.takeoffs(from.footing, &own, &other).filter(is_in_time).find_map(|takeoff| {
            let flight = match takeoff.nudge {
                Some(nudge) => self.drop(takeoff.point, nudge, [from.footing, to], sample),
                None => self.jump(takeoff.point, [from.footing, to], sample),
            }?;
            let takeoff_x = takeoff.point.x - shift;
            let wait_x = self.waiting_place(from, takeoff_x, sample)?;
            let arrives = seconds + flight.seconds();
            let landing = (arrives / self.interval).round() as usize;
            let arrival =
                self.arrival(to, flight.at(flight.seconds()).x - self.offset(to, landing).x, arrives);
            let can_stay = arrival.ride_end.is_none_or(|end| end > landing + SAMPLES_TO_SETTLE);
            can_stay
                .then_some((Crossing { wait_x, takeoff_x, seconds, flight, platform: to.platform }, arrival))
        })
    }

    fn takeoffs(&self, footing: Footing, own: &Surface, other: &Surface) -> impl Iterator<Item = Takeoff> {
        let margin = self.planner.edge_margin;
        let step = DVec2::X * (INSET + OUTSET);
        let off_ends = [(own.left, -step), (own.right, step)]
            .map(|(end, nudge)| Takeoff { point: own.point(own.clamp(end, INSET)), nudge: Some(nudge) });
        // A one-way platform that is rising would lift the body again.
        let through = (own.is_one_way && footing.platform.is_none()).then(|| Takeoff {
            point: own.point(own.clamp(other.middle(), margin)),
            nudge: Some(DROP_THROUGH),
        });
        let jumps = [other.middle(), other.left - 2.0 * margin, other.right + 2.0 * margin]
            .map(|x| Takeoff { point: own.point(own.clamp(x, margin / 2.0)), nudge: None });
        let can_jump = self.planner.abilities.jump > 0.0;
        let is_repeat = move |index: usize| jumps[..index].iter().any(|it| it.point == jumps[index].point);
        let jumps = (0..jumps.len())
            .filter(move |index| can_jump && !is_repeat(*index))
            .map(move |index| jumps[index]);
        off_ends.into_iter().chain(through).chain(jumps)
    }

    /// Returns the x nearest to `x` at which a body can land on a surface, and stay there until it has settled.
    fn landing_x(&self, to: Footing, sample: usize, x: f64, margin: f64) -> Option<f64> {
        let [first, last] =
            [sample.saturating_sub(1), sample + SAMPLES_TO_SETTLE].map(|it| self.surface_at(to, it));
        let shared = Surface { left: first.left.max(last.left), right: first.right.min(last.right), ..first };
        (shared.right - shared.left > 2.0 * CLEARANCE).then(|| shared.clamp(x, margin.max(CLEARANCE)))
    }

    /// Returns a flight that steps or falls from `point` onto a surface.
    fn drop(&self, point: DVec2, nudge: DVec2, ends: [Footing; 2], sample: usize) -> Option<Flight> {
        let abilities = &self.planner.abilities;
        let from = point + nudge;
        let height_at = |samples: usize| {
            let surface = self.surface_at(ends[1], sample + samples);
            let seconds = samples as f64 * self.interval;
            surface.line.at(surface.clamp(from.x, 0.0)) - from.y - abilities.gravity * seconds * seconds / 2.0
        };
        let height = height_at(0);
        if height <= LEVEL {
            let is_under = self.landing_x(ends[1], sample, from.x, 0.0) == Some(from.x);
            let from = from + DVec2::Y * height;
            let is_step = is_under && nudge.y == 0.0 && height >= -abilities.step - SKIN;
            return (is_step && !self.planner.terrain.is_inside_wall(from))
                .then(|| Flight::step(abilities, from, from - point));
        }
        let samples = (1..=(MAX_FLIGHT_SECONDS / self.interval) as usize).find(|it| height_at(*it) <= 0.0)?;
        let fraction = height_at(samples - 1) / (height_at(samples - 1) - height_at(samples));
        let seconds = ((samples - 1) as f64 + fraction) * self.interval;
        let y = from.y + abilities.gravity * seconds * seconds / 2.0;
        [self.planner.edge_margin, 0.0].into_iter().find_map(|margin| {
            let to = DVec2::new(self.landing_x(ends[1], sample + samples, from.x, margin)?, y);
            self.clear_flight(from, to, 0.0, ends, sample).map(|flight| flight.with_nudge(nudge))
        })
    }

    /// Quickly rules out most jumps that would land at a sample: the surface is too far away, or too high.
    fn is_out_of_reach(&self, from: DVec2, to: Footing, sample: usize, seconds: f64) -> bool {
        let abilities = &self.planner.abilities;
        let surface = self.surface(to);
        let x = from.x - self.offset(to, sample - 1).x;
        let distance = (surface.left - x).max(x - surface.right);
        let height = surface.line.at(surface.left);
        let rise = from.y - height - self.offset(to, sample).y;
        let highest = (abilities.jump - abilities.gravity * seconds / 2.0) * seconds;
        distance > abilities.speed * seconds + LEVEL
            || (height == surface.line.at(surface.right) && rise > highest + LEVEL)
    }

    /// Returns a jump from `from` onto a surface. The gentlest is tried first.
    fn jump(&self, from: DVec2, ends: [Footing; 2], sample: usize) -> Option<Flight> {
        let abilities = &self.planner.abilities;
        let mut possible = (1..=(MAX_FLIGHT_SECONDS / self.interval) as usize).filter_map(|samples| {
            let seconds = samples as f64 * self.interval;
            if self.is_out_of_reach(from, ends[1], sample + samples, seconds) {
                return None;
            }
            let x = self.landing_x(ends[1], sample + samples, from.x, self.planner.edge_margin / 2.0)?;
            let to = self.surface_at(ends[1], sample + samples).point(x);
            let launch = (from.y - to.y) / seconds + abilities.gravity * seconds / 2.0;
            let falling_speed = abilities.gravity * seconds - launch;
            let overshoot = falling_speed * falling_speed.abs() / (2.0 * abilities.gravity);
            let is_possible = (0.0..=abilities.jump).contains(&launch)
                && (x - from.x).abs() < abilities.speed * seconds
                && overshoot > CLEARANCE + self.step_at(ends[1], sample + samples).y.abs();
            is_possible.then_some((to, launch))
        });
        let gentlest = possible.next()?;
        let others: Vec<_> = possible.collect();
        let tried = [Some(&gentlest), others.get(others.len() / 2), others.last()];
        tried
            .into_iter()
            .flatten()
            .find_map(|(to, launch)| self.clear_flight(from, *to, *launch, ends, sample))
    }

    fn clear_flight(
        &self,
        from: DVec2,
        to: DVec2,
        launch: f64,
        ends: [Footing; 2],
        sample: usize,
    ) -> Option<Flight> {
        let hop = Hop { from, to, via: from.x, edge: None, drops_through: false };
        hop.candidate_flights(&self.planner.abilities, from, launch).find(|flight| {
            flight.is_clear_of(&self.planner.terrain) && self.misses_platforms(flight, ends, sample)
        })
    }

    /// Returns whether a flight meets no moving platform before it lands.
    fn misses_platforms(&self, flight: &Flight, ends: [Footing; 2], sample: usize) -> bool {
        let count = (4.0 * flight.seconds() / self.interval).ceil().max(4.0);
        let times = (0..count as u32).map(|index| flight.seconds() * f64::from(index) / count);
        let points: Vec<(f64, DVec2)> = times.map(|time| (time, flight.at(time))).collect();
        let area = Bounds::around(points.iter().map(|(_, point)| *point)).grown(CLEARANCE);
        let samples = sample..=sample + (flight.seconds() / self.interval) as usize + 1;
        let mut near = self.platforms.iter().enumerate().filter(|(_, it)| it.swept.intersects(&area));
        near.all(|(index, platform)| {
            let speed = (platform.offset(sample + 1) - platform.offset(sample)).length();
            // A body that drops off a platform starts right beside it.
            let is_beside = ends[0].platform == Some(index) && flight.launch == 0.0;
            let margin = if is_beside { 0.0 } else { CLEARANCE + speed };
            let passed = platform.swept_during(samples.clone()).grown(margin + CLEARANCE);
            let relative = |(time, point): (f64, DVec2)| {
                point - platform.offset_between(sample as f64 + time / self.interval)
            };
            let mut steps = points.windows(2).filter(|step| passed.contains(step[1].1));
            steps.all(|step| {
                let (before, point) = (relative(step[0]), relative(step[1]));
                platform.terrain.slabs.iter().all(|slab| {
                    let was_above = before.y <= slab.top.at(before.x) + LEVEL;
                    !(slab.contains(point - DVec2::Y * LEVEL, margin) && (was_above || !slab.is_one_way))
                })
            })
        })
    }

    /// Returns where a body can wait for its take-off, clear of the edge and of moving platforms. It must be
    /// able to run from there to `takeoff_x` just in time.
    fn waiting_place(&self, from: &Arrival, takeoff_x: f64, takeoff: usize) -> Option<f64> {
        let own = self.surface(from.footing);
        let margin = 2.0 * self.planner.edge_margin;
        let places = match from.footing.platform {
            Some(_) => [own.middle(), takeoff_x, from.x],
            None => [own.clamp(takeoff_x, margin), from.x, own.middle()],
        };
        let first = (from.seconds / self.interval).ceil() as usize;
        let run = self.planner.abilities.speed * self.interval;
        places.into_iter().find(|wait_x| {
            (first..=takeoff).rev().all(|sample| {
                let (since, until) = (run * (sample - first) as f64, run * (takeoff - sample) as f64);
                let waiting = wait_x.clamp(from.x - since, from.x + since);
                let x = waiting.clamp(takeoff_x - until, takeoff_x + until);
                // On the way to its waiting place, the body has time to wait for whatever is in the way.
                (x == waiting && x != *wait_x) || self.is_free(from.footing, own.point(x), sample)
            })
        })
    }

    /// Returns whether a body that stands at a point of a surface is clear of all other walls at a sample.
    fn is_free(&self, footing: Footing, point: DVec2, sample: usize) -> bool {
        let point = point + self.offset(footing, sample);
        let others = self.platforms.iter().enumerate().filter(|(index, _)| footing.platform != Some(*index));
        let mut near = others.map(|(_, platform)| platform).filter(|it| it.swept.contains(point));
        !self.planner.terrain.is_inside_wall(point)
            && near.all(|platform| !platform.terrain.is_inside_wall(point - platform.offset(sample)))
    }
}
