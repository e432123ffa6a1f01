//! Shortest routes for a walker of any radius.
//!
//! A route goes from corner to corner of the walls themselves. So nothing is built for each size of walker,
//! or for parts of the map that no search reaches.

mod cells;
mod free_positions;
mod graph;
mod links;
mod marks;
mod occlusion;
mod outline;
mod pathfinder;
mod search;
#[cfg(test)]
mod tests;
mod view;

use std::rc::Rc;

use glam::DVec2;

pub use cells::WallCells;
use free_positions::FreePositions;
pub use graph::{PatchSource, VisibilityGraph};
pub use outline::{Edge, WallOutline};
pub use pathfinder::Pathfinder;
use search::{Outcome, Search};
use view::View;

/// A route that ends within this many pixels of its target has arrived.
const ARRIVAL_TOLERANCE: f64 = 1e-4;
/// A second search runs backward from the target at this slower rate. It quickly detects an enclosed target.
const FORWARD_STEPS_PER_BACKWARD_STEP: usize = 40;
/// A pocket is an enclosed space that the walker cannot reach.
const MAX_CACHED_POCKETS: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RouteStatus {
    Arrives,
    /// The static walls make the target unreachable.
    Unreachable,
    /// Only solid entities make the target unreachable.
    Blocked,
}

pub struct Route {
    /// Leads from the start to the target, or to the nearest reachable position.
    pub points: Vec<DVec2>,
    pub status: RouteStatus,
}

/// Finds routes from one start to several targets in turn, and reuses the searches that failed.
struct RouteFinder<'a> {
    pathfinder: &'a Pathfinder<'a>,
    start: DVec2,
    view: Option<Rc<View>>,
    /// A search from the start that has visited everything that the walker can reach.
    exhausted_search: Option<Search<'a>>,
    /// Backward searches that have each visited a whole pocket.
    pockets: Vec<Search<'a>>,
}

impl<'a> RouteFinder<'a> {
    fn new(pathfinder: &'a Pathfinder<'a>, start: DVec2) -> RouteFinder<'a> {
        RouteFinder { pathfinder, start, view: None, exhausted_search: None, pockets: Vec::new() }
    }

    fn route_to(&mut self, position: DVec2) -> Option<Vec<DVec2>> {
        let pathfinder = self.pathfinder;
        let start = self.start;
        if pathfinder.is_clear(&Edge { from: start, to: position }) {
            return Some(vec![start, position]);
        }
        // Failed searches only rule a position out. Which of them ended first depends on what was cached, so
        // none of them may choose the route.
        let target_view = Rc::new(View::from_point(pathfinder, position));
        if self.exhausted_search.as_ref().is_some_and(|search| !search.reaches(position, &target_view)) {
            return None;
        }
        if let Some(pocket) = self.pockets.iter().rposition(|pocket| pocket.reaches(position, &target_view)) {
            self.pockets[pocket..].rotate_left(1);
            return None;
        }
        let start_view = &*self.view.get_or_insert_with(|| View::from_point(pathfinder, start).into());
        let search_forward = |is_thorough| {
            Search::new(pathfinder, (start, start_view), (position, target_view.clone()), is_thorough)
        };
        let search_backward =
            || Search::new(pathfinder, (position, &target_view), (start, start_view.clone()), true);
        let mut forward = search_forward(false);
        let mut backward = None;
        let mut may_be_enclosed = self.exhausted_search.is_none();
        for iteration in 1.. {
            if may_be_enclosed && iteration % FORWARD_STEPS_PER_BACKWARD_STEP == 0 {
                match backward.get_or_insert_with(search_backward).step() {
                    Some(Outcome::Exhausted) => break,
                    Some(Outcome::Found(_)) => may_be_enclosed = false,
                    None => {}
                }
            }
            match forward.step() {
                Some(Outcome::Found(points)) => return Some(points),
                Some(Outcome::Exhausted) if !forward.is_thorough() => forward = search_forward(true),
                Some(Outcome::Exhausted) => {
                    self.exhausted_search = Some(forward);
                    return None;
                }
                None => {}
            }
        }
        self.pockets.drain(..self.pockets.len().saturating_sub(MAX_CACHED_POCKETS));
        self.pockets.extend(backward);
        None
    }

    /// Returns the route to a point, or else to the nearest reachable position within `limit` of that point.
    fn route_toward(&mut self, point: DVec2, limit: f64) -> Option<Vec<DVec2>> {
        if let Some(points) = self.pathfinder.is_free(point).then(|| self.route_to(point)).flatten() {
            return Some(points);
        }
        let mut positions = FreePositions::new(self.pathfinder, point);
        loop {
            positions.within = self.exhausted_search.as_ref().map(|exhausted_search| exhausted_search.bounds);
            let position = positions.next().filter(|position| position.distance(point) <= limit)?;
            if let Some(points) = self.route_to(position) {
                return Some(points);
            }
        }
    }
}

impl Pathfinder<'_> {
    /// Returns the two points that lead a walker out when it is inside a wall or too near one. The walker
    /// never leaves a solid through another wall.
    fn escape_points(&self, without_solids: &Pathfinder, from: DVec2) -> Option<[DVec2; 2]> {
        let first = if without_solids.is_free(from) {
            from
        } else {
            FreePositions::new(without_solids, from).next()?
        };
        if !self.has_solids() || self.is_free(first) {
            return Some([first; 2]);
        }
        let second = FreePositions::new(self, first)
            .take(64)
            .find(|position| without_solids.is_clear(&Edge { from: first, to: *position }))?;
        Some([first, second])
    }

    /// Returns what `route` does if that arrives. Otherwise the walker is blocked where it stands, which saves the search
    /// for the nearest position.
    pub fn route_or_stay(&self, from: DVec2, to: DVec2) -> Route {
        let found = self.escape_points(&self.without_solids(), from).and_then(|[first, start]| {
            let rest = RouteFinder::new(self, start).route_toward(to, ARRIVAL_TOLERANCE)?;
            Some([&[from, first, start], &rest[..], &[to]].concat())
        });
        let status = if found.is_some() { RouteStatus::Arrives } else { RouteStatus::Blocked };
        let mut points = found.unwrap_or_else(|| vec![from]);
        points.dedup();
        Route { points, status }
    }

    pub fn route(&self, from: DVec2, to: DVec2) -> Route {
        let without_solids = self.without_solids();
        let Some([first, start]) = self.escape_points(&without_solids, from) else {
            let status =
                if without_solids.is_free(from) { RouteStatus::Blocked } else { RouteStatus::Unreachable };
            return Route { points: vec![from], status };
        };
        let found = RouteFinder::new(self, start).route_toward(to, start.distance(to)).unwrap_or_default();
        let mut points = [&[from, first, start], &found[..]].concat();
        let arrives = points.last().is_some_and(|end| end.distance(to) <= ARRIVAL_TOLERANCE);
        points.extend(arrives.then_some(to));
        points.dedup();
        let status = if arrives {
            RouteStatus::Arrives
        } else if self.has_solids()
            && RouteFinder::new(&without_solids, first).route_toward(to, ARRIVAL_TOLERANCE).is_some()
        {
            RouteStatus::Blocked
        } else {
            RouteStatus::Unreachable
        };
        Route { points, status }
    }
}
