//! The links of the visibility graph: tangents between the circles of a walker's radius around corners.

use std::cell::Cell;

use glam::DVec2;
use smallvec::SmallVec;

use super::cells::Sector;
use super::outline::{Corner, Edge};
use super::pathfinder::{Pathfinder, TOLERANCE, VertexId};
use super::view::View;
use crate::space::Bounds;

/// A corner, and the direction in which a route goes around that corner.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Bend {
    pub vertex: VertexId,
    pub is_clockwise: bool,
}

impl Bend {
    /// Converts an angle in the direction of travel to one that means the same for both directions.
    #[inline]
    pub fn absolute(self, angle: f64) -> f64 {
        if self.is_clockwise { angle } else { -angle }
    }
}

/// One end of a tangent: a point, or a corner and whether the route goes around it clockwise.
#[derive(Clone, Copy)]
pub enum End<'a> {
    Point(DVec2),
    Corner(&'a Corner, bool),
}

impl End<'_> {
    /// Returns the end's position, and the side of that position on which the tangent passes.
    #[inline]
    fn position_and_side(self) -> (DVec2, f64) {
        match self {
            End::Point(point) => (point, 0.0),
            End::Corner(corner, is_clockwise) => (corner.at, if is_clockwise { -1.0 } else { 1.0 }),
        }
    }

    #[inline]
    fn allows(self, normal: DVec2) -> bool {
        !matches!(self, End::Corner(corner, _) if !corner.faces(normal * self.position_and_side().1))
    }

    #[inline]
    fn angle(self, normal: DVec2) -> f64 {
        let End::Corner(corner, _) = self else { return 0.0 };
        -self.position_and_side().1 * corner.angle_to(normal * self.position_and_side().1)
    }
}

#[derive(Clone, Copy)]
pub struct Tangent {
    pub line: Edge,
    pub length: f64,
    /// How far around its corner each end lies, in radians that increase in the direction of travel.
    pub angles: [f64; 2],
}

impl Tangent {
    /// Returns `None` if the tangent would cut into the wall at either corner.
    #[inline]
    pub fn new(from: End, to: End, radius: f64) -> Option<Tangent> {
        let (start, first) = from.position_and_side();
        let (end, second) = to.position_and_side();
        let apart = end - start;
        let shift = radius * (first - second);
        let squared = apart.length_squared() - shift * shift;
        if apart == DVec2::ZERO || squared < -4.0 * TOLERANCE * shift.abs() {
            return None;
        }
        let length = squared.max(0.0).sqrt();
        let normal = (apart.perp() * length + apart * shift) * (1.0 / apart.length_squared());
        if !from.allows(normal) || !to.allows(normal) {
            return None;
        }
        let normal = normal.normalize();
        Some(Tangent {
            line: Edge { from: start + normal * first * radius, to: end + normal * second * radius },
            length,
            angles: [from.angle(normal), to.angle(normal)],
        })
    }
}

/// A tangent without its start, so that a link fills just one cache line.
pub struct Link {
    pub to: Bend,
    pub end: DVec2,
    pub length: f64,
    pub angles: [f64; 2],
    pub state: Cell<LinkState>,
}

/// What is known of the walls along a link.
#[derive(Clone, Copy, PartialEq)]
pub enum LinkState {
    Untested,
    Blocked,
    Clear,
    /// The link is clear, and so is the way around the corner at its end.
    ClearAround,
    /// As `ClearAround`, and no link leads on from there. That held after this many changes of the walls.
    DeadEnd(u32),
}

type LinkList = SmallVec<[Link; 4]>;

/// The links that leave a point or a corner, for one radius.
///
/// Most of a search's time goes on fetching these from memory, so the fields that it always reads come first.
#[repr(C)]
pub struct Links {
    pub radius: f64,
    anticlockwise_count: u32,
    is_partly_blocked: bool,
    has_openings: bool,
    /// The links for going around anticlockwise come first. A point has only those links.
    all: LinkList,
    pub from: DVec2,
    /// The angles at which other walls are too near the corner for a walker to pass.
    blocked_angles: Box<[f64]>,
    /// Contains all the walls that were visited to find the links.
    pub bounds: Bounds,
    openings: Box<[Edge]>,
    /// How many corners were visible.
    pub visible_count: usize,
}

/// The links that leave the corner last come first, so a search reads only those that it can turn onto.
fn add_links(walls: &Pathfinder, from: End, view: &View, links: &mut LinkList) {
    let first = links.len();
    for vertex in &view.vertices {
        let corner = &walls.vertex(*vertex).corner;
        for is_clockwise in [false, true] {
            if let Some(tangent) = Tangent::new(from, End::Corner(corner, is_clockwise), walls.radius) {
                links.push(Link {
                    to: Bend { vertex: *vertex, is_clockwise },
                    end: tangent.line.to,
                    length: tangent.length,
                    angles: tangent.angles,
                    state: Cell::new(LinkState::Untested),
                });
            }
        }
    }
    links[first..].sort_by(|a, b| b.angles[0].total_cmp(&a.angles[0]));
}

