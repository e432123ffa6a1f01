//! The numeric fields of an entity that a tween can animate.

use glam::DVec2;

use super::{Camera, Entities, EntityId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum NumberField {
    /// This variant and the next three take 0 for x and 1 for y.
    Pos(u8),
    Size(u8),
    Hitbox(u8),
    Velocity(u8),
    /// 0 to 3 for red, green, blue and alpha.
    Color(u8),
    Angle,
    Scale,
    Z,
    Alpha,
    Speed,
    Radius,
    Gravity,
    TextSize,
    Zoom,
}

pub fn get(entities: &Entities, camera: &Camera, id: EntityId, number: NumberField) -> f64 {
    let entity = &entities[id];
    let place = entities.place(id);
    match number {
        NumberField::Pos(axis) => place.pos[axis.into()],
        NumberField::Size(axis) => entity.size()[axis.into()],
        NumberField::Hitbox(axis) => entity.extras.hitbox.unwrap_or(entity.size())[axis.into()],
        NumberField::Velocity(axis) => entity.body.as_ref().map_or(0.0, |body| body.velocity[axis.into()]),
        NumberField::Color(part) => entity.appearance.color.0[usize::from(part)],
        NumberField::Angle => entity.angle,
        NumberField::Scale => entity.scale,
        NumberField::Z => entity.z,
        NumberField::Alpha => entity.appearance.alpha,
        NumberField::Speed => place.speed,
        NumberField::Radius => entity.extras.radius,
        NumberField::Gravity => entity.body.as_ref().map_or(0.0, |body| body.gravity),
        NumberField::TextSize => entity.art.label.as_deref().cloned().unwrap_or_default().size,
        NumberField::Zoom => camera.zoom,
    }
}

/// Sets a field, clamped to its range. Moving and rotating through this function count toward velocity.
pub fn set(entities: &mut Entities, camera: &mut Camera, id: EntityId, number: NumberField, value: f64) {
    let with = |mut point: DVec2, axis: u8, value: f64| {
        point[axis.into()] = value;
        point
    };
    let tick = entities.tick;
    let pos = entities.place(id).pos;
    let entity = &mut entities[id];
    match number {
        NumberField::Pos(axis) => entities.step(id, with(pos, axis, value)),
        NumberField::Size(axis) => {
            entity.appearance.edit().size = Some(with(entity.size(), axis, value.max(0.0)))
        }
        NumberField::Hitbox(axis) => {
            entity.extras.edit().hitbox =
                Some(with(entity.extras.hitbox.unwrap_or(entity.size()), axis, value.max(0.0)))
        }
        NumberField::Velocity(axis) => entities.body_mut(id).velocity[axis.into()] = value,
        NumberField::Color(part) => {
            let appearance = entity.appearance.edit();
            appearance.color.0[usize::from(part)] = value.clamp(0.0, 1.0);
            appearance.color_name = None;
        }
        NumberField::Angle => {
            let so_far =
                if entity.extras.rotation_step.0 == tick { entity.extras.rotation_step.1 } else { 0.0 };
            entity.extras.edit().rotation_step = (tick, so_far + value - entity.angle);
            entity.angle = value;
        }
        NumberField::Scale => entity.scale = value,
        NumberField::Z => entity.z = value,
        NumberField::Alpha => entity.appearance.edit().alpha = value,
        NumberField::Speed => entities.place_mut(id).speed = value.max(0.0),
        NumberField::Radius => entity.extras.edit().radius = value.max(0.0),
        NumberField::Gravity => entities.body_mut(id).gravity = value,
        NumberField::TextSize => entity.art.edit().label.get_or_insert_default().size = value.max(0.0),
        NumberField::Zoom => camera.zoom = value.max(1e-3),
    }
    if matches!(
        number,
        NumberField::Size(_)
            | NumberField::Hitbox(_)
            | NumberField::Angle
            | NumberField::Scale
            | NumberField::TextSize
    ) {
        entities.invalidate_bounds(id);
    }
}
