//! The corners that can be seen from a point. A walker of any size that goes straight to a corner can see it.

use glam::DVec2;

use super::horizon::Horizon;
use super::outline::{Corner, Edge};
use super::walls::{SiteId, Walls};
use crate::space::Bounds;

/// Openings that come to less than this, of a quarter's width of two, are looked through to so many times the range.
const SLITS: (f64, f64) = (0.6, 4.0);

/// A corner's view is taken in two parts, since a search seldom needs the far one, and that can be long.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Part {
    Near,
    Far,
}

pub struct View {
    /// In order.
    pub sites: Box<[SiteId]>,
    /// Those that were looked at, in order, and a box that holds them.
    pub patches: Box<[u32]>,
    pub bounds: Bounds,
    /// Where sight leaves the square that was looked in. A square with no end counts as a vast one.
    pub openings: Vec<Edge>,
}

/// A look in the quarter of all directions that lies round one axis.
struct Quarter<'a> {
    walls: &'a Walls<'a>,
    eye: DVec2,
    ahead: DVec2,
    horizon: Horizon,
    /// How far ahead it has looked.
    reach: f64,
    /// The patches that it has seen any of.
    met: Vec<usize>,
    bounds: Bounds,
}

impl Quarter<'_> {
    #[inline]
    fn turned(&self, offset: DVec2) -> DVec2 {
        DVec2::new(offset.dot(self.ahead), self.ahead.perp_dot(offset))
    }

    fn face(&mut self, ahead: DVec2, sides: Option<[DVec2; 2]>) {
        (self.ahead, self.reach) = (ahead, f64::NEG_INFINITY);
        self.met.clear();
        self.horizon.clear();
        if let Some([one, other]) = sides {
            self.horizon.add(self.turned(other) * 1e-3, self.turned(one) * 1e-3);
        }
    }

    fn look_to(&mut self, reach: f64) {
        let (walls, eye, before) = (self.walls, self.eye, std::mem::replace(&mut self.reach, reach));
        for (first, tree) in walls.trees() {
            tree.spread(eye, |bounds, item| {
                let own = Bounds::between(self.turned(bounds.min - eye), self.turned(bounds.max - eye));
                let is_new =
                    own.min.x <= reach && if item.is_some() { own.min.x } else { own.max.x } > before;
                let is_seen = is_new && (own.holds(DVec2::ZERO) || self.horizon.shows_any_of(own));
                if let Some(place) = item.filter(|_| is_seen) {
                    for Edge { from, to } in &walls.patch(first + place).edges {
                        self.horizon.add(self.turned(*to - eye), self.turned(*from - eye));
                    }
                    self.bounds = self.bounds.with(*bounds);
                    self.met.push(first + place);
                }
                is_seen
            });
        }
    }

    /// Looks as far as a range, and further if sight gets beyond that only through slits.
    fn look_near(&mut self, range: f64) {
        self.look_to(range);
        let width: f64 = self.horizon.open_beyond(range).map(|(from, to)| to - from).sum();
        if width > 0.0 && width < SLITS.0 {
            self.look_to(range * SLITS.1);
        }
    }

    fn add_sites(&self, beyond: f64, sites: &mut Vec<SiteId>) {
        for patch in &self.met {
            for (place, site) in (0..).zip(&self.walls.patch(*patch).sites) {
                let own = self.turned(site.corner.at - self.eye);
                if own.x > beyond && own.x <= self.reach && self.horizon.shows(own) {
                    sites.push(SiteId { patch: *patch as u32, place });
                }
            }
        }
    }

    /// Those that are close together count as one.
    fn add_openings(&self, openings: &mut Vec<Edge>) {
        let place = |t: f64| self.eye + (self.ahead + self.ahead.perp() * t) * self.reach.min(1e18);
        let mut last = f64::NEG_INFINITY;
        for (from, to) in self.horizon.open_beyond(self.reach) {
            match openings.last_mut().filter(|_| from - last < 0.1) {
                Some(opening) => opening.to = place(to),
                None => openings.push(Edge { from: place(from), to: place(to) }),
            }
            last = to;
        }
    }
}

impl View {
    pub fn from_point(walls: &Walls, eye: DVec2) -> View {
        View::new(walls, eye, None, Part::Near, f64::INFINITY)
    }

    /// The near part reaches at least `range` from it.
    pub fn from_corner(walls: &Walls, corner: &Corner, part: Part, range: f64) -> View {
        View::new(walls, corner.at, Some(corner.sides), part, range)
    }

    fn new(walls: &Walls, eye: DVec2, sides: Option<[DVec2; 2]>, part: Part, range: f64) -> View {
        let horizon = Horizon::new();
        let (met, bounds) = (Vec::with_capacity(64), Bounds::around([eye]));
        let mut quarter = Quarter { walls, eye, ahead: DVec2::X, horizon, reach: 0.0, met, bounds };
        let (mut sites, mut patches, mut openings) = (Vec::with_capacity(64), Vec::new(), Vec::new());
        for ahead in [DVec2::X, DVec2::Y, DVec2::NEG_X, DVec2::NEG_Y] {
            quarter.face(ahead, sides);
            quarter.look_near(range);
            let beyond = if part == Part::Near { 0.0 } else { quarter.reach };
            if part == Part::Far && quarter.horizon.open_beyond(beyond).next().is_some() {
                quarter.look_to(f64::INFINITY);
            }
            quarter.add_sites(beyond, &mut sites);
            quarter.add_openings(&mut openings);
            patches.extend(quarter.met.iter().map(|patch| *patch as u32));
        }
        sites.sort_unstable();
        sites.dedup();
        patches.sort_unstable();
        patches.dedup();
        View { sites: sites[..].into(), patches: patches.into(), bounds: quarter.bounds, openings }
    }
}
