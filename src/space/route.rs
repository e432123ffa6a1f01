//! Shortest routes: A* from corner to corner. Obstacles that come and go add their corners to one
//! search, and are never built into the mesh.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use geo::Intersects;
use glam::DVec2;
use rustc_hash::FxHashMap;

use super::convex::nearest_on;
use super::mesh::{Corner, Foothold, ON_EDGE};
use super::region::{nearest_edge, without};
use super::{Bounds, Convex, Mesh, SKIN};

/// After this many searches that each met another obstacle, the next one knows them all.
const PATIENT_SEARCHES: usize = 6;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reach {
    Arrives,
    /// The mesh rules the target out.
    Unreachable,
    /// Obstacles do.
    Blocked,
}

pub struct Route {
    /// From the start to the target, or to the nearest place that can be reached.
    pub points: Vec<DVec2>,
    pub reach: Reach,
}

impl Mesh {
    pub fn route(&self, from: DVec2, to: DVec2, obstacles: &[Convex]) -> Route {
        let stay = |reach| Route { points: vec![from], reach };
        let Some(mut start) = self.nearest(from, None) else { return stay(Reach::Unreachable) };
        // On the edge of two islands, the start belongs to the target's.
        if let Some(end) = self.foothold(to, ON_EDGE, None) {
            start = self.foothold(start.at, ON_EDGE, Some(end.island)).unwrap_or(start);
        }
        let Some(goal) = self.nearest(to, Some(start.island)) else { return stay(Reach::Unreachable) };
        let start = self.step_out(start, obstacles);
        let mut others: Vec<(&Convex, Bounds)> =
            obstacles.iter().map(|shape| (shape, shape.bounds())).collect();
        others.retain(|(shape, bounds)| !bounds.holds(start.at) || shape.depth(start.at) <= SKIN);
        let mut known: Vec<(&Convex, Bounds)> = Vec::new();
        let mut searches = 0;
        loop {
            let found = self.search(&start, &goal, &known);
            let blocked = found.is_none();
            let nearest = || self.search(&start, &self.nearest_among(&start, to, &known)?, &known);
            let mut points = found.or_else(nearest).unwrap_or_else(|| vec![start.at]);
            let count = known.len();
            known.extend(
                others.extract_if(.., |other| points.windows(2).any(|leg| crosses(other, leg[0], leg[1]))),
            );
            if known.len() == count {
                points.insert(0, from);
                points.dedup();
                let reach = match (goal.at == to, blocked) {
                    (false, _) => Reach::Unreachable,
                    (true, true) => Reach::Blocked,
                    (true, false) => Reach::Arrives,
                };
                return Route { points, reach };
            }
            searches += 1;
            if searches == PATIENT_SEARCHES {
                known.append(&mut others);
            }
        }
    }

    /// A start inside an obstacle leaves it by the shortest way that is free.
    fn step_out(&self, start: Foothold, obstacles: &[Convex]) -> Foothold {
        let covers = |shape: &Convex, point| shape.bounds().holds(point) && shape.depth(point) > SKIN;
        let edges = obstacles.iter().filter(|shape| covers(shape, start.at)).flat_map(Convex::edges);
        let ways = edges.flat_map(|(from, to)| [nearest_on(from, to, start.at), from]);
        let free = ways.filter(|way| !obstacles.iter().any(|shape| covers(shape, *way)));
        let footholds = free.filter_map(|way| self.foothold(way, 0.0, Some(start.island)));
        let in_sight =
            footholds.filter(|way| self.search(&start, way, &[]).is_some_and(|points| points.len() == 2));
        in_sight.min_by(|a, b| a.at.distance(start.at).total_cmp(&b.at.distance(start.at))).unwrap_or(start)
    }

    /// The place nearest to `to` that the obstacles leave within reach of `start`.
    fn nearest_among(
        &self,
        start: &Foothold,
        to: DVec2,
        obstacles: &[(&Convex, Bounds)],
    ) -> Option<Foothold> {
        let island = &self.region.0[start.island as usize];
        let rest = without(island, obstacles.iter().map(|(shape, _)| shape.grown(4.0 * ON_EDGE)));
        let gap = |shape: &geo::Polygon| match shape.intersects(&geo::Coord { x: start.at.x, y: start.at.y })
        {
            true => 0.0,
            false => nearest_edge(shape, start.at).distance(start.at),
        };
        let (_, reachable) =
            rest.iter().map(|shape| (gap(shape), shape)).min_by(|a, b| a.0.total_cmp(&b.0))?;
        self.nearest(nearest_edge(reachable, to), Some(start.island))
    }

