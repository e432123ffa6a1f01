//! What the author may ask to see over the game, as lines in the world.

use glam::DVec2;

use crate::content::Solid;
use crate::motion::Frame;
use crate::world::{EntityId, World};

#[derive(Default)]
pub struct Overlay {
    /// The paths of motions and rails.
    pub paths: Vec<Vec<DVec2>>,
    /// The ways ahead of moves: routes, waypoints and trails.
    pub routes: Vec<Vec<DVec2>>,
    /// Each with whether it is a wall.
    pub hitboxes: Vec<(Vec<DVec2>, bool)>,
    pub walk_area: Vec<Vec<DVec2>>,
}

impl World {
    pub fn paths_overlay(&self, overlay: &mut Overlay) {
        for entity in self.entities.living().filter(|entity| !self.entities.is_hud(entity.id)) {
            if let Some(motion) = &entity.motion {
                let (time, pos) = (self.clock.time(), self.entities.place(entity.id).pos);
                let placed = |offset: DVec2| self.to_world(entity.id, pos + offset - motion.at(time));
                overlay.paths.extend(
                    motion.outlines(time).into_iter().map(|line| line.into_iter().map(placed).collect()),
                );
            }
            if let Some(rail) = &entity.extras.rail {
                let outer = entity.parent.map_or(Frame::WORLD, |parent| self.inside(parent));
                overlay.paths.push(rail.outline().into_iter().map(|point| outer.point_out(point)).collect());
            }
        }
        overlay.routes.extend(self.ways());
    }

    pub fn walls_overlay(&self, overlay: &mut Overlay) {
        let seen = self.seen_in(&self.view());
        let placed = self.entities.living().filter(|entity| self.is_shown(entity.id) || entity.is_wall());
        for entity in
            placed.filter(|entity| !self.entities.is_hud(entity.id) && entity.extras.parallax.is_none())
        {
            self.shapes(entity, &seen, true, |shape, solid| {
                overlay.hitboxes.extend(
                    shape.bounds().meets(&seen).then(|| (shape.corners().to_vec(), solid != Solid::No)),
                );
            });
        }
        overlay.walk_area.extend(self.navigation.area().into_iter().flat_map(|area| area.outlines()));
    }

    /// The corners of what an entity covers, in the world or on the HUD.
    pub fn corners_of(&self, id: EntityId) -> [DVec2; 4] {
        self.entities[id].area().corners().map(|corner| self.frame(id).point_out(corner))
    }
}
