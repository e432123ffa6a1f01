//! A way across a terrain, by running, jumping and dropping from surface to surface.
//!
//! The search is A*. A hop is only tried against the walls once the search wants it, and is then known for good.

use std::cell::OnceCell;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::DVec2;

use super::Bounds;
use super::flight::{Flight, Gait, Hop};
use super::terrain::{Slab, Surface, Terrain};

/// Pixels from a surface's end at which it takes off or lands if it must, and past an end at which it is in the air.
const INSET: f64 = 0.4;
const OUTSET: f64 = 0.25;
/// Seconds that a hop counts for beyond its time, so that it runs where it can.
const RELUCTANCE: f64 = 0.15;
/// The estimate of what is left counts for this much, and so does time in the air. Ways are then found much sooner.
const EAGERNESS: f64 = 1.5;

/// Running to an x, and then perhaps a flight.
#[derive(Clone, Debug)]
pub struct Leg {
    pub to: DVec2,
    pub flight: Option<Flight>,
}

pub struct Goal {
    pub point: DVec2,
    /// Where on which surface the point counts as reached.
    pub stand: Option<(usize, f64)>,
    /// Any place this near to it will do too.
    pub within: f64,
}

struct Link {
    to: usize,
    /// Its two ends are the same x if it is a step from one surface onto the next.
    hop: Hop,
    is_step: bool,
    /// What the search counts it as.
    seconds: f64,
    flight: OnceCell<Option<Box<Flight>>>,
}

pub struct Planner {
    pub terrain: Terrain,
    gait: Gait,
    /// Pixels from an edge at which it looks to stand firmly.
    comfort: f64,
    /// By the surface that they leave.
    links: Vec<OnceCell<Vec<Link>>>,
}

/// How the search has come to a surface: from which, by which of its links, at which x and after how long.
#[derive(Clone, Copy)]
struct Arrival {
    by: Option<(usize, usize)>,
    x: f64,
    seconds: f64,
}

impl Goal {
    /// Where on a surface it is reached, if anywhere.
    fn on(&self, index: usize, surface: &Surface) -> Option<f64> {
        let nearest = surface.clamp(self.point.x, 0.01);
        let stand = self.stand.filter(|(own, _)| *own == index).map(|(_, x)| x);
        stand.or((surface.point(nearest).distance(self.point) < self.within).then_some(nearest))
    }
}

impl Planner {
    pub fn new(terrain: Terrain, gait: Gait, comfort: f64) -> Planner {
        let links = terrain.surfaces.iter().map(|_| OnceCell::new()).collect();
        Planner { terrain, gait, comfort, links }
    }

    /// The steps from one surface onto another that goes on where it ends, or begins on it.
    fn steps(&self, from: &Surface, to: &Surface) -> impl Iterator<Item = f64> {
        let ends = [(from.left, -1.0), (from.right, 1.0), (to.left, 1.0), (to.right, -1.0)];
        ends.into_iter().enumerate().filter_map(move |(place, (x, side))| {
            let (ahead, drop) = (x + side * 2e-3, to.line.at(x) - from.line.at(x));
            let is_on_both =
                (from.left - 1e-3..=from.right + 1e-3).contains(&x) && (to.left..=to.right).contains(&ahead);
            let rises = to.line.at(ahead) < from.line.at(ahead) && drop.abs() < 1e-3;
            (is_on_both && if place < 2 { drop.abs() <= self.gait.step + 1e-3 } else { rises }).then_some(x)
        })
    }

    /// The hops that are worth trying between two surfaces.
    fn hops(from: &Surface, to: &Surface, mut add: impl FnMut(Hop)) {
        let hop = |leave: f64, via: f64, land: f64, edge| Hop {
            from: from.point(from.clamp(leave, INSET)),
            to: to.point(to.clamp(land, INSET)),
            via,
            edge,
        };
        for (side, own_end, near_end, far_end) in
            [(1.0, from.right, to.left, to.right), (-1.0, from.left, to.right, to.left)]
        {
            let (past, before) = (own_end + side * OUTSET, near_end - side * INSET);
            let edge = Some(from.point(own_end).with_x(past));
            let is_lower = to.line.at(to.clamp(own_end, 0.0)) > from.line.at(own_end);
            if (near_end - own_end) * side >= 0.0 {
                // Across a gap, or up or down a cliff.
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
                // Off its own end, and perhaps back in beneath it.
                add(hop(own_end, past, past + side * INSET, edge));
            }
            if is_ahead && to.line.at(near_end) < from.line.at(from.clamp(near_end, 0.0)) {
                // Up round the other's end.
                add(hop(before, before, near_end, None));
            }
        }
        let (left, right) = (from.left.max(to.left), from.right.min(to.right));
        for x in [(left + right) / 2.0, left + INSET, right - INSET]
            .into_iter()
            .filter(|_| right - left > 2.0 * INSET)
        {
            // Straight up through a platform.
            if to.line.at(x) < from.line.at(x) && to.is_one_way {
                add(hop(x, x, x, None));
            }
        }
    }

