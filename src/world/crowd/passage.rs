//! The start of a walker's way, with the room beside it, so that others know where to step aside.

use glam::DVec2;

use super::agent::Agent;
use crate::space::{Bounds, Convex, Edge, HalfPlane};
use crate::world::navigation::Walker;
use crate::world::{World, navigation};

/// So many stations of a way are kept, and so many are tried for room to pass.
const STATIONS: (usize, usize) = (8, 1000);

struct Station {
    place: DVec2,
    ahead: DVec2,
    /// How far the walker could go to its left and its right, in its own sizes, up to two.
    room: [f64; 2],
}

pub struct Passage {
    stations: Vec<Station>,
}

impl Passage {
    /// The direction in which one who stands at a place clears the way: along it, and aside where there is room.
    pub fn way_aside(&self, place: DVec2) -> (DVec2, DVec2) {
        let nearest = self
            .stations
            .iter()
            .min_by(|a, b| a.place.distance_squared(place).total_cmp(&b.place.distance_squared(place)));
        let Some(Station { place: middle, ahead, room }) = nearest else { return Default::default() };
        let own = usize::from((place - *middle).dot(ahead.perp()) > 1e-6);
        let side = if room[own] < 2.0 && room[1 - own] > room[own] { 1 - own } else { own };
        (*ahead, ahead.perp() * [-1.0, 1.0][side] * room[side] * room[side])
    }
}

/// The pieces of wall near an area that a member of the crowd does not steer round, and the walk area's edges.
fn fixed_walls(world: &mut World, walker: Walker, area: &Bounds) -> Vec<Convex> {
    let (mut walls, grown) = (Vec::new(), area.grown(walker.radius + 1e-3));
    for wall in navigation::walls_to(&mut world.entities, &mut world.index, walker, area) {
        if walker.id.is_none_or(|id| !world.crowd.steers_round(&world.time, id, wall)) {
            walls.append(&mut navigation::pieces_of(&world.entities, wall, &grown));
        }
    }
    walls.extend(
        world
            .navigation
            .area()
            .into_iter()
            .flat_map(|it| it.edges_near(&grown))
            .map(|(edge, _)| edge.clone()),
    );
    walls
}

/// Adds the limits that keep an agent's radius from walls in this tick.
pub fn add_wall_limits(world: &mut World, agent: &Agent, limits: &mut Vec<HalfPlane>) {
    let (walker, place) = (Walker { id: Some(agent.id), radius: agent.radius, target: None }, agent.place);
    let (clearance, stride) = ((agent.radius - 1e-5).max(2e-5), agent.pace * world.time.step());
    let walls = fixed_walls(world, walker, &Bounds::around([place]).grown(stride));
    // It may walk out of one that has come over it.
    let outside = walls.iter().filter(|wall| wall.depth(place) <= 1e-9);
    let mut near: Vec<_> = outside.map(|wall| (wall, wall.nearest(place))).collect();
    near.retain(|(_, nearest)| nearest.distance(place) < clearance + stride);
    near.sort_by(|a, b| a.1.distance_squared(place).total_cmp(&b.1.distance_squared(place)));
    while let Some((wall, nearest)) = near.first().copied() {
        let on_its_edge = || wall.normals().find(|normal| wall.support(*normal) - place.dot(*normal) < 1e-8);
        let away = Some(place - nearest).filter(|it| it.length() > 1e-8).map(DVec2::normalize);
        let normal = away.or_else(on_its_edge).unwrap_or(DVec2::X);
        limits.push(HalfPlane {
            normal,
            min_dot: (clearance - nearest.distance(place)).min(0.0) / world.time.step(),
        });
        // What lies behind the same line is kept clear of too, so that no seam catches.
        near.remove(0);
        near.retain(|(other, _)| other.support(normal) > nearest.dot(normal) + 1e-9);
    }
}

/// None if there is no room for another to pass anywhere on this way.
pub fn find_passage(world: &mut World, walker: Walker, way: &[DVec2]) -> Option<Passage> {
    let size = walker.id.and_then(|id| Some(Agent::new(world, id, world.crowd.get(id)?).size))?.max(1.0);
    let places = way.windows(2).filter(|leg| leg[0].distance(leg[1]) > 1e-3).flat_map(|leg| {
        let (count, ahead) =
            ((leg[0].distance(leg[1]) / size).ceil().min(1e6), (leg[1] - leg[0]).normalize_or_zero());
        (1..=count as u32).map(move |part| (leg[0].lerp(leg[1], f64::from(part) / count), ahead))
    });
    let (mut stations, mut has_room) = (Vec::<Station>::new(), false);
    for (place, ahead) in places.take(STATIONS.1) {
        let walls = fixed_walls(world, walker, &Bounds::around([place]).grown(2.0 * size));
        let room = [-1.0, 1.0].map(|side| {
            let line = |sizes: f64| Edge { from: place, to: place + ahead.perp() * side * sizes * size };
            let is_free = |sizes: &f64| {
                !walls.iter().any(|wall| wall.comes_within(&line(*sizes), 0.98 * walker.radius + 1e-6))
            };
            (1..=8).rev().map(|quarters| f64::from(quarters) / 4.0).find(is_free).unwrap_or(0.0)
        });
        has_room |= room[0] + room[1] >= 1.75;
        if stations.len() < STATIONS.0
            && stations.last().is_none_or(|last| last.place.distance(place) > size / 2.0)
        {
            stations.push(Station { place, ahead, room });
        } else if has_room && stations.len() == STATIONS.0 {
            break;
        }
    }
    has_room.then_some(Passage { stations })
}
