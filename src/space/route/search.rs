//! A* from bend to bend. A link is tried against the walls only once the search wants it.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::f64::consts::PI;
use std::rc::Rc;

use glam::DVec2;
use rustc_hash::FxHashMap;

use super::links::{Bend, End, Link, Links, Tangent};
use super::outline::Edge;
use super::view::{Part, View};
use super::walls::Walls;
use crate::motion::heading;
use crate::space::Bounds;

/// Once a search has seen so many corners from others, it makes haste: what is left of the way counts for more, so a way
/// is found sooner, and may be that much longer. Haste grows each time that it has seen the second number more.
const PATIENCE: (usize, usize) = (600_000, 100_000);
const HASTE: [f64; 5] = [1.0, 1.05, 1.1, 1.25, 1.5];

/// What the search can do next from an arrival.
#[derive(Clone, Copy, PartialEq)]
enum Step {
    Finish,
    LookFar,
    Link(Part, usize),
}

/// A step from an arrival, with a guess at the whole length. It is one number, and the least guess is the greatest.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Offer(Reverse<u128>);

impl Offer {
    #[inline]
    fn new(guess: f64, arrival: u32, step: Step) -> Offer {
        let step = match step {
            Step::Finish => 0,
            Step::LookFar => 1,
            Step::Link(part, place) => 2 + 2 * place + part as usize,
        };
        Offer(Reverse(u128::from(guess.to_bits()) << 64 | u128::from(arrival) << 32 | step as u128))
    }

    #[inline]
    fn arrival(&self) -> u32 {
        (self.0.0 >> 32) as u32
    }

    #[inline]
    fn step(&self) -> Step {
        match self.0.0 as u32 as usize {
            0 => Step::Finish,
            1 => Step::LookFar,
            step => Step::Link([Part::Near, Part::Far][step % 2], step / 2 - 1),
        }
    }
}

/// How the search has come to a bend. The first is the start, which has none.
struct Arrival {
    bend: Option<Bend>,
    links: Rc<Links>,
    far_links: Option<Rc<Links>>,
    /// That of its links, kept at hand.
    is_pinched: bool,
    turn: f64,
    length: f64,
    /// The arrival before, and the turn at which it was left.
    before: (u32, f64),
    /// An earlier arrival at the same bend.
    rival: Option<u32>,
}

impl Arrival {
    #[inline]
    fn is_clockwise(&self) -> bool {
        self.bend.is_some_and(|bend| bend.is_clockwise)
    }

    #[inline]
    fn links(&self, part: Part) -> &[Link] {
        let links = if part == Part::Near { Some(&self.links) } else { self.far_links.as_ref() };
        links.map_or(&[], |links| links.going(self.is_clockwise()))
    }
}

pub enum Outcome {
    Found(Vec<DVec2>),
    /// It has been wherever it can go.
    Sealed,
}

pub struct Search<'a> {
    walls: &'a Walls<'a>,
    start: DVec2,
    target: DVec2,
    arrivals: Vec<Arrival>,
    latest: FxHashMap<Bend, u32>,
    open: BinaryHeap<Offer>,
    sightings: usize,
    /// A place in `HASTE`.
    haste: usize,
    /// Holds all the walls round where it has been.
    pub bounds: Bounds,
}

