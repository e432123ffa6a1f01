//! A planned jump or drop: a parabola in y, and keyframes in x that the body steers by in the air.

use glam::DVec2;

use super::terrain::{Slab, Terrain};
use crate::space::{Bounds, SKIN};

/// The pixels that a flight keeps from the sides and undersides of walls, so that it touches no wall at any
/// tick rate.
const CLEARANCE: f64 = 0.1;

/// A drop through a one-way platform starts with this offset, which takes the body past the platform's top.
pub const DROP_THROUGH: DVec2 = DVec2::new(0.0, 2.0 * CLEARANCE);

/// How a body can run and jump. `gravity` is above zero.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Abilities {
    pub speed: f64,
    pub gravity: f64,
    pub jump: f64,
    /// The height of the highest ledge that the body walks onto.
    pub step: f64,
}

impl Abilities {
    /// Returns the seconds until a body that takes off at the upward speed `launch` comes down at `rise`
    /// above its start.
    pub fn seconds_in_air(&self, launch: f64, rise: f64) -> Option<f64> {
        let squared = launch * launch - 2.0 * self.gravity * rise;
        (squared >= 0.0).then(|| (launch + squared.sqrt()) / self.gravity)
    }

    /// Returns the lowest launch speed that goes `height` up, and takes at least `seconds` to come down at
    /// `rise`.
    fn min_launch(&self, height: f64, rise: f64, seconds: f64) -> f64 {
        let for_height = (2.0 * self.gravity * height.max(0.0)).sqrt();
        match self.seconds_in_air(for_height, rise) {
            Some(enough) if enough >= seconds => for_height,
            _ => rise / seconds + self.gravity * seconds / 2.0,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Flight {
    pub from: DVec2,
    /// The upward speed at take-off, in pixels per second.
    pub launch: f64,
    /// The offset from where the body stands to `from`, if the body must be moved off its ground to drop.
    pub nudge: DVec2,
    gravity: f64,
    /// Pairs of a time and the x at that time. The first is the take-off, and the last is the landing.
    keyframes: [(f64, f64); 4],
}

/// The start and end for which a flight is wanted.
#[derive(Clone, Copy)]
pub struct Hop {
    pub from: DVec2,
    pub to: DVec2,
    /// An x that the flight may have to pass through to get around an edge.
    pub via: f64,
    /// The point just past the edge, if the body can run off the edge instead of jumping.
    pub edge: Option<DVec2>,
    /// Whether the body drops through the one-way platform that it stands on.
    pub drops_through: bool,
}

impl Flight {
    /// Returns the flight of a body that steps off its ground at `from`, and lands there at once.
    pub(super) fn step(abilities: &Abilities, from: DVec2, nudge: DVec2) -> Flight {
        Flight { from, launch: 0.0, nudge, gravity: abilities.gravity, keyframes: [(0.0, from.x); 4] }
    }

    pub(super) fn with_nudge(self, nudge: DVec2) -> Flight {
        Flight { nudge, ..self }
    }

    /// Returns whether the flight hits no wall of a terrain.
    pub(super) fn is_clear_of(&self, terrain: &Terrain) -> bool {
        let peak = self.at((self.launch / self.gravity).min(self.seconds()));
        let points = self.keyframes.iter().map(|(time, _)| self.at(*time)).chain([peak]);
        let mut is_clear = true;
        terrain.slab_columns.for_each_in(&Bounds::around(points).grown(1.0), |index| {
            is_clear = is_clear && !self.collides_with(&terrain.slabs[index]);
        });
        is_clear
    }

    pub fn seconds(&self) -> f64 {
        self.keyframes[3].0
    }

    fn y_at(&self, time: f64) -> f64 {
        self.from.y + (self.gravity * time / 2.0 - self.launch) * time
    }

    /// After the landing, x stays at the landing point.
    pub fn at(&self, time: f64) -> DVec2 {
        let pair = self.keyframes.windows(2).find(|pair| time < pair[1].0);
        let x = pair.map_or(self.keyframes[3].1, |pair| {
            pair[0].1 + (pair[1].1 - pair[0].1) * (time - pair[0].0) / (pair[1].0 - pair[0].0)
        });
        DVec2::new(x, self.y_at(time))
    }

    /// Returns the time of the next keyframe, where the horizontal speed changes or the flight ends. The end
    /// is given a little late, so that rounding does not decide whether the body has landed by then.
    pub fn next_keyframe(&self, after: f64) -> Option<f64> {
        let mut times =
            self.keyframes.iter().map(|(time, _)| if *time < self.seconds() { *time } else { time + 1e-7 });
        times.find(|time| *time > after)
    }

    /// Returns whether the flight enters a wall, or lands on a one-way platform too early.
    fn collides_with(&self, slab: &Slab) -> bool {
        let (left, right) = (slab.bounds.min.x - CLEARANCE, slab.bounds.max.x + CLEARANCE);
        self.keyframes.windows(2).filter(|pair| pair[1].0 > pair[0].0).any(|pair| {
            let (start, x) = pair[0];
            let (end, next) = pair[1];
            if x.max(next) <= left || x.min(next) >= right {
                return false;
            }
            let vx = (next - x) / (end - start);
            let time_at = |edge: f64| (start + (edge - x) / vx).clamp(start, end);
            let (first, last) = match vx {
                0.0 => (start, end),
                _ => (time_at(left).min(time_at(right)), time_at(left).max(time_at(right))),
            };
            // Returns how far the flight is below a line: the minimum, and the values at both ends. The
            // maximum is always at one of the ends.
            let below = |line: super::terrain::LinearFunction| {
                let depth = |time: f64| self.y_at(time) - line.at(x + vx * (time - start));
                let peak_time = ((self.launch + line.slope * vx) / self.gravity).clamp(first, last);
                (depth(peak_time), depth(first), depth(last))
            };
            let (min_depth, at_first, at_last) = below(slab.top);
            if slab.is_one_way {
                min_depth <= CLEARANCE && at_last > SKIN
            } else {
                at_first.max(at_last) > SKIN && below(slab.bottom).0 < CLEARANCE
            }
        })
    }
}

impl Hop {
    /// Returns the flights with this launch speed. The first goes straight across. Each of the others goes to
    /// a waypoint's x at once, and leaves that x at the last moment.
    pub(super) fn candidate_flights(
        &self,
        abilities: &Abilities,
        from: DVec2,
        launch: f64,
    ) -> impl Iterator<Item = Flight> + use<> {
        let nudge = if self.drops_through { DROP_THROUGH } else { DVec2::ZERO };
        let gravity = abilities.gravity;
        let speed = abilities.speed;
        let to = self.to.x;
        let end =
            abilities.seconds_in_air(launch, from.y - self.to.y).filter(|end| *end > 0.0).unwrap_or(f64::NAN);
        let straight = ((to - from.x).abs() <= speed * end).then_some([
            (0.0, from.x),
            (0.0, from.x),
            (end, to),
            (end, to),
        ]);
        let via_waypoint = [self.via, from.x, to].into_iter().filter_map(move |via| {
            let reached = (via - from.x).abs() / speed;
            let leaves = end - (to - via).abs() / speed;
            (reached <= leaves).then_some([(0.0, from.x), (reached, via), (leaves, via), (end, to)])
        });
        straight.into_iter().chain(via_waypoint).map(move |keyframes| Flight {
            from,
            launch,
            nudge,
            gravity,
            keyframes,
        })
    }

    /// Returns the gentlest flight that hits no wall. `slabs` is a scratch buffer.
    pub fn flight(&self, terrain: &Terrain, abilities: &Abilities, slabs: &mut Vec<Slab>) -> Option<Flight> {
        let rise = self.from.y - self.to.y;
        let max_height = abilities.jump * abilities.jump / (2.0 * abilities.gravity);
        let extremes = [self.from.with_y(self.from.y - max_height), self.from.with_x(self.via), self.to];
        slabs.clear();
        terrain
            .slab_columns
            .for_each_in(&Bounds::around(extremes).grown(1.0), |index| slabs.push(terrain.slabs[index]));

        let horizontal_seconds =
            ((self.via - self.from.x).abs() + (self.to.x - self.via).abs()) / abilities.speed + 1e-6;
        let weakest = abilities.min_launch(rise.max(0.0) + 1.5 * CLEARANCE, rise, horizontal_seconds);
        let comfortable = abilities
            .min_launch(rise.max(0.0) + max_height.min(48.0) / 6.0, rise, 1.1 * horizontal_seconds)
            .min(abilities.jump);
        let launches = [
            comfortable,
            (comfortable + abilities.jump) / 2.0,
            abilities.jump,
            (weakest + comfortable) / 2.0,
            weakest,
        ];
        let jumps = launches
            .into_iter()
            .filter(|_| weakest <= abilities.jump && !self.drops_through)
            .map(|launch| (self.from, launch));
        let mut flights = self
            .edge
            .or(self.drops_through.then_some(self.from + DROP_THROUGH))
            .map(|edge| (edge, 0.0))
            .into_iter()
            .chain(jumps)
            .flat_map(|(from, launch)| self.candidate_flights(abilities, from, launch));
        flights.find(|flight| {
            let blocker = slabs.iter().position(|slab| flight.collides_with(slab));
            // The slab that blocked this flight is the most likely to block the next, so it is tested first.
            blocker.inspect(|blocker| slabs.swap(0, *blocker)).is_none()
        })
    }
}
