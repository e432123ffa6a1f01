//! Platformer pathfinding: a route that runs, jumps and drops from surface to surface.
//!
//! The search is A*. A hop is tested against the walls only when the search reaches it, and the result is
//! cached.

mod crossing;
mod flight;
mod moving;
mod rides;
mod terrain;

use std::cell::OnceCell;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::DVec2;

use super::Bounds;
pub use crossing::Crossing;
use flight::Hop;
pub use flight::{Abilities, Flight};
pub use moving::MovingPlatform;
pub use rides::{Footing, RideSearch, RideStep};
pub use terrain::Terrain;
use terrain::{Slab, Surface};

/// The least pixels from a surface's end at which a body takes off or lands.
const INSET: f64 = 0.4;
/// The pixels past a surface's end at which a body is in the air.
const OUTSET: f64 = 0.25;
/// Seconds that are added to the cost of each hop, so that the body prefers to run.
const HOP_PENALTY: f64 = 0.15;
/// Multiplies the A* heuristic and the time in the air. With this weight, routes are found much sooner.
const HEURISTIC_WEIGHT: f64 = 1.5;

/// One part of a route: a run to an x, and then an optional flight.
#[derive(Clone, Debug)]
pub struct Leg {
    pub to: DVec2,
    pub flight: Option<Flight>,
}

pub struct PlatformGoal {
    pub point: DVec2,
    /// The surface, and the x on that surface, at which the point counts as reached.
    pub stand: Option<(usize, f64)>,
    /// Any position this near to the point counts too.
    pub within: f64,
}

struct SurfaceLink {
    to: usize,
    /// For a step from one surface onto the next, both ends of the hop have the same x.
    hop: Hop,
    is_step: bool,
    /// The link's cost in the search.
    seconds: f64,
    flight: OnceCell<Option<Box<Flight>>>,
}

pub struct PlatformPlanner {
    pub terrain: Terrain,
    abilities: Abilities,
    /// The pixels that the body prefers to keep from an edge when it takes off or lands.
    edge_margin: f64,
    /// Indexed by the surface that the links leave.
    links: Vec<OnceCell<Vec<SurfaceLink>>>,
}

/// How the search reached a surface: at which x, and after how many seconds.
#[derive(Clone, Copy)]
struct SearchNode {
    /// The previous surface, and the index of the link that was taken from there.
    parent: Option<(usize, usize)>,
    x: f64,
    seconds: f64,
}

impl PlatformGoal {
    /// Returns the x on a surface at which the goal is reached, if there is one.
    fn reached_on(&self, index: usize, surface: &Surface) -> Option<f64> {
        let nearest = surface.clamp(self.point.x, 0.01);
        let stand = self.stand.filter(|(own, _)| *own == index).map(|(_, x)| x);
        stand.or((surface.point(nearest).distance(self.point) < self.within).then_some(nearest))
    }
}

impl PlatformPlanner {
    pub fn new(terrain: Terrain, abilities: Abilities, edge_margin: f64) -> PlatformPlanner {
        let links = terrain.surfaces.iter().map(|_| OnceCell::new()).collect();
        PlatformPlanner { terrain, abilities, edge_margin, links }
    }

    /// Returns each x at which a body can step from `from` onto `to`. Either `to` continues where `from`
    /// ends, or `to` begins on `from`.
    fn steps(&self, from: &Surface, to: &Surface) -> impl Iterator<Item = f64> {
        let ends = [(from.left, -1.0), (from.right, 1.0), (to.left, 1.0), (to.right, -1.0)];
        ends.into_iter().enumerate().filter_map(move |(end_index, (x, side))| {
            let ahead = x + side * 2e-3;
            let drop = to.line.at(x) - from.line.at(x);
            let is_on_both =
                (from.left - 1e-3..=from.right + 1e-3).contains(&x) && (to.left..=to.right).contains(&ahead);
            let rises = to.line.at(ahead) < from.line.at(ahead) && drop.abs() < 1e-3;
            (is_on_both && if end_index < 2 { drop.abs() <= self.abilities.step + 1e-3 } else { rises })
                .then_some(x)
        })
    }

