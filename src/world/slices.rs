//! Children whose box follows a slice of their parent's sprite, from frame to frame.

use std::rc::Rc;

use glam::{BVec2, DVec2};

use super::{Entities, EntityId, World, animation};
use crate::space::Bounds;

/// Returns the child that follows this slice, if there is one.
pub fn find_child(entities: &Entities, parent: EntityId, name: &str) -> Option<EntityId> {
    entities[parent].children().find(|child| entities[*child].extras.slice.as_deref() == Some(name))
}

/// Makes a new child of an entity with a sprite follow one of that sprite's slices.
pub fn follow_slice(world: &mut World, child: EntityId, name: Rc<str>) {
    let entity = &mut world.entities[child];
    entity.visible = false;
    entity.extras.edit().slice = Some(name);
    world.entities.active.slices.insert(child);
    update_slice(world, child);
}

/// Returns a child's slice in the local space of its parent, as the parent is drawn now.
fn current_bounds(world: &World, child: EntityId) -> Option<Bounds> {
    let name = world.entities[child].extras.slice.as_deref()?;
    let parent = &world.entities[world.entities[child].parent?];
    let sheet = parent.sheet()?;
    let (frame, is_mirrored) = animation::current_frame(&world.entities, &world.time, &world.cues, parent);
    let in_frame =
        sheet.slices.iter().filter(|slice| slice.name == name).find_map(|it| it.bounds_at(frame))?;
    let flip = BVec2::new(parent.flip.x != is_mirrored, parent.flip.y);
    let rect = parent.anchored(parent.size());
    let scale = rect.size() / sheet.size.max(DVec2::ONE);
    let corner = |at: DVec2| DVec2::select(flip, rect.max - at * scale, rect.min + at * scale);
    Some(Bounds::between(corner(in_frame.min), corner(in_frame.max)))
}

fn update_slice(world: &mut World, child: EntityId) {
    let bounds = current_bounds(world, child);
    let entity = &world.entities[child];
    let now = (!entity.extras.is_intangible).then(|| (world.entities.place(child).pos, entity.size()));
    if now == bounds.map(|bounds| (bounds.centre(), bounds.size())) {
        return;
    }
    let entity = &mut world.entities[child];
    entity.extras.edit().is_intangible = bounds.is_none();
    entity.appearance.edit().size = Some(bounds.map_or(DVec2::ZERO, |bounds| bounds.size()));
    if let Some(bounds) = bounds {
        world.entities.set_pos(child, bounds.centre());
    }
    world.index.invalidate(&mut world.entities, child);
}

#[inline]
pub fn update_slices(world: &mut World) {
    if !world.entities.active.slices.is_empty() {
        Vec::from_iter(world.entities.active.slices.iter().copied())
            .into_iter()
            .for_each(|id| update_slice(world, id));
    }
}

/// Must be called when a script has changed what an entity's sprite shows.
#[inline]
pub fn update_slices_of(world: &mut World, parent: EntityId) {
    if !world.entities.active.slices.is_empty() {
        let children =
            world.entities[parent].children().filter(|id| world.entities[*id].extras.slice.is_some());
        Vec::from_iter(children).into_iter().for_each(|id| update_slice(world, id));
    }
}
