//! Debug overlays that the author can show over the game, as lines in world space.

use glam::DVec2;

use super::drawables;
use crate::content::Solid;
use crate::motion::Transform;
use crate::world::{Entities, EntityId, World, moves, overlaps};

#[derive(Default)]
pub struct Overlay {
    /// The paths of motions and rails.
    pub paths: Vec<Vec<DVec2>>,
    /// The paths ahead of moves: routes, waypoints and trails.
    pub routes: Vec<Vec<DVec2>>,
    /// Each hitbox comes with whether it is a wall.
    pub hitboxes: Vec<(Vec<DVec2>, bool)>,
    pub walk_area: Vec<Vec<DVec2>>,
}

/// Adds the paths of one entity, or of all if `only` is `None`.
pub fn paths_overlay(world: &World, only: Option<EntityId>, overlay: &mut Overlay) {
    let is_wanted = |id: EntityId| only.is_none_or(|only| only == id);
    for entity in
        world.entities.living().filter(|entity| is_wanted(entity.id) && !world.entities.is_hud(entity.id))
    {
        if let Some(motion) = &entity.motion {
            let time = world.entities.clock.time();
            let pos = world.entities.place(entity.id).pos;
            let to_world = |offset: DVec2| world.entities.to_world(entity.id, pos + offset - motion.at(time));
            overlay.paths.extend(
                motion.outlines(time).into_iter().map(|line| line.into_iter().map(to_world).collect()),
            );
        }
        if let Some(rail) = &entity.extras.rail {
            let outer =
                entity.parent.map_or(Transform::IDENTITY, |parent| world.entities.child_space(parent));
            overlay
                .paths
                .push(rail.outline().into_iter().map(|point| outer.transform_point(point)).collect());
        }
    }
    overlay.routes.extend(moves::all_paths_ahead(world, is_wanted));
}

pub fn walls_overlay(world: &World, overlay: &mut Overlay) {
    let visible = drawables::visible_area(world, &world.view());
    let entities = world.entities.living().filter(|entity| entity.id != EntityId::CAMERA);
    for entity in
        entities.filter(|entity| !world.entities.is_hud(entity.id) && entity.extras.parallax.is_none())
    {
        overlaps::each_shape(&world.entities, entity, &visible, true, |shape, solid| {
            overlay.hitboxes.extend(
                shape.bounds().intersects(&visible).then(|| (shape.corners().to_vec(), solid != Solid::No)),
            );
        });
    }
    overlay.walk_area.extend(world.navigation.area().into_iter().flat_map(|area| area.outlines()));
}

/// Returns the corners of an entity's bounds, in world space or on the HUD.
pub fn corners_of(entities: &Entities, id: EntityId) -> [DVec2; 4] {
    entities[id].local_bounds().corners().map(|corner| entities.transform(id).transform_point(corner))
}