    /// Calls `add` with each hop that is worth trying between two surfaces.
    fn hops(from: &Surface, one_way_parts: &[Surface], to: &Surface, mut add: impl FnMut(Hop)) {
        let hop = |takeoff: f64, via: f64, land: f64, edge| Hop {
            from: from.point(from.clamp(takeoff, INSET)),
            to: to.point(to.clamp(land, INSET)),
            via,
            edge,
            drops_through: false,
        };
        for part in one_way_parts {
            // Near the end of a part, the body may also be standing on a wall beside the platform.
            for x in [part.clamp(to.middle(), INSET), part.middle()] {
                if to.line.at(to.clamp(x, 0.0)) > from.line.at(x) + 1.0 {
                    add(Hop { drops_through: true, ..hop(x, x, x, None) });
                }
            }
        }
        for (side, own_end, near_end, far_end) in
            [(1.0, from.right, to.left, to.right), (-1.0, from.left, to.right, to.left)]
        {
            let past = own_end + side * OUTSET;
            let before = near_end - side * INSET;
            let edge = Some(from.point(own_end).with_x(past));
            let is_lower = to.line.at(to.clamp(own_end, 0.0)) > from.line.at(own_end);
            if (near_end - own_end) * side >= 0.0 {
                // Hop across a gap, or up or down a cliff.
                let via = if (before - own_end) * side > 0.0 {
                    before
                } else if is_lower {
                    past
                } else {
                    own_end - side * INSET
                };
                add(hop(own_end, via, near_end, edge.filter(|_| is_lower)));
                continue;
            }
            let is_ahead = (far_end - if side > 0.0 { from.left } else { from.right }) * side > 0.0;
            if is_ahead && is_lower {
                // Drop off the end of `from`, and perhaps steer back beneath it.
                add(hop(own_end, past, past + side * INSET, edge));
            }
            if is_ahead && to.line.at(near_end) < from.line.at(from.clamp(near_end, 0.0)) {
                // Jump up around the end of `to`.
                add(hop(before, before, near_end, None));
            }
        }
        let (left, right) = (from.left.max(to.left), from.right.min(to.right));
        for x in [(left + right) / 2.0, left + INSET, right - INSET]
            .into_iter()
            .filter(|_| right - left > 2.0 * INSET)
        {
            // Jump straight up through a one-way platform.
            if to.line.at(x) < from.line.at(x) && to.is_one_way {
                add(hop(x, x, x, None));
            }
        }
    }

    fn links_from(&self, index: usize) -> &[SurfaceLink] {
        self.links[index].get_or_init(|| {
            let abilities = &self.abilities;
            let from = &self.terrain.surfaces[index];
            let mut links = Vec::new();
            let own = from.bounds();
            let one_way_parts = if from.is_one_way { self.terrain.one_way_parts(from) } else { Vec::new() };
            let max_rise = (abilities.jump * abilities.jump / (2.0 * abilities.gravity)).max(abilities.step);
            let max_run = abilities.speed
                * abilities.seconds_in_air(abilities.jump, own.min.y - self.terrain.lowest).unwrap_or(0.0)
                + 1.0;
            let area = Bounds {
                min: own.min - DVec2::new(max_run, max_rise + 1.0),
                max: DVec2::new(own.max.x + max_run, f64::MAX),
            };
            self.terrain.surface_columns.for_each_in(&area, |to| {
                let other = &self.terrain.surfaces[to];
                let flight = OnceCell::new;
                if to == index {
                    return;
                }
                links.extend(self.steps(from, other).map(|x| {
                    let hop = Hop {
                        from: from.point(x),
                        to: other.point(x),
                        via: x,
                        edge: None,
                        drops_through: false,
                    };
                    SurfaceLink { to, hop, is_step: true, seconds: 0.0, flight: flight() }
                }));
                PlatformPlanner::hops(from, &one_way_parts, other, |hop| {
                    let rise = hop.from.y - hop.to.y;
                    let across = (hop.to.x - hop.from.x).abs() / abilities.speed;
                    let longest = abilities.seconds_in_air(abilities.jump, rise).unwrap_or(-1.0)
                        + (INSET + OUTSET) / abilities.speed;
                    let seconds = HEURISTIC_WEIGHT
                        * across.max((2.0 * rise.abs() / abilities.gravity).sqrt())
                        + HOP_PENALTY;
                    links.extend((across <= longest).then(|| SurfaceLink {
                        to,
                        hop,
                        is_step: false,
                        seconds,
                        flight: flight(),
                    }));
                });
            });
            links
        })
    }

