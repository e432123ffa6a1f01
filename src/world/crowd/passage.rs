//! The start of a walker's route and the free space beside it, which tell others where to step aside.

use glam::DVec2;
use smallvec::SmallVec;

use super::agent::Agent;
use super::wall_cache;
use crate::space::{Bounds, Convex, Edge, HalfPlane};
use crate::world::World;
use crate::world::navigation::Walker;

/// How many samples of a route are stored.
const MAX_STORED_SAMPLES: usize = 8;
/// How many samples of a route are tested for room to pass.
const MAX_TESTED_SAMPLES: usize = 1000;

struct Sample {
    pos: DVec2,
    ahead: DVec2,
    /// How far the walker could move to its left and to its right, in multiples of its size, up to 2.
    room: [f64; 2],
}

pub struct Passage {
    samples: Vec<Sample>,
}

impl Passage {
    /// Returns the directions in which a member at `pos` can clear the route: along the route, and to the
    /// side that has room.
    pub fn yield_directions(&self, pos: DVec2) -> (DVec2, DVec2) {
        let nearest = self
            .samples
            .iter()
            .min_by(|a, b| a.pos.distance_squared(pos).total_cmp(&b.pos.distance_squared(pos)));
        let Some(Sample { pos: sample_pos, ahead, room }) = nearest else { return Default::default() };
        let own_side = usize::from((pos - *sample_pos).dot(ahead.perp()) > 1e-6);
        let side =
            if room[own_side] < 2.0 && room[1 - own_side] > room[own_side] { 1 - own_side } else { own_side };
        (*ahead, ahead.perp() * [-1.0, 1.0][side] * room[side] * room[side])
    }
}

/// Adds the velocity limits that keep an agent at least its radius away from walls in this tick.
pub fn add_wall_limits(world: &mut World, agent: &Agent, limits: &mut Vec<HalfPlane>) {
    let pos = agent.pos;
    let clearance = (agent.radius - 1e-5).max(2e-5);
    let dt = world.time.step();
    let step_length = agent.speed * dt;
    let reach = Bounds::around([pos]).grown(clearance + step_length);
    let mut near = SmallVec::<[(&Convex, DVec2); 8]>::new();
    for wall in wall_cache::fixed_walls_around(world, agent, &Bounds::around([pos]).grown(step_length)) {
        // The agent may walk out of a wall that has moved over it.
        if wall.bounds().intersects(&reach) && wall.depth(pos) <= 1e-9 {
            let nearest = wall.nearest(pos);
            if nearest.distance(pos) < clearance + step_length {
                near.push((wall, nearest));
            }
        }
    }
    near.sort_by(|a, b| a.1.distance_squared(pos).total_cmp(&b.1.distance_squared(pos)));
    while let Some((wall, nearest)) = near.first().copied() {
        let edge_normal = || wall.normals().find(|normal| wall.support(*normal) - pos.dot(*normal) < 1e-8);
        let away = Some(pos - nearest).filter(|it| it.length() > 1e-8).map(DVec2::normalize);
        let normal = away.or_else(edge_normal).unwrap_or(DVec2::X);
        limits.push(HalfPlane { normal, min_dot: (clearance - nearest.distance(pos)).min(0.0) / dt });
        // This limit also covers the walls behind the same line. Skipping them keeps the agent from catching
        // on seams.
        near.remove(0);
        near.retain(|(other, _)| other.support(normal) > nearest.dot(normal) + 1e-9);
    }
}

/// Returns whether an agent can go straight to a point, if it slides along the corners that it brushes.
pub fn has_no_wall_to(world: &mut World, agent: &Agent, point: DVec2) -> bool {
    let line = Edge { from: agent.pos, to: point };
    !fixed_walls(world, agent.walker(), &line.bounds())
        .iter()
        .any(|wall| wall.comes_within(&line, agent.radius / 2.0))
}

fn fixed_walls(world: &mut World, walker: Walker, area: &Bounds) -> Vec<Convex> {
    let mut walls = Vec::new();
    wall_cache::add_fixed_walls(world, walker, area, &mut walls);
    walls
}

/// Returns `None` if there is no room for another walker to pass anywhere on this route.
pub fn find_passage(world: &mut World, walker: Walker, route: &[DVec2]) -> Option<Passage> {
    let size = walker.id.and_then(|id| Some(Agent::new(world, id, world.crowd.get(id)?).size))?.max(1.0);
    let points = route.windows(2).filter(|leg| leg[0].distance(leg[1]) > 1e-3).flat_map(|leg| {
        let count = (leg[0].distance(leg[1]) / size).ceil().min(1e6);
        let ahead = (leg[1] - leg[0]).normalize_or_zero();
        (1..=count as u32).map(move |part| (leg[0].lerp(leg[1], f64::from(part) / count), ahead))
    });
    let mut samples = Vec::<Sample>::new();
    let mut has_room = false;
    for (pos, ahead) in points.take(MAX_TESTED_SAMPLES) {
        let walls = fixed_walls(world, walker, &Bounds::around([pos]).grown(2.0 * size));
        let room = [-1.0, 1.0].map(|side| {
            let line = |sizes: f64| Edge { from: pos, to: pos + ahead.perp() * side * sizes * size };
            let is_free = |sizes: &f64| {
                !walls.iter().any(|wall| wall.comes_within(&line(*sizes), 0.98 * walker.radius + 1e-6))
            };
            (1..=8).rev().map(|quarters| f64::from(quarters) / 4.0).find(is_free).unwrap_or(0.0)
        });
        has_room |= room[0] + room[1] >= 1.75;
        if samples.len() < MAX_STORED_SAMPLES
            && samples.last().is_none_or(|last| last.pos.distance(pos) > size / 2.0)
        {
            samples.push(Sample { pos, ahead, room });
        } else if has_room && samples.len() == MAX_STORED_SAMPLES {
            break;
        }
    }
    has_room.then_some(Passage { samples })
}