    fn search(
        &self,
        start: &Foothold,
        goal: &Foothold,
        obstacles: &[(&Convex, Bounds)],
    ) -> Option<Vec<DVec2>> {
        let covered =
            |point| obstacles.iter().any(|(shape, bounds)| bounds.holds(point) && shape.depth(point) > SKIN);
        if covered(goal.at) {
            return None;
        }
        let mut graph =
            Graph { mesh: self, extras: vec![(*start, None), (*goal, None)], links: FxHashMap::default() };
        for points in obstacles.iter().map(|(shape, _)| shape.corners()) {
            for (index, at) in points.iter().enumerate().filter(|(_, at)| !covered(**at)) {
                let sides = [points.len() - 1, 1].map(|step| points[(index + step) % points.len()]);
                let foothold = self.foothold(*at, 0.0, Some(start.island));
                graph.extras.extend(foothold.map(|foothold| (foothold, Some(Corner { at: *at, sides }))));
            }
        }
        graph.link_extras();
        graph.shortest(|from, to| !obstacles.iter().any(|obstacle| crosses(obstacle, from, to)))
    }
}

fn crosses((shape, bounds): &(&Convex, Bounds), from: DVec2, to: DVec2) -> bool {
    bounds.meets(&Bounds::between(from, to)) && shape.cuts(from, to, SKIN)
}

/// The mesh's corners, numbered first, then the start, the goal and the corners of obstacles.
struct Graph<'a> {
    mesh: &'a Mesh,
    extras: Vec<(Foothold, Option<Corner>)>,
    /// Lines of sight with an extra at one end or both.
    links: FxHashMap<u32, Vec<u32>>,
}

impl Graph<'_> {
    fn first_extra(&self) -> u32 {
        self.mesh.corners.len() as u32
    }

    fn place(&self, node: u32) -> DVec2 {
        match node.checked_sub(self.first_extra()) {
            Some(extra) => self.extras[extra as usize].0.at,
            None => self.mesh.corners[node as usize].at,
        }
    }

    fn link_extras(&mut self) {
        let first = self.first_extra();
        let mut residents: FxHashMap<u32, Vec<u32>> = FxHashMap::default();
        for (node, (foothold, _)) in (first..).zip(&self.extras) {
            residents.entry(foothold.triangle).or_default().push(node);
        }
        let extra = |node: u32| &self.extras[(node - first) as usize];
        for (node, (foothold, corner)) in (first..).zip(&self.extras) {
            let mut seen = residents[&foothold.triangle].clone();
            let corners = self.mesh.view(foothold, |triangle, wedge| {
                let there = residents.get(&triangle).into_iter().flatten();
                seen.extend(there.filter(|other| wedge.holds(extra(**other).0.inside)));
            });
            seen.retain(|other| *other != node && extra(*other).1.is_none_or(|far| far.grazes(foothold.at)));
            seen.extend(corners);
            seen.retain(|other| corner.is_none_or(|near| near.grazes(self.place(*other))));
            for other in seen.iter().filter(|other| **other < first) {
                self.links.entry(*other).or_default().push(node);
            }
            self.links.insert(node, seen);
        }
    }

    fn shortest(&self, is_clear: impl Fn(DVec2, DVec2) -> bool) -> Option<Vec<DVec2>> {
        let (start, goal) = (self.first_extra(), self.first_extra() + 1);
        let target = self.place(goal);
        // For each node: the shortest way to it so far, and the node before.
        let mut best = vec![(f64::INFINITY, start); start as usize + self.extras.len()];
        best[start as usize].0 = 0.0;
        // Distances are never negative, so their bits sort as they do.
        let mut open = BinaryHeap::from([Reverse((0u64, start, 0u64))]);
        while let Some(Reverse((_, node, so_far))) = open.pop() {
            let (so_far, here) = (f64::from_bits(so_far), self.place(node));
            if node == goal {
                let nodes = std::iter::successors(Some(goal), |node| {
                    (*node != start).then(|| best[*node as usize].1)
                });
                let mut points: Vec<DVec2> = nodes.map(|node| self.place(node)).collect();
                points.reverse();
                return Some(points);
            }
            if so_far > best[node as usize].0 {
                continue;
            }
            let fixed = if node < start { self.mesh.neighbours(node) } else { &[] };
            for next in fixed.iter().chain(self.links.get(&node).into_iter().flatten()) {
                let there = self.place(*next);
                let length = so_far + here.distance(there);
                if length < best[*next as usize].0 - 1e-9 && is_clear(here, there) {
                    best[*next as usize] = (length, node);
                    open.push(Reverse((
                        (length + there.distance(target)).to_bits(),
                        *next,
                        length.to_bits(),
                    )));
                }
            }
        }
        None
    }
}
