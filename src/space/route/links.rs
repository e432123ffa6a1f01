//! The straight lines between the circles that a walker keeps round corners.

use std::cell::Cell;

use glam::DVec2;
use smallvec::SmallVec;

use super::outline::{Corner, Edge};
use super::view::View;
use super::walls::{SLACK, SiteId, Walls};
use crate::space::Bounds;

/// A corner, passed on one hand.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Bend {
    pub site: SiteId,
    pub is_clockwise: bool,
}

/// One end of a line: a point, or a corner and whether it is passed clockwise.
#[derive(Clone, Copy)]
pub enum End<'a> {
    Point(DVec2),
    Corner(&'a Corner, bool),
}

impl End<'_> {
    /// Its place, and which side of that a line passes on.
    #[inline]
    fn place(self) -> (DVec2, f64) {
        match self {
            End::Point(point) => (point, 0.0),
            End::Corner(corner, is_clockwise) => (corner.at, if is_clockwise { -1.0 } else { 1.0 }),
        }
    }

    #[inline]
    fn admits(self, across: DVec2) -> bool {
        !matches!(self, End::Corner(corner, _) if !corner.faces(across * self.place().1))
    }

    #[inline]
    fn turn(self, across: DVec2) -> f64 {
        let End::Corner(corner, _) = self else { return 0.0 };
        -self.place().1 * corner.angle_to(across * self.place().1)
    }
}

#[derive(Clone, Copy)]
pub struct Tangent {
    pub line: Edge,
    pub length: f64,
    /// How far round its corner each end is, in radians that grow along the way.
    pub turns: [f64; 2],
}

impl Tangent {
    /// There is none if it would cut into the wall of either corner.
    #[inline]
    pub fn new(from: End, to: End, radius: f64) -> Option<Tangent> {
        let ((start, first), (end, second)) = (from.place(), to.place());
        let (apart, shift) = (end - start, radius * (first - second));
        let squared = apart.length_squared() - shift * shift;
        if apart == DVec2::ZERO || squared < -4.0 * SLACK * shift.abs() {
            return None;
        }
        let length = squared.max(0.0).sqrt();
        let across = (apart.perp() * length + apart * shift) * (1.0 / apart.length_squared());
        if !from.admits(across) || !to.admits(across) {
            return None;
        }
        let across = across.normalize();
        Some(Tangent {
            line: Edge { from: start + across * first * radius, to: end + across * second * radius },
            length,
            turns: [from.turn(across), to.turn(across)],
        })
    }
}

pub struct Link {
    pub to: Bend,
    pub tangent: Tangent,
    /// Once it has been tried against the walls.
    pub is_clear: Cell<Option<bool>>,
}

/// The ways on from a place, for one radius.
pub struct Links {
    pub radius: f64,
    pub from: DVec2,
    /// First those for going round anticlockwise, which are all that a point has.
    all: Box<[Link]>,
    anticlockwise: usize,
    /// The angles at which other walls come too near for a walker to get round.
    pinches: Box<[f64]>,
    /// Holds all the walls that were looked at.
    pub bounds: Bounds,
    pub openings: SmallVec<[Edge; 1]>,
    /// How many corners were seen.
    pub sightings: usize,
}

fn add_links(walls: &Walls, from: End, view: &View, links: &mut Vec<Link>) {
    for site in &view.sites {
        let corner = &walls.site(*site).corner;
        for is_clockwise in [false, true] {
            if let Some(tangent) = Tangent::new(from, End::Corner(corner, is_clockwise), walls.radius) {
                links.push(Link {
                    to: Bend { site: *site, is_clockwise },
                    tangent,
                    is_clear: Cell::new(None),
                });
            }
        }
    }
}

impl Links {
    /// The second end is for going round clockwise.
    fn new(walls: &Walls, (end, second): (End, Option<End>), view: &View) -> Links {
        let mut all = Vec::with_capacity(2 * view.sites.len());
        add_links(walls, end, view, &mut all);
        let anticlockwise = all.len();
        if let Some(end) = second {
            add_links(walls, end, view, &mut all);
        }
        Links {
            radius: walls.radius,
            from: end.place().0,
            all: all.into(),
            anticlockwise,
            pinches: Box::default(),
            bounds: view.bounds,
            openings: view.openings[..].into(),
            sightings: view.sites.len(),
        }
    }

    pub fn from_point(walls: &Walls, point: DVec2, view: &View) -> Links {
        Links::new(walls, (End::Point(point), None), view)
    }

    pub fn from_corner(walls: &Walls, corner: &Corner, view: &View) -> Links {
        let (mut pinches, width) = (Vec::new(), 2.0 * (walls.radius - SLACK));
        walls.each_edge(&Bounds::around([corner.at]).grown(width), |edge| {
            let nearest = edge.nearest(corner.at);
            let distance = nearest.distance(corner.at);
            // One that touches the corner is in the way all along its length.
            let places = if distance < 1e-9 { [edge.from, edge.to] } else { [nearest; 2] };
            let directions = places.into_iter().filter_map(|place| (place - corner.at).try_normalize());
            pinches.extend(
                directions.filter(|it| distance < width && corner.faces(*it)).map(|it| corner.angle_to(it)),
            );
        });
        let links = Links::new(walls, (End::Corner(corner, false), Some(End::Corner(corner, true))), view);
        Links { pinches: pinches.into(), bounds: view.bounds.grown(2.0 * walls.radius), ..links }
    }

    #[inline]
    pub fn going(&self, is_clockwise: bool) -> &[Link] {
        let (first, second) = self.all.split_at(self.anticlockwise);
        if is_clockwise { second } else { first }
    }

    /// Holds all that was in view, also where there were no walls.
    pub fn field(&self) -> Bounds {
        self.openings
            .iter()
            .fold(self.bounds, |all, opening| all.with(opening.bounds().grown(2.0 * self.radius)))
    }

    /// Holds the walls that could pinch it.
    pub fn surroundings(&self) -> Bounds {
        Bounds::around([self.from]).grown(2.0 * self.radius)
    }

    pub fn forget_tries(&self) {
        for link in &self.all {
            link.is_clear.set(None);
        }
    }

    pub fn is_pinched(&self) -> bool {
        !self.pinches.is_empty()
    }

    /// Whether a walker can go round between two turns, both of which are clear.
    #[inline]
    pub fn joins(&self, is_clockwise: bool, one: f64, other: f64) -> bool {
        let sign = if is_clockwise { 1.0 } else { -1.0 };
        self.pinches.iter().all(|pinch| (sign * pinch < one) == (sign * pinch < other))
    }
}