impl<'a> Search<'a> {
    /// `view` is that from the start.
    pub fn new(walls: &'a Walls<'a>, start: DVec2, view: &View, target: DVec2) -> Search<'a> {
        let (latest, open, links) = (
            FxHashMap::with_capacity_and_hasher(200, Default::default()),
            BinaryHeap::new(),
            Links::from_point(walls, start, view),
        );
        let mut search = Search {
            walls,
            start,
            target,
            arrivals: Vec::new(),
            latest,
            open,
            sightings: 0,
            haste: 0,
            bounds: view.bounds,
        };
        search.arrivals.push(Arrival {
            bend: None,
            links: Rc::new(links),
            is_pinched: false,
            far_links: None,
            turn: 0.0,
            length: 0.0,
            before: (0, 0.0),
            rival: None,
        });
        search.offer(0, Part::Near);
        search
    }

    /// The length of the way to the end of a line that leaves an arrival, if the walker can go round to it.
    #[inline]
    fn length_by(&self, arrival: &Arrival, tangent: &Tangent) -> Option<f64> {
        let (round, is_clockwise) = (tangent.turns[0] - arrival.turn, arrival.is_clockwise());
        (round >= -1e-9 && arrival.links.joins(is_clockwise, arrival.turn, tangent.turns[0]))
            .then(|| arrival.length + round.max(0.0) * self.walls.radius + tangent.length)
    }

    #[inline]
    fn arrivals_at(&self, bend: Bend) -> impl Iterator<Item = (u32, &Arrival)> {
        let numbers =
            std::iter::successors(self.latest.get(&bend).copied(), |it| self.arrivals[*it as usize].rival);
        numbers.map(|number| (number, &self.arrivals[number as usize]))
    }

    /// Whether that place on a bend has been reached by a way that is no longer.
    #[inline]
    fn is_beaten(&self, bend: Bend, turn: f64, length: f64) -> bool {
        // In haste, a bend is not worth coming back to.
        let allowance = if self.haste > 0 { f64::MAX } else { 1e-9 };
        self.arrivals_at(bend).any(|(_, other)| {
            other.length + (other.turn - turn).abs() * self.walls.radius
                <= length + if other.turn <= turn + 1e-9 { allowance } else { 1e-9 }
                && (!other.is_pinched || other.links.joins(bend.is_clockwise, other.turn, turn))
        })
    }

    /// The guess for a step that is a link.
    #[inline]
    fn guess(&self, length: f64, link: &Link) -> f64 {
        length + link.tangent.line.to.distance(self.target) * HASTE[self.haste]
    }

    /// The least guess that a link through an opening of a corner's near view could have.
    fn guess_through(&self, arrival: &Arrival, opening: &Edge) -> f64 {
        let (corner, along, target) = (arrival.links.from, opening.to - opening.from, self.target);
        // The shortest way by the opening's line divides the way along it as the two are far from that line.
        let [own, theirs] = [corner, target].map(|point| along.perp_dot(point - opening.from).abs());
        let by = opening.nearest(corner.lerp(target, own / (own + theirs)));
        let extra = match self.haste {
            0 => 0.0,
            haste => (HASTE[haste] - 1.0) * opening.nearest(target).distance(target),
        };
        (arrival.length + corner.distance(by) + by.distance(target) + extra - 4.0 * self.walls.radius)
            .max(0.0)
    }

    fn offer(&mut self, number: u32, part: Part) {
        let arrival = &self.arrivals[number as usize];
        for (place, link) in arrival.links(part).iter().enumerate() {
            if let Some(length) = self.length_by(arrival, &link.tangent)
                && link.is_clear.get() != Some(false)
                && !self.is_beaten(link.to, link.tangent.turns[1], length)
            {
                self.open.push(Offer::new(self.guess(length, link), number, Step::Link(part, place)));
            }
        }
        if arrival.far_links.is_none() && arrival.bend.is_some() {
            let guesses = arrival.links.openings.iter().map(|opening| self.guess_through(arrival, opening));
            self.open.extend(guesses.reduce(f64::min).map(|guess| Offer::new(guess, number, Step::LookFar)));
        }
    }

    /// The clear line from an arrival to a point, with the length of the whole way.
    fn last_line(&self, number: u32, point: DVec2) -> Option<(f64, Tangent)> {
        let arrival = &self.arrivals[number as usize];
        let from = End::Corner(&self.walls.site(arrival.bend?.site).corner, arrival.bend?.is_clockwise);
        let tangent = Tangent::new(from, End::Point(point), self.walls.radius)?;
        self.length_by(arrival, &tangent)
            .filter(|_| self.walls.is_clear(&tangent.line))
            .map(|length| (length, tangent))
    }

    /// Goes on to one more bend. `view` is that from the target.
    pub fn step(&mut self, view: &View) -> Option<Outcome> {
        loop {
            let Some(offer) = self.open.pop() else { return Some(Outcome::Sealed) };
            let (number, arrival) = (offer.arrival(), &self.arrivals[offer.arrival() as usize]);
            let link = match offer.step() {
                Step::Link(part, place) => &arrival.links(part)[place],
                Step::LookFar => {
                    let links = self.look(arrival.bend?, Part::Far);
                    self.arrivals[number as usize].far_links = Some(links);
                    self.offer(number, Part::Far);
                    return None;
                }
                Step::Finish => {
                    let (_, tangent) = self.last_line(number, self.target)?;
                    return Some(Outcome::Found(self.way(number, tangent.turns[0], self.target)));
                }
            };
            let (bend, [left, turn], length) =
                (link.to, link.tangent.turns, self.length_by(arrival, &link.tangent)?);
            if self.is_beaten(bend, turn, length) {
                continue;
            }
            link.is_clear.update(|known| known.or_else(|| Some(self.walls.is_clear(&link.tangent.line))));
            if link.is_clear.get() == Some(true) {
                let (links, new) = (self.look(bend, Part::Near), self.arrivals.len() as u32);
                let (before, rival) = ((number, left), self.latest.insert(bend, new));
                self.arrivals.push(Arrival {
                    bend: Some(bend),
                    is_pinched: links.is_pinched(),
                    links,
                    far_links: None,
                    turn,
                    length,
                    before,
                    rival,
                });
                self.offer(new, Part::Near);
                let last =
                    view.sites.binary_search(&bend.site).ok().and_then(|_| self.last_line(new, self.target));
                self.open.extend(last.map(|(length, _)| Offer::new(length, new, Step::Finish)));
                self.hurry_if_slow();
                return None;
            }
        }
    }

    #[inline]
    fn look(&mut self, bend: Bend, part: Part) -> Rc<Links> {
        let links = self.walls.links(bend.site, part);
        (self.bounds, self.sightings) = (self.bounds.with(links.bounds), self.sightings + links.sightings);
        links
    }

    fn hurry_if_slow(&mut self) {
        if self.haste + 1 < HASTE.len() && self.sightings > PATIENCE.0 + self.haste * PATIENCE.1 {
            self.haste += 1;
            self.open.retain(|offer| offer.step() == Step::Finish);
            for number in 0..self.arrivals.len() as u32 {
                [Part::Near, Part::Far].into_iter().for_each(|part| self.offer(number, part));
            }
        }
    }

    /// Once it is sealed: the shortest way to any point, whose view this is.
    pub fn way_to(&self, point: DVec2, view: &View) -> Option<Vec<DVec2>> {
        if !self.bounds.grown(1.0).holds(point) {
            return None;
        }
        if self.walls.is_clear(&Edge { from: self.start, to: point }) {
            return Some(vec![self.start, point]);
        }
        let bends = view
            .sites
            .iter()
            .flat_map(|site| [false, true].map(|is_clockwise| Bend { site: *site, is_clockwise }));
        let arrivals = bends.flat_map(|bend| self.arrivals_at(bend));
        let ways = arrivals.filter_map(|(number, _)| Some((number, self.last_line(number, point)?)));
        let (number, (_, tangent)) = ways.min_by(|a, b| a.1.0.total_cmp(&b.1.0))?;
        Some(self.way(number, tangent.turns[0], point))
    }

    /// The way that leaves an arrival at a turn. It goes round each bend by short lines that touch its circle.
    fn way(&self, mut number: u32, mut left: f64, end: DVec2) -> Vec<DVec2> {
        let (mut points, radius) = (vec![end], self.walls.radius);
        while let Arrival { bend: Some(bend), turn, before, .. } = self.arrivals[number as usize] {
            let (corner, sign) =
                (&self.walls.site(bend.site).corner, if bend.is_clockwise { 1.0 } else { -1.0 });
            let parts =
                ((left - turn) / if radius < 0.01 { PI / 2.0 } else { PI / 12.0 } - 1e-6).ceil().max(1.0);
            let (each, outward) =
                ((left - turn) / parts, -(corner.sides[0] + corner.sides[1]).normalize_or_zero());
            let reach = outward * radius / libm::cos(each / 2.0);
            let angles = (0..parts as u32).map(|part| sign * (left - (f64::from(part) + 0.5) * each));
            points.extend(angles.map(|angle| corner.at + heading(angle).rotate(reach)));
            (number, left) = before;
        }
        points.push(self.start);
        points.reverse();
        points
    }
}
