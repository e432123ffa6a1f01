//! Shortest routes for a walker of any radius. They go from corner to corner of the walls as they are, so nothing is
//! built for a size of walker, and nothing for a part of the map that no search comes to.

mod chart;
mod horizon;
mod links;
mod outline;
mod places;
mod search;
#[cfg(test)]
mod tests;
mod view;
mod walls;

use glam::DVec2;

pub use chart::{Chart, Survey};
pub use outline::{Edge, Outline};
use places::Places;
use search::{Outcome, Search};
use view::View;
pub use walls::Walls;

/// A place this near to where a walker can stand is as good.
const ON_EDGE: f64 = 1e-4;
/// A search goes to so many bends for each that one from its target does. That one soon tells if the target is sealed in.
const LEAD: usize = 24;
/// So many of the spaces that have turned out to be sealed off are kept in mind.
const POCKETS: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reach {
    Arrives,
    /// The chart's walls rule the target out.
    Unreachable,
    /// Solids do.
    Blocked,
}

pub struct Route {
    /// From the start to the target, or to the nearest place that can be reached.
    pub points: Vec<DVec2>,
    pub reach: Reach,
}

/// Tries for one place after another from the same start, and learns from each that it cannot reach.
struct Attempts<'a> {
    walls: &'a Walls<'a>,
    start: DVec2,
    view: Option<View>,
    /// A search that has been wherever the walker can go.
    home: Option<Search<'a>>,
    pockets: Vec<Search<'a>>,
}

impl<'a> Attempts<'a> {
    fn new(walls: &'a Walls<'a>, start: DVec2) -> Attempts<'a> {
        Attempts { walls, start, view: None, home: None, pockets: Vec::new() }
    }

    fn way_to(&mut self, place: DVec2) -> Option<Vec<DVec2>> {
        let (walls, start) = (self.walls, self.start);
        if walls.is_clear(&Edge { from: start, to: place }) {
            return Some(vec![start, place]);
        }
        let theirs = View::from_point(walls, place);
        if let Some(home) = &self.home {
            return home.way_to(place, &theirs);
        }
        if let Some(pocket) = self.pockets.iter().rposition(|pocket| pocket.way_to(place, &theirs).is_some())
        {
            self.pockets[pocket..].rotate_left(1);
            return None;
        }
        let own = &*self.view.get_or_insert_with(|| View::from_point(walls, start));
        let (mut there, mut back) =
            (Search::new(walls, start, own, place), Some(Search::new(walls, place, &theirs, start)));
        for turn in 0.. {
            match back.as_mut().filter(|_| turn % LEAD == 0).and_then(|back| back.step(own)) {
                Some(Outcome::Sealed) => break,
                Some(Outcome::Found(_)) => back = None,
                None => {}
            }
            match there.step(&theirs) {
                Some(Outcome::Found(points)) => return Some(points),
                Some(Outcome::Sealed) => {
                    self.home = Some(there);
                    return None;
                }
                None => {}
            }
        }
        self.pockets.drain(..self.pockets.len().saturating_sub(POCKETS));
        self.pockets.extend(back);
        None
    }

    /// The way to a point or to the nearest place within `limit` of it that can be reached.
    fn way_toward(&mut self, point: DVec2, limit: f64) -> Option<Vec<DVec2>> {
        if let Some(points) = self.walls.is_free(point).then(|| self.way_to(point)).flatten() {
            return Some(points);
        }
        let mut places = Places::new(self.walls, point);
        loop {
            places.within = self.home.as_ref().map(|home| home.bounds);
            let place = places.next().filter(|place| place.distance(point) <= limit)?;
            if let Some(points) = self.way_to(place) {
                return Some(points);
            }
        }
    }
}

impl Walls<'_> {
    /// Where a walker that is too near a wall, or inside one, goes first. It leaves no solid through another wall.
    fn way_out(&self, bare: &Walls, from: DVec2) -> Option<[DVec2; 2]> {
        let first = if bare.is_free(from) { from } else { Places::new(bare, from).next()? };
        if !self.has_solids() || self.is_free(first) {
            return Some([first; 2]);
        }
        let second = Places::new(self, first)
            .take(64)
            .find(|place| bare.is_clear(&Edge { from: first, to: *place }))?;
        Some([first, second])
    }

    pub fn route(&self, from: DVec2, to: DVec2) -> Route {
        let bare = self.without_solids();
        let Some([first, start]) = self.way_out(&bare, from) else {
            let reach = if bare.is_free(from) { Reach::Blocked } else { Reach::Unreachable };
            return Route { points: vec![from], reach };
        };
        let found = Attempts::new(self, start).way_toward(to, start.distance(to)).unwrap_or_default();
        let mut points = [&[from, first, start], &found[..]].concat();
        let arrives = points.last().is_some_and(|end| end.distance(to) <= ON_EDGE);
        points.extend(arrives.then_some(to));
        points.dedup();
        let reach = if arrives {
            Reach::Arrives
        } else if self.has_solids() && Attempts::new(&bare, first).way_toward(to, ON_EDGE).is_some() {
            Reach::Blocked
        } else {
            Reach::Unreachable
        };
        Route { points, reach }
    }
}
