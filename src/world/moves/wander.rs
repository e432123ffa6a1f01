//! Wandering in random directions.

use std::f64::consts::TAU;

use glam::DVec2;
use smallvec::SmallVec;

use super::{Directions, DynamicMove, MoveKind, Progress};
use crate::motion::{INSTANT, heading};
use crate::world::{EntityId, World, walls};

#[derive(Clone)]
pub struct Wander {
    directions: Directions,
    /// The minimum and maximum seconds between two picks of a direction.
    every: (f64, f64),
    speed: Option<f64>,
    direction: DVec2,
    until_pick: f64,
}

impl Wander {
    pub const KIND: &MoveKind = &MoveKind { stops_at_walls: true, ..MoveKind::named("wander") };

    pub fn new(directions: Directions, every: (f64, f64), speed: Option<f64>) -> Wander {
        Wander { directions, every, speed, direction: DVec2::ZERO, until_pick: 0.0 }
    }

    /// Picks a direction that leads into no wall. `walls` holds the walls' normals.
    fn pick(&mut self, world: &mut World, id: EntityId, walls: &[DVec2]) {
        let dt = world.time.step_for(&world.entities, id);
        let stream = world.random.stream_of(&mut world.entities, id);
        let is_free = |direction: &DVec2| walls.iter().all(|normal| direction.dot(*normal) > -1e-9);
        let direction = if self.directions.is_any() {
            let out_of_corner = walls.iter().sum::<DVec2>().try_normalize();
            (0..16).map(|_| heading(stream.next_f64() * TAU)).chain(out_of_corner).find(is_free)
        } else {
            let mut directions = self.directions.iter().filter(is_free);
            let count = directions.clone().count() as u64;
            count.checked_sub(1).and_then(|last| directions.nth(stream.up_to(last) as usize))
        };
        self.direction = direction.unwrap_or(DVec2::ZERO);
        self.until_pick =
            Some(stream.between(self.every)).filter(|seconds| *seconds > dt / 4.0).unwrap_or(dt);
    }
}

impl DynamicMove for Wander {
    fn advance(&mut self, world: &mut World, id: EntityId, mut seconds: f64) -> Progress {
        let mut walls = SmallVec::<[DVec2; 4]>::new();
        while seconds > INSTANT && walls.len() < 4 {
            if self.until_pick <= INSTANT {
                self.pick(world, id, &walls);
            }
            let span = seconds.min(self.until_pick);
            let step = self.direction * world.entities.effective_speed(id, self.speed) * span;
            let (pos, hit) = walls::try_step(world, id, step);
            world.entities.step_and_face(id, pos);
            let used = span * hit.map_or(1.0, |hit| hit.fraction);
            seconds -= used;
            self.until_pick -= used;
            if let Some(hit) = hit {
                walls::report_wall(world, id, &hit);
                walls.push(world.entities.local_direction(id, hit.normal));
                self.pick(world, id, &walls);
            }
        }
        None
    }
}
