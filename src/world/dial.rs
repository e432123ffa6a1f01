//! The numbers of an entity that a tween can turn.

use glam::DVec2;

use super::{EntityId, World};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Dial {
    /// Each of these takes 0 for x and 1 for y.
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

impl World {
    pub fn dial(&self, id: EntityId, dial: Dial) -> f64 {
        let (entity, place) = (&self.entities[id], self.entities.place(id));
        match dial {
            Dial::Pos(axis) => place.pos[axis.into()],
            Dial::Size(axis) => entity.size()[axis.into()],
            Dial::Hitbox(axis) => entity.extras.hitbox.unwrap_or(entity.size())[axis.into()],
            Dial::Velocity(axis) => entity.body.as_ref().map_or(0.0, |body| body.velocity[axis.into()]),
            Dial::Color(part) => entity.looks.color.0[usize::from(part)],
            Dial::Angle => entity.angle,
            Dial::Scale => entity.scale,
            Dial::Z => entity.z,
            Dial::Alpha => entity.looks.alpha,
            Dial::Speed => place.speed,
            Dial::Radius => entity.extras.radius,
            Dial::Gravity => entity.body.as_ref().map_or(0.0, |body| body.gravity),
            Dial::TextSize => entity.art.label.as_deref().cloned().unwrap_or_default().size,
            Dial::Zoom => self.camera.zoom,
        }
    }

    /// Sets a number, within its range. Moving and turning this way count toward velocity.
    pub fn turn_dial(&mut self, id: EntityId, dial: Dial, value: f64) {
        let with = |mut point: DVec2, axis: u8, value: f64| {
            point[axis.into()] = value;
            point
        };
        let (tick, pos) = (self.entities.tick, self.entities.place(id).pos);
        let entity = &mut self.entities[id];
        match dial {
            Dial::Pos(axis) => self.entities.step(id, with(pos, axis, value)),
            Dial::Size(axis) => entity.looks.edit().size = Some(with(entity.size(), axis, value.max(0.0))),
            Dial::Hitbox(axis) => {
                entity.extras.edit().hitbox =
                    Some(with(entity.extras.hitbox.unwrap_or(entity.size()), axis, value.max(0.0)))
            }
            Dial::Velocity(axis) => self.body(id).velocity[axis.into()] = value,
            Dial::Color(part) => {
                let looks = entity.looks.edit();
                (looks.color.0[usize::from(part)], looks.color_name) = (value.clamp(0.0, 1.0), None)
            }
            Dial::Angle => {
                let so_far = if entity.extras.turned.0 == tick { entity.extras.turned.1 } else { 0.0 };
                (entity.extras.edit().turned, entity.angle) = ((tick, so_far + value - entity.angle), value);
            }
            Dial::Scale => entity.scale = value,
            Dial::Z => entity.z = value,
            Dial::Alpha => entity.looks.edit().alpha = value,
            Dial::Speed => self.entities.place_mut(id).speed = value.max(0.0),
            Dial::Radius => entity.extras.edit().radius = value.max(0.0),
            Dial::Gravity => self.body(id).gravity = value,
            Dial::TextSize => entity.art.edit().label.get_or_insert_default().size = value.max(0.0),
            Dial::Zoom => self.camera.zoom = value.max(1e-3),
        }
        if matches!(dial, Dial::Size(_) | Dial::Hitbox(_) | Dial::Angle | Dial::Scale | Dial::TextSize) {
            self.entities.touch(id);
        }
    }
}