impl Links {
    /// `ends` has the end for going around anticlockwise, and the end for going around clockwise.
    fn new(walls: &Pathfinder, from: DVec2, ends: [Option<End>; 2], view: &View) -> Links {
        let mut all = LinkList::new();
        if let Some(end) = ends[0] {
            add_links(walls, end, view, &mut all);
        }
        let anticlockwise_count = all.len() as u32;
        if let Some(end) = ends[1] {
            add_links(walls, end, view, &mut all);
        }
        all.shrink_to_fit();
        Links {
            radius: walls.radius,
            from,
            all,
            anticlockwise_count,
            is_partly_blocked: false,
            has_openings: !view.openings.is_empty(),
            blocked_angles: Box::default(),
            bounds: view.bounds.grown(2.0 * walls.radius),
            openings: view.openings[..].into(),
            visible_count: view.vertices.len(),
        }
    }

    pub fn from_point(walls: &Pathfinder, point: DVec2, view: &View) -> Links {
        Links::new(walls, point, [Some(End::Point(point)), None], view)
    }

    pub fn from_corner(walls: &Pathfinder, corner: &Corner, sector: Option<Sector>, view: &View) -> Links {
        let mut blocked_angles = Vec::new();
        let width = 2.0 * (walls.radius - TOLERANCE);
        walls.each_edge(&Bounds::around([corner.at]).grown(width), |edge| {
            let nearest = edge.nearest(corner.at);
            let distance = nearest.distance(corner.at);
            // An edge that touches the corner blocks the direction along that edge.
            let points = if distance < 1e-9 { [edge.from, edge.to] } else { [nearest; 2] };
            let directions = points.into_iter().filter_map(|position| (position - corner.at).try_normalize());
            blocked_angles.extend(
                directions.filter(|it| distance < width && corner.faces(*it)).map(|it| corner.angle_to(it)),
            );
        });
        let ends = [false, true].map(|is_clockwise| {
            sector
                .is_none_or(|it| it.is_clockwise == is_clockwise)
                .then_some(End::Corner(corner, is_clockwise))
        });
        Links {
            is_partly_blocked: !blocked_angles.is_empty(),
            blocked_angles: blocked_angles.into(),
            ..Links::new(walls, corner.at, ends, view)
        }
    }

    #[inline]
    pub fn for_direction(&self, is_clockwise: bool) -> &[Link] {
        let (first, second) = self.all.split_at(self.anticlockwise_count as usize);
        if is_clockwise { second } else { first }
    }

    /// Returns a box around everything that was in view, including the space without walls.
    pub fn view_bounds(&self) -> Bounds {
        self.openings
            .iter()
            .fold(self.bounds, |all, opening| all.union(opening.bounds().grown(2.0 * self.radius)))
    }

    /// Returns a box around all the walls that could block an angle at this corner.
    pub fn blocking_bounds(&self) -> Bounds {
        Bounds::around([self.from]).grown(2.0 * self.radius)
    }

    pub fn reset_clearance_tests(&self) {
        for link in &self.all {
            link.state.set(LinkState::Untested);
        }
    }

    /// Returns whether no route that reaches the corner at this angle can go on to another corner.
    #[inline]
    pub fn is_dead_end(&self, is_clockwise: bool, angle: f64) -> bool {
        !self.has_openings && self.onward(is_clockwise, angle).next().is_none()
    }

    /// Returns the links that leave the corner at this angle or later.
    #[inline]
    pub fn onward(&self, is_clockwise: bool, angle: f64) -> impl Iterator<Item = &Link> {
        self.for_direction(is_clockwise).iter().take_while(move |link| link.angles[0] >= angle - 1e-9)
    }

    #[inline]
    pub fn openings(&self) -> &[Edge] {
        if self.has_openings { &self.openings } else { &[] }
    }

    #[inline]
    pub fn is_partly_blocked(&self) -> bool {
        self.is_partly_blocked
    }

    /// Returns whether a walker can go around the corner from one unblocked angle to another.
    #[inline]
    pub fn can_turn_between(&self, is_clockwise: bool, one: f64, other: f64) -> bool {
        let sign = if is_clockwise { 1.0 } else { -1.0 };
        self.blocked_angles.iter().all(|blocked| (sign * blocked < one) == (sign * blocked < other))
    }
}
