//! Walls as the edges that bound them, and the corners that routes bend around.

use glam::DVec2;
use rustc_hash::FxHashSet;

use crate::motion::Transform;
use crate::space::convex::nearest_on_segment;
use crate::space::{Bounds, Convex};

/// On screen, the wall is to the right of the edge.
#[derive(Clone, Copy, PartialEq)]
pub struct Edge {
    pub from: DVec2,
    pub to: DVec2,
}

impl Edge {
    #[inline]
    pub fn bounds(&self) -> Bounds {
        Bounds::between(self.from, self.to)
    }

    #[inline]
    pub fn nearest(&self, point: DVec2) -> DVec2 {
        nearest_on_segment(self.from, self.to, point)
    }

    fn direction(&self) -> DVec2 {
        (self.to - self.from).normalize()
    }

    /// Returns whether the edge cuts into a box, or comes nearer to it than `distance`.
    pub fn comes_within_box(&self, bounds: &Bounds, distance: f64) -> bool {
        let along = self.to - self.from;
        let clearance =
            along.perp_dot(bounds.centre() - self.from).abs() - along.perp().abs().dot(bounds.size()) / 2.0;
        if clearance > 0.0 && clearance * clearance >= distance * distance * along.length_squared() {
            return false;
        }
        let is_near = |one: DVec2, other: DVec2| one.distance_squared(other) < distance * distance;
        (clearance < 0.0 && self.bounds().intersects(bounds))
            || [self.from, self.to].into_iter().any(|end| is_near(end, bounds.nearest(end)))
            || bounds.corners().into_iter().any(|corner| is_near(corner, self.nearest(corner)))
    }

    /// Returns whether the two edges cross, or come nearer than `distance`.
    #[inline]
    pub fn comes_within(&self, other: &Edge, distance: f64) -> bool {
        let straddles = |one: &Edge, other: &Edge| {
            let side = |point: DVec2| (one.to - one.from).perp_dot(point - one.from);
            let (first, second) = (side(other.from), side(other.to));
            first * second < 0.0 && one.bounds().intersects(&other.bounds())
        };
        let is_near =
            |one: &Edge, point: DVec2| one.nearest(point).distance_squared(point) < distance * distance;
        (straddles(self, other) && straddles(other, self))
            || [(self, other.from), (self, other.to), (other, self.from), (other, self.to)]
                .into_iter()
                .any(|(one, point)| is_near(one, point))
    }
}

/// A convex corner of a wall. Where walls overlap, a corner may be inside another wall, and no route reaches
/// it.
#[derive(Clone, Copy)]
pub struct Corner {
    pub at: DVec2,
    /// Unit vectors along the corner's two edges.
    pub sides: [DVec2; 2],
}

impl Corner {
    /// Returns whether the corner is the nearest part of its wall to the points that lie in `direction` from
    /// it.
    #[inline]
    pub fn faces(&self, direction: DVec2) -> bool {
        self.sides.iter().all(|side| side.dot(direction) <= 1e-9)
    }

    /// Returns the angle in radians from the corner's outward bisector to `direction`.
    #[inline]
    pub fn angle_to(&self, direction: DVec2) -> f64 {
        let outward = -self.sides[0] - self.sides[1];
        libm::atan2(outward.perp_dot(direction), outward.dot(direction))
    }
}

#[derive(Default)]
pub struct WallOutline {
    pub edges: Vec<Edge>,
    pub corners: Vec<Corner>,
}

fn order(a: DVec2, b: DVec2) -> std::cmp::Ordering {
    (a.x + 0.0).total_cmp(&(b.x + 0.0)).then((a.y + 0.0).total_cmp(&(b.y + 0.0)))
}

impl WallOutline {
    /// Returns the outline of the pieces, without the seams between them.
    pub fn from_pieces(pieces: &[Convex]) -> WallOutline {
        let mut thick = Vec::new();
        let mut edges = Vec::new();
        for piece in pieces {
            let own = piece.edges().filter(|(from, to)| from != to).map(|(from, to)| Edge { from, to });
            if piece.corners().len() > 2 { &mut thick } else { &mut edges }.extend(own);
        }
        let key = |from: DVec2, to: DVec2| [from.x, from.y, to.x, to.y].map(|it| (it + 0.0).to_bits());
        let mut all: FxHashSet<_> = thick.iter().map(|edge| key(edge.from, edge.to)).collect();
        thick.retain(|edge| !all.contains(&key(edge.to, edge.from)));
        edges.extend(thick.into_iter().filter(|edge| all.remove(&key(edge.from, edge.to))));
        WallOutline::from_edges(edges)
    }

    /// Merges consecutive edges that are collinear, and finds the corners.
    pub fn from_edges(mut edges: Vec<Edge>) -> WallOutline {
        edges.sort_unstable_by(|a, b| order(a.from, b.from).then_with(|| order(a.to, b.to)));
        let mut corners = Vec::new();
        let mut successor = vec![None; edges.len()];
        let mut is_joined = vec![false; edges.len()];
        for (index, edge) in edges.iter().enumerate() {
            let first = edges.partition_point(|next| order(next.from, edge.to).is_lt());
            for next in (first..edges.len()).take_while(|next| edges[*next].from == edge.to) {
                let incoming = edge.direction();
                let outgoing = edges[next].direction();
                let cross = incoming.perp_dot(outgoing);
                if cross == 0.0 && incoming.dot(outgoing) > 0.0 {
                    is_joined[next] |= successor[index].is_none();
                    successor[index] = successor[index].or(Some(next));
                } else if cross >= 0.0 {
                    corners.push(Corner { at: edge.to, sides: [-incoming, outgoing] });
                }
            }
        }
        let joined = (0..edges.len()).filter(|index| !is_joined[*index]).map(|index| {
            let last = std::iter::successors(Some(index), |it| successor[*it]).last().unwrap_or(index);
            Edge { from: edges[index].from, to: edges[last].to }
        });
        WallOutline { edges: joined.collect(), corners }
    }

    /// Keeps the edges and corners that intersect a box. A corner on the border of two adjacent boxes belongs
    /// to only one of them.
    pub fn clipped_to(mut self, area: &Bounds) -> WallOutline {
        self.edges.retain(|edge| edge.bounds().intersects(area));
        self.corners.retain(|corner| corner.at.cmpge(area.min).all() && corner.at.cmplt(area.max).all());
        self
    }

    pub fn transformed(mut self, transform: &Transform) -> WallOutline {
        for edge in &mut self.edges {
            *edge =
                Edge { from: transform.transform_point(edge.from), to: transform.transform_point(edge.to) };
        }
        for Corner { at, sides } in &mut self.corners {
            *at = transform.transform_point(*at);
            *sides = sides.map(|side| transform.transform_vector(side).normalize_or_zero());
        }
        self
    }

    /// Splits a large outline into one outline for each edge and each corner. A small outline stays whole.
    pub fn split(self) -> Vec<WallOutline> {
        if self.edges.len() <= 8 {
            return if self.edges.is_empty() { Vec::new() } else { vec![self] };
        }
        let edges = self.edges.into_iter().map(|edge| WallOutline { edges: vec![edge], corners: Vec::new() });
        edges
            .chain(
                self.corners
                    .into_iter()
                    .map(|corner| WallOutline { edges: Vec::new(), corners: vec![corner] }),
            )
            .collect()
    }

    pub fn bounds(&self) -> Bounds {
        let ends = self.edges.iter().flat_map(|edge| [edge.from, edge.to]);
        Bounds::around(ends.chain(self.corners.iter().map(|corner| corner.at)))
    }
}
