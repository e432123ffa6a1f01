//! One jump or drop: a parabola in y, and in x a course that the body steers in the air.

use glam::DVec2;

use super::terrain::{Slab, Terrain};
use super::{Bounds, SKIN};

/// Pixels that a flight keeps from the sides and undersides of walls, so that no tick rate makes it brush one.
const CLEARANCE: f64 = 0.1;

/// What a body can do. `gravity` is above zero.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Gait {
    pub speed: f64,
    pub gravity: f64,
    pub jump: f64,
    /// The highest ledge that it walks onto.
    pub step: f64,
}

impl Gait {
    /// The seconds until one that leaves at `launch` upward comes down at `rise` above its start.
    pub fn seconds_in_air(&self, launch: f64, rise: f64) -> Option<f64> {
        let squared = launch * launch - 2.0 * self.gravity * rise;
        (squared >= 0.0).then(|| (launch + squared.sqrt()) / self.gravity)
    }

    /// The least launch that goes `height` up, and comes down at `rise` no sooner than in so many seconds.
    fn least_launch(&self, height: f64, rise: f64, seconds: f64) -> f64 {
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
    /// Pixels a second upward.
    pub launch: f64,
    gravity: f64,
    /// Times, each with the x then. The first is the start and the last the landing.
    course: [(f64, f64); 4],
}

/// The ends of a flight that is to be found.
#[derive(Clone, Copy)]
pub struct Hop {
    pub from: DVec2,
    pub to: DVec2,
    /// An x that it may have to go by, to get round an edge.
    pub via: f64,
    /// The point just past the edge that it can run off, if it need not jump.
    pub edge: Option<DVec2>,
}

impl Flight {
    pub fn seconds(&self) -> f64 {
        self.course[3].0
    }

    fn y_at(&self, time: f64) -> f64 {
        self.from.y + (self.gravity * time / 2.0 - self.launch) * time
    }

    /// After the landing, x stays where that is.
    pub fn at(&self, time: f64) -> DVec2 {
        let leg = self.course.windows(2).find(|leg| time < leg[1].0);
        let x = leg.map_or(self.course[3].1, |leg| {
            leg[0].1 + (leg[1].1 - leg[0].1) * (time - leg[0].0) / (leg[1].0 - leg[0].0)
        });
        DVec2::new(x, self.y_at(time))
    }

    /// The next time at which its course turns or ends.
    pub fn next_turn(&self, after: f64) -> Option<f64> {
        self.course.iter().map(|(time, _)| *time).find(|time| *time > after)
    }

    /// Whether it enters a wall, or comes down on a platform before its end.
    fn meets(&self, slab: &Slab) -> bool {
        let (left, right) = (slab.bounds.min.x - CLEARANCE, slab.bounds.max.x + CLEARANCE);
        self.course.windows(2).filter(|leg| leg[1].0 > leg[0].0).any(|leg| {
            let ((start, x), (end, next)) = (leg[0], leg[1]);
            if x.max(next) <= left || x.min(next) >= right {
                return false;
            }
            let pace = (next - x) / (end - start);
            let when = |edge: f64| (start + (edge - x) / pace).clamp(start, end);
            let (first, last) = match pace {
                0.0 => (start, end),
                _ => (when(left).min(when(right)), when(left).max(when(right))),
            };
            // How far below a line it is: at its least, and at the two ends. In between it is no more than at those.
            let below = |line: super::terrain::Line| {
                let depth = |time: f64| self.y_at(time) - line.at(x + pace * (time - start));
                let turn = ((self.launch + line.slope * pace) / self.gravity).clamp(first, last);
                (depth(turn), depth(first), depth(last))
            };
            let (least, at_first, at_last) = below(slab.top);
            if slab.is_one_way {
                least <= CLEARANCE && at_last > SKIN
            } else {
                at_first.max(at_last) > SKIN && below(slab.bottom).0 < CLEARANCE
            }
        })
    }
}

impl Hop {
    /// The flights that leave so: straight across, and then going to each of some x's at once and on at the last moment.
    fn courses(&self, gait: &Gait, from: DVec2, launch: f64) -> impl Iterator<Item = Flight> {
        let (gravity, speed, to) = (gait.gravity, gait.speed, self.to.x);
        let end =
            gait.seconds_in_air(launch, from.y - self.to.y).filter(|end| *end > 0.0).unwrap_or(f64::NAN);
        let straight = ((to - from.x).abs() <= speed * end).then_some([
            (0.0, from.x),
            (0.0, from.x),
            (end, to),
            (end, to),
        ]);
        let bent = [self.via, from.x, to].into_iter().filter_map(move |via| {
            let (reached, leaves) = ((via - from.x).abs() / speed, end - (to - via).abs() / speed);
            (reached <= leaves).then_some([(0.0, from.x), (reached, via), (leaves, via), (end, to)])
        });
        straight.into_iter().chain(bent).map(move |course| Flight { from, launch, gravity, course })
    }

    /// The gentlest flight that meets no wall. `slabs` is room to work in.
    pub fn flight(&self, terrain: &Terrain, gait: &Gait, slabs: &mut Vec<Slab>) -> Option<Flight> {
        let (rise, top) = (self.from.y - self.to.y, gait.jump * gait.jump / (2.0 * gait.gravity));
        let reach = [self.from.with_y(self.from.y - top), self.from.with_x(self.via), self.to];
        slabs.clear();
        terrain
            .slab_columns
            .each(&Bounds::around(reach).grown(1.0), |index| slabs.push(terrain.slabs[index]));

        let across = ((self.via - self.from.x).abs() + (self.to.x - self.via).abs()) / gait.speed + 1e-6;
        let least = gait.least_launch(rise.max(0.0) + 1.5 * CLEARANCE, rise, across);
        let easy = gait.least_launch(rise.max(0.0) + top.min(48.0) / 6.0, rise, 1.1 * across).min(gait.jump);
        let launches = [easy, (easy + gait.jump) / 2.0, gait.jump, (least + easy) / 2.0, least];
        let jumps = launches.into_iter().filter(|_| least <= gait.jump).map(|launch| (self.from, launch));
        let mut flights = self
            .edge
            .map(|edge| (edge, 0.0))
            .into_iter()
            .chain(jumps)
            .flat_map(|(from, launch)| self.courses(gait, from, launch));
        flights.find(|flight| {
            let blocker = slabs.iter().position(|slab| flight.meets(slab));
            // What has stopped one is the likeliest to stop the next.
            blocker.inspect(|blocker| slabs.swap(0, *blocker)).is_none()
        })
    }
}
