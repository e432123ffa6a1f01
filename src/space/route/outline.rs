//! Walls as the edges that bound them, and the corners that routes bend round.

use glam::DVec2;
use rustc_hash::FxHashSet;

use crate::motion::Transform;
use crate::space::convex::nearest_on;
use crate::space::{Bounds, Convex};

/// The wall is to its right, on screen.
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
        nearest_on(self.from, self.to, point)
    }

    fn direction(&self) -> DVec2 {
        (self.to - self.from).normalize()
    }

    /// Whether the two cross, or come nearer than `distance`.
    #[inline]
    pub fn comes_within(&self, other: &Edge, distance: f64) -> bool {
        let straddles = |one: &Edge, other: &Edge| {
            let side = |point: DVec2| (one.to - one.from).perp_dot(point - one.from);
            let (first, second) = (side(other.from), side(other.to));
            first * second < 0.0 && one.bounds().meets(&other.bounds())
        };
        let is_near =
            |one: &Edge, point: DVec2| one.nearest(point).distance_squared(point) < distance * distance;
        (straddles(self, other) && straddles(other, self))
            || [(self, other.from), (self, other.to), (other, self.from), (other, self.to)]
                .into_iter()
                .any(|(one, point)| is_near(one, point))
    }
}

/// A tip of wall. Where walls overlap it may be buried, and then no route comes to it.
#[derive(Clone, Copy)]
pub struct Corner {
    pub at: DVec2,
    /// Unit vectors along its two edges.
    pub sides: [DVec2; 2],
}

impl Corner {
    /// Whether this corner is the part of its wall that is nearest to the places in a direction.
    #[inline]
    pub fn faces(&self, direction: DVec2) -> bool {
        self.sides.iter().all(|side| side.dot(direction) <= 1e-9)
    }

    /// Radians from straight out of it to a direction.
    #[inline]
    pub fn angle_to(&self, direction: DVec2) -> f64 {
        let outward = -self.sides[0] - self.sides[1];
        libm::atan2(outward.perp_dot(direction), outward.dot(direction))
    }
}

#[derive(Default)]
pub struct Outline {
    pub edges: Vec<Edge>,
    pub corners: Vec<Corner>,
}

fn order(a: DVec2, b: DVec2) -> std::cmp::Ordering {
    (a.x + 0.0).total_cmp(&(b.x + 0.0)).then((a.y + 0.0).total_cmp(&(b.y + 0.0)))
}

impl Outline {
    /// The seams between pieces are left out.
    pub fn around(pieces: &[Convex]) -> Outline {
        let (mut thick, mut edges) = (Vec::new(), Vec::new());
        for piece in pieces {
            let own = piece.edges().filter(|(from, to)| from != to).map(|(from, to)| Edge { from, to });
            if piece.corners().len() > 2 { &mut thick } else { &mut edges }.extend(own);
        }
        let key = |from: DVec2, to: DVec2| [from.x, from.y, to.x, to.y].map(|it| (it + 0.0).to_bits());
        let mut all: FxHashSet<_> = thick.iter().map(|edge| key(edge.from, edge.to)).collect();
        thick.retain(|edge| !all.contains(&key(edge.to, edge.from)));
        edges.extend(thick.into_iter().filter(|edge| all.remove(&key(edge.from, edge.to))));
        Outline::along(edges)
    }

    /// Edges that go on in one line are joined.
    pub fn along(mut edges: Vec<Edge>) -> Outline {
        edges.sort_unstable_by(|a, b| order(a.from, b.from).then_with(|| order(a.to, b.to)));
        let (mut corners, mut onward, mut is_joined) =
            (Vec::new(), vec![None; edges.len()], vec![false; edges.len()]);
        for (place, edge) in edges.iter().enumerate() {
            let first = edges.partition_point(|next| order(next.from, edge.to).is_lt());
            for next in (first..edges.len()).take_while(|next| edges[*next].from == edge.to) {
                let (comes, goes) = (edge.direction(), edges[next].direction());
                let turn = comes.perp_dot(goes);
                if turn == 0.0 && comes.dot(goes) > 0.0 {
                    (onward[place], is_joined[next]) =
                        (onward[place].or(Some(next)), is_joined[next] || onward[place].is_none());
                } else if turn >= 0.0 {
                    corners.push(Corner { at: edge.to, sides: [-comes, goes] });
                }
            }
        }
        let joined = (0..edges.len()).filter(|place| !is_joined[*place]).map(|place| {
            let last = std::iter::successors(Some(place), |it| onward[*it]).last().unwrap_or(place);
            Edge { from: edges[place].from, to: edges[last].to }
        });
        Outline { edges: joined.collect(), corners }
    }

    /// What meets a box. Of boxes that abut, only one gets a corner on their border.
    pub fn within(mut self, area: &Bounds) -> Outline {
        self.edges.retain(|edge| edge.bounds().meets(area));
        self.corners.retain(|corner| corner.at.cmpge(area.min).all() && corner.at.cmplt(area.max).all());
        self
    }

    pub fn placed(mut self, frame: &Transform) -> Outline {
        for edge in &mut self.edges {
            *edge = Edge { from: frame.transform_point(edge.from), to: frame.transform_point(edge.to) };
        }
        for Corner { at, sides } in &mut self.corners {
            (*at, *sides) = (
                frame.transform_point(*at),
                sides.map(|side| frame.transform_vector(side).normalize_or_zero()),
            );
        }
        self
    }

    /// Itself if it is small, or else each edge and each corner by itself.
    pub fn parts(self) -> Vec<Outline> {
        if self.edges.len() <= 8 {
            return if self.edges.is_empty() { Vec::new() } else { vec![self] };
        }
        let edges = self.edges.into_iter().map(|edge| Outline { edges: vec![edge], corners: Vec::new() });
        edges
            .chain(
                self.corners.into_iter().map(|corner| Outline { edges: Vec::new(), corners: vec![corner] }),
            )
            .collect()
    }

    pub fn bounds(&self) -> Bounds {
        let ends = self.edges.iter().flat_map(|edge| [edge.from, edge.to]);
        Bounds::around(ends.chain(self.corners.iter().map(|corner| corner.at)))
    }
}
