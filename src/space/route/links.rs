//! The straight lines between the circles that a walker keeps round corners.

use std::cell::Cell;

use glam::DVec2;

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
    /// For going round anticlockwise, and clockwise. A point has only the first.
    pub all: [Vec<Link>; 2],
    /// The angles at which other walls come too near for a walker to get round.
    pinches: Vec<f64>,
    /// Holds all the walls that were looked at.
    pub bounds: Bounds,
    pub openings: Vec<Edge>,
    /// How many corners were seen.
    pub sightings: usize,
}

fn links(walls: &Walls, from: End, view: &View) -> Vec<Link> {
    let mut links = Vec::new();
    for site in &view.sites {
        let corner = &walls.site(*site).corner;
        for is_clockwise in [false, true] {
            let tangent = Tangent::new(from, End::Corner(corner, is_clockwise), walls.radius);
            links.extend(tangent.map(|tangent| Link {
                to: Bend { site: *site, is_clockwise },
                tangent,
                is_clear: Cell::new(None),
            }));
        }
    }
    links
}

impl Links {
    pub fn from_point(walls: &Walls, point: DVec2, view: &View) -> Links {
        let all = [links(walls, End::Point(point), view), Vec::new()];
        Links {
            radius: walls.radius,
            all,
            pinches: Vec::new(),
            bounds: view.bounds,
            openings: view.openings.clone(),
            sightings: view.sites.len(),
        }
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
        let all = [false, true].map(|is_clockwise| links(walls, End::Corner(corner, is_clockwise), view));
        Links {
            radius: walls.radius,
            all,
            pinches,
            bounds: view.bounds.grown(2.0 * walls.radius),
            openings: view.openings.clone(),
            sightings: view.sites.len(),
        }
    }

    /// Holds all that was in view, also where there were no walls.
    pub fn field(&self) -> Bounds {
        self.openings
            .iter()
            .fold(self.bounds, |all, opening| all.with(opening.bounds().grown(2.0 * self.radius)))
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