    fn links_from(&self, index: usize) -> &[Link] {
        self.links[index].get_or_init(|| {
            let (gait, from, mut links) = (&self.gait, &self.terrain.surfaces[index], Vec::new());
            let (own, top) = (from.bounds(), (gait.jump * gait.jump / (2.0 * gait.gravity)).max(gait.step));
            let far = gait.speed
                * gait.seconds_in_air(gait.jump, own.min.y - self.terrain.lowest).unwrap_or(0.0)
                + 1.0;
            let area = Bounds {
                min: own.min - DVec2::new(far, top + 1.0),
                max: DVec2::new(own.max.x + far, f64::MAX),
            };
            self.terrain.surface_columns.each(&area, |to| {
                let (other, flight) = (&self.terrain.surfaces[to], OnceCell::new);
                if to == index {
                    return;
                }
                links.extend(self.steps(from, other).map(|x| {
                    let hop = Hop { from: from.point(x), to: other.point(x), via: x, edge: None };
                    Link { to, hop, is_step: true, seconds: 0.0, flight: flight() }
                }));
                Planner::hops(from, other, |hop| {
                    let (rise, across) = (hop.from.y - hop.to.y, (hop.to.x - hop.from.x).abs() / gait.speed);
                    let longest =
                        gait.seconds_in_air(gait.jump, rise).unwrap_or(-1.0) + (INSET + OUTSET) / gait.speed;
                    let seconds =
                        EAGERNESS * across.max((2.0 * rise.abs() / gait.gravity).sqrt()) + RELUCTANCE;
                    links.extend((across <= longest).then(|| Link {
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

    fn flight_of<'a>(&self, link: &'a Link, slabs: &mut Vec<Slab>) -> Option<&'a Flight> {
        link.flight.get_or_init(|| link.hop.flight(&self.terrain, &self.gait, slabs).map(Box::new)).as_deref()
    }

    /// The legs from an x on a surface to a goal, if there is any way.
    pub fn plan(&self, (start, x): (usize, f64), goal: &Goal) -> Option<Vec<Leg>> {
        let (surfaces, gait) = (&self.terrain.surfaces, &self.gait);
        let estimate = |at: DVec2| {
            let (across, up) =
                ((goal.point.x - at.x).abs() / gait.speed, (at.y - goal.point.y) / gait.jump.max(gait.speed));
            EAGERNESS * across.max(2.0 * up)
        };
        let (mut arrivals, mut slabs) = (vec![None::<Arrival>; surfaces.len()], Vec::new());
        let (mut open, mut next) = (BinaryHeap::new(), (start, Arrival { by: None, x, seconds: 0.0 }));
        loop {
            let (index, arrival) = next;
            arrivals[index] = Some(arrival);
            if let Some(end) = goal.on(index, &surfaces[index]) {
                return Some(self.legs(&arrivals, index, end, &mut slabs));
            }
            let cost = |link: &Link, from: &Arrival| {
                from.seconds + (link.hop.from.x - from.x).abs() / gait.speed + link.seconds
            };
            for (place, link) in self.links_from(index).iter().enumerate() {
                if arrivals[link.to].is_none() && !matches!(link.flight.get(), Some(None)) {
                    // The bits of a number that is not negative sort as it does.
                    let guess = (cost(link, &arrival) + estimate(link.hop.to)).to_bits();
                    open.push(Reverse((guess, index as u32, place as u32)));
                }
            }
            next = loop {
                let Reverse((_, from, place)) = open.pop()?;
                let (from, place) = (from as usize, place as usize);
                let link = &self.links_from(from)[place];
                if arrivals[link.to].is_none() && (link.is_step || self.flight_of(link, &mut slabs).is_some())
                {
                    let seconds = cost(link, &arrivals[from]?);
                    break (link.to, Arrival { by: Some((from, place)), x: link.hop.to.x, seconds });
                }
            };
        }
    }

    fn legs(&self, arrivals: &[Option<Arrival>], last: usize, end: f64, slabs: &mut Vec<Slab>) -> Vec<Leg> {
        let surfaces = &self.terrain.surfaces;
        let (mut legs, mut at) = (vec![Leg { to: surfaces[last].point(end), flight: None }], last);
        while let Some((from, place)) = arrivals[at].and_then(|arrival| arrival.by) {
            let (link, came) =
                (&self.links_from(from)[place], arrivals[from].map_or(end, |arrival| arrival.x));
            let flight = (!link.is_step).then(|| {
                let nicer = self.eased(&link.hop, (&surfaces[from], &surfaces[at]), came).flight(
                    &self.terrain,
                    &self.gait,
                    slabs,
                );
                nicer.or_else(|| self.flight_of(link, slabs).cloned())
            });
            let flight = flight.flatten();
            legs.push(Leg { to: flight.as_ref().map_or(link.hop.from, |flight| flight.from), flight });
            at = from;
        }
        legs.reverse();
        legs
    }

    /// The same hop with more room at the edges. One that is straight up is made from as near as it can be to `came`.
    fn eased(&self, hop: &Hop, (from, to): (&Surface, &Surface), came: f64) -> Hop {
        let (leave, land) = if hop.from.x == hop.to.x && hop.edge.is_none() {
            let x = from.clamp(to.clamp(came, self.comfort), INSET);
            (x, x)
        } else {
            let back = (hop.to.x - hop.from.x).signum() * self.comfort;
            (from.clamp(hop.from.x - back, INSET), to.clamp(hop.to.x, self.comfort))
        };
        let via = if leave == land { land } else { hop.via };
        Hop { from: from.point(leave), to: to.point(to.clamp(land, INSET)), via, edge: hop.edge }
    }
}
