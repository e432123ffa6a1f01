//! Tests routes against brute force: every line between the corners of walls expanded by the walker's radius.

use glam::DVec2;

use super::*;
use crate::motion::heading;
use crate::rng::Rng;
use crate::space::{Bounds, Convex};

/// Each wall is a patch.
struct Pieces(Vec<Convex>);

impl PatchSource for Pieces {
    fn outline(&self, patch: usize) -> WallOutline {
        WallOutline::from_pieces(&self.0[patch..=patch])
    }

    fn fingerprint(&self, _: usize) -> u64 {
        0
    }

    fn is_inside_wall(&self, point: DVec2) -> bool {
        self.0.iter().any(|wall| wall.contains(point))
    }

    fn cells(&self) -> Option<WallCells> {
        None
    }

    fn is_huge(&self) -> bool {
        false
    }
}

/// Returns random convex shapes, or boxes on a grid. The boxes abut, touch at corners and leave gaps of round
/// sizes.
fn any_walls(rng: &mut Rng) -> Vec<Convex> {
    let is_square = rng.number(0.0, 1.0) < 0.5;
    let wall = |_| match rng.point(0.0, 200.0) {
        corner if is_square => {
            Bounds::sized((corner / 20.0).round() * 20.0, rng.point(0.6, 3.0).round() * 20.0).into()
        }
        corner => Convex::hull(rng.points(4, 0.0, 70.0).into_iter().map(|point| corner + point)),
    };
    (0..14).map(wall).collect()
}

/// Expands each wall by a regular polygon with 16 sides and this circumradius.
fn grown(walls: &[Convex], radius: f64) -> Vec<Convex> {
    let ring =
        || (0..16).map(|side| heading((f64::from(side) + 0.5) * std::f64::consts::TAU / 16.0) * radius);
    walls
        .iter()
        .map(|wall| Convex::hull(wall.corners().iter().flat_map(|at| ring().map(move |out| *at + out))))
        .collect()
}

/// Returns the length of the shortest route from the first point to each point.
fn shortest(mut points: Vec<DVec2>, walls: &[Convex]) -> Vec<f64> {
    let is_clear = |from, to| {
        !walls
            .iter()
            .any(|it| it.bounds().intersects(&Bounds::between(from, to)) && it.is_cut_by(from, to, 1e-7))
    };
    points.extend(walls.iter().flat_map(Convex::corners).filter(|corner| is_clear(**corner, **corner)));
    let mut lengths = vec![f64::INFINITY; points.len()];
    let mut open: Vec<usize> = (0..points.len()).collect();
    lengths[0] = 0.0;
    while !open.is_empty() {
        open.sort_by(|a, b| lengths[*b].total_cmp(&lengths[*a]));
        let here = open.pop().unwrap();
        for there in &open {
            let length = lengths[here] + points[here].distance(points[*there]);
            if length < lengths[*there] && is_clear(points[here], points[*there]) {
                lengths[*there] = length;
            }
        }
    }
    lengths
}

#[test]
fn a_route_keeps_its_radius_is_the_shortest_and_ends_as_near_as_any_can() {
    let mut arrivals = 0;
    let mut failures = 0;
    for (seed, mut rng) in
        Rng::seeds(std::env::var("RETAKE_SEEDS").map_or(40, |it| it.parse().unwrap())).enumerate()
    {
        let walls = any_walls(&mut rng);
        let (static_walls, solids) = walls.split_at([0, 7, 14][seed % 3]);
        let source = Pieces(static_walls.to_vec());
        let solids: Vec<_> = solids.iter().map(|it| vec![it.clone()]).collect();
        let graph = VisibilityGraph::new(static_walls.iter().map(Convex::bounds).collect(), []);
        for radius in [0.0f64, 10.0, rng.number(1.0, 25.0)] {
            // The walker's circle lies between these two polygons.
            let inner = grown(&walls, radius.max(1.1e-4) - 1e-4);
            let outer = grown(&walls, radius * 1.02 + 1e-3);
            let mut points = rng.points(30, -20.0, 280.0);
            points.sort_by_key(|point| outer.iter().any(|wall| wall.contains(*point)));
            let min_lengths = shortest(points.clone(), &inner);
            let max_lengths = shortest(points.clone(), &outer);
            for (index, target) in points
                .iter()
                .enumerate()
                .filter(|_| max_lengths[0] == 0.0 && !outer.iter().any(|it| it.contains(points[0])))
            {
                let route = Pathfinder::new(&graph, &source, &solids, radius).route(points[0], *target);
                let lines = || route.points.windows(2).map(|leg| Edge { from: leg[0], to: leg[1] });
                let case = format!("seed {seed}, radius {radius}, target {index}: {:?}", route.points);
                assert!(
                    !lines().any(|line| walls.iter().any(|wall| wall.comes_within(&line, 0.99 * radius))),
                    "{case}"
                );
                if route.status == RouteStatus::Arrives {
                    let length: f64 = lines().map(|line| line.from.distance(line.to)).sum();
                    assert!(
                        min_lengths[index] - 1e-3 <= length && length <= max_lengths[index] + 1e-3,
                        "{length} {} {} {case}",
                        min_lengths[index],
                        max_lengths[index]
                    );
                    arrivals += 1;
                } else {
                    let miss = route.points.last().unwrap().distance(*target);
                    let reached = points.iter().zip(&max_lengths);
                    assert!(
                        reached
                            .filter(|(_, length)| length.is_finite())
                            .all(|(at, _)| at.distance(*target) >= miss),
                        "{case}"
                    );
                    let corners = outer
                        .iter()
                        .flat_map(Convex::corners)
                        .filter(|it| it.distance(*target) < miss - 1e-3);
                    let nearer: Vec<DVec2> = [points[0]].into_iter().chain(corners.copied()).collect();
                    assert!(
                        nearer.len() == 1
                            || shortest(nearer.clone(), &outer)[1..nearer.len()]
                                .iter()
                                .all(|it| it.is_infinite()),
                        "{case}"
                    );
                    failures += 1;
                }
            }
        }
    }
    assert!(arrivals > 500 && failures > 500);
}