    fn flight_of<'a>(&self, link: &'a SurfaceLink, slabs: &mut Vec<Slab>) -> Option<&'a Flight> {
        link.flight
            .get_or_init(|| link.hop.flight(&self.terrain, &self.abilities, slabs).map(Box::new))
            .as_deref()
    }

    /// Returns the legs from an x on a surface to a goal, or `None` if there is no route.
    pub fn plan(&self, (start, x): (usize, f64), goal: &PlatformGoal) -> Option<Vec<Leg>> {
        let surfaces = &self.terrain.surfaces;
        let abilities = &self.abilities;
        let heuristic = |at: DVec2| {
            let across = (goal.point.x - at.x).abs() / abilities.speed;
            let up = (at.y - goal.point.y) / abilities.jump.max(abilities.speed);
            HEURISTIC_WEIGHT * across.max(2.0 * up)
        };
        let mut nodes = vec![None::<SearchNode>; surfaces.len()];
        let mut slabs = Vec::new();
        let mut open = BinaryHeap::new();
        let mut next = (start, SearchNode { parent: None, x, seconds: 0.0 });
        loop {
            let (index, node) = next;
            nodes[index] = Some(node);
            if let Some(end) = goal.reached_on(index, &surfaces[index]) {
                return Some(self.legs(&nodes, index, end, &mut slabs));
            }
            let cost = |link: &SurfaceLink, from: &SearchNode| {
                from.seconds + (link.hop.from.x - from.x).abs() / abilities.speed + link.seconds
            };
            for (link_index, link) in self.links_from(index).iter().enumerate() {
                if nodes[link.to].is_none() && !matches!(link.flight.get(), Some(None)) {
                    // The bits of a non-negative `f64` sort in the same order as its value.
                    let priority = (cost(link, &node) + heuristic(link.hop.to)).to_bits();
                    open.push(Reverse((priority, index as u32, link_index as u32)));
                }
            }
            next = loop {
                let Reverse((_, from, link_index)) = open.pop()?;
                let from = from as usize;
                let link_index = link_index as usize;
                let link = &self.links_from(from)[link_index];
                if nodes[link.to].is_none() && (link.is_step || self.flight_of(link, &mut slabs).is_some()) {
                    let seconds = cost(link, &nodes[from]?);
                    break (
                        link.to,
                        SearchNode { parent: Some((from, link_index)), x: link.hop.to.x, seconds },
                    );
                }
            };
        }
    }

    fn legs(&self, nodes: &[Option<SearchNode>], last: usize, end: f64, slabs: &mut Vec<Slab>) -> Vec<Leg> {
        let surfaces = &self.terrain.surfaces;
        let mut legs = vec![Leg { to: surfaces[last].point(end), flight: None }];
        let mut at = last;
        while let Some((from, link_index)) = nodes[at].and_then(|node| node.parent) {
            let link = &self.links_from(from)[link_index];
            let arrival_x = nodes[from].map_or(end, |node| node.x);
            let flight = (!link.is_step).then(|| {
                let hop = self.with_edge_margins(&link.hop, (&surfaces[from], &surfaces[at]), arrival_x);
                let with_margins = hop.flight(&self.terrain, &self.abilities, slabs);
                with_margins.or_else(|| self.flight_of(link, slabs).cloned())
            });
            let flight = flight.flatten();
            legs.push(Leg { to: flight.as_ref().map_or(link.hop.from, |flight| flight.from), flight });
            at = from;
        }
        legs.reverse();
        legs
    }

    /// Returns the same hop, further from the edges. A vertical hop starts as near to `arrival_x` as it can.
    fn with_edge_margins(&self, hop: &Hop, (from, to): (&Surface, &Surface), arrival_x: f64) -> Hop {
        let (takeoff, land) = if hop.from.x == hop.to.x && hop.edge.is_none() {
            let x = from.clamp(to.clamp(arrival_x, self.edge_margin), INSET);
            (x, x)
        } else {
            let back = (hop.to.x - hop.from.x).signum() * self.edge_margin;
            (from.clamp(hop.from.x - back, INSET), to.clamp(hop.to.x, self.edge_margin))
        };
        let via = if takeoff == land { land } else { hop.via };
        Hop { from: from.point(takeoff), to: to.point(to.clamp(land, INSET)), via, ..*hop }
    }
}
