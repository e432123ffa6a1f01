//! Writing an entity's built-in fields.

use std::rc::Rc;

use glam::{BVec2, DVec2};

use super::{ALIGNS, ANCHORS, DIRECTIONS, FLIPS, Field, fill};
use crate::lua::{Lua, Value};
use crate::motion::Motion;
use crate::script::Host;
use crate::script::objects::behaviors::{self, definition_field};
use crate::script::values::errors::{NativeError, misuse, misuse_with};
use crate::script::values::read::Arg;
use crate::world::{
    EntityId, Label, MAX_HISTORY_SECONDS, Outline, Shape, World, animation, map_groups, number_field,
    parallax, placement, position_history, slices,
};

impl Field {
    pub fn set(self, host: &mut Host, lua: &Lua, id: EntityId, value: Value) -> Result<(), NativeError> {
        self.write(host, lua, id, value.named("")).map_err(|error| error.with_subject(self.name()))?;
        if matches!(self, Field::Text | Field::Font) {
            host.objects.missing_glyphs.note_label(&host.world, &host.assets, lua, id);
        }
        if matches!(self, Field::Sprite | Field::Frame | Field::Flip | Field::Size | Field::Anchor) {
            slices::update_slices_of(&mut host.world, id);
        }
        if self.is_indexed() {
            host.world.index.invalidate(&mut host.world.entities, id);
        }
        Ok(())
    }

    fn write(self, host: &mut Host, lua: &Lua, id: EntityId, arg: Arg) -> Result<(), NativeError> {
        use Field::*;
        let world = &mut host.world;
        let pos = world.entities.place(id).pos;
        let entity = &mut world.entities[id];
        match self {
            Pos => world.entities.teleport(id, world.entities.local_spot_pos(id, arg.spot()?)),
            X => world.entities.teleport(id, pos.with_x(arg.number()?)),
            Y => world.entities.teleport(id, pos.with_y(arg.number()?)),
            Angle => set_angle(world, id, arg.number()?),
            Name => world.entities.set_name(id, arg.optional(Arg::text)?.map(Rc::from)),
            Tags => world.entities.set_tags(id, arg.names()?),
            Ignores => entity.extras.edit().ignores = arg.names()?,
            Hud => entity.hud = arg.flag()?,
            Visible => map_groups::set_visible(&mut world.entities, id, arg.flag()?),
            Depth => world.entities.place_mut(id).uses_depth = arg.flag()?,
            Parent => set_parent(world, id, arg.if_truthy(Arg::entity)?)?,
            Rail => set_rail(host, lua, id, arg)?,
            Motion => set_motion(host, id, arg)?,
            Facing => world.entities.turn(id, point_or_name(world, arg, &DIRECTIONS)?),
            Sprite => set_sprite(host, id, arg.if_truthy(Arg::text)?)?,
            Frame => set_frame(world, id, arg)?,
            Shape => set_shape(world, id, arg)?,
            Size => entity.appearance.edit().size = arg.optional(Arg::size)?,
            Hitbox => set_hitbox(world, id, arg)?,
            Color => set_color(world, id, arg)?,
            Flip => entity.flip = arg.flag().map(|x| BVec2::new(x, false)).or_else(|_| arg.one_of(&FLIPS))?,
            Anchor => world.entities[id].art.edit().anchor = point_or_name(world, arg, &ANCHORS)?,
            Text => label(world, id).text = arg.if_truthy(Arg::display_text)?,
            Align => label(world, id).align = arg.optional(|align| align.one_of(&ALIGNS))?,
            Font => set_font(host, id, arg.optional(Arg::text)?)?,
            Solid => entity.solid = arg.optional(Arg::solid)?,
            Stand => entity.extras.edit().stand = arg.optional(Arg::spot)?,
            Remember => set_remember(host, lua, id, arg)?,
            Direction => set_direction(world, id, arg)?,
            State => behaviors::set_state(host, lua, id, &arg.text()?)?,
            Behavior => set_behavior(host, lua, id, arg.if_truthy(Arg::behavior)?)?,
            Velocity => return Err(read_only("set vx and vy, or start a move.")),
            Alive => return Err(read_only("call :remove().")),
            WorldPos => return Err(read_only("set pos.")),
            WorldAngle | WorldScale | Ground => return Err(misuse("is read only")),
            Scale | Z | Speed | Alpha | TextSize | Radius | Vx | Vy | Gravity | Zoom => {
                let number = self.numbers(world, id, arg)?[0];
                number_field::set(
                    &mut world.entities,
                    &mut world.camera,
                    id,
                    self.number_fields()[0],
                    number,
                );
            }
        }
        Ok(())
    }
}

fn read_only(instead: &str) -> NativeError {
    misuse_with("is read only", instead.to_owned())
}

fn point_or_name(world: &World, arg: Arg, names: &[(&str, DVec2)]) -> Result<DVec2, NativeError> {
    if arg.value.pair().is_some() { arg.point(world) } else { arg.one_of(names) }
}

fn label(world: &mut World, id: EntityId) -> &mut Label {
    world.entities[id].art.edit().label.get_or_insert_default()
}

fn set_angle(world: &mut World, id: EntityId, angle: f64) {
    world.entities[id].angle = angle;
    world.entities.invalidate_bounds(id);
}

fn set_parent(world: &mut World, id: EntityId, parent: Option<EntityId>) -> Result<(), NativeError> {
    match parent {
        Some(parent) if !world.entities.is_alive(parent) => {
            Err(misuse("expects an entity, got one that has been removed"))
        }
        Some(_) if id == EntityId::CAMERA => Err(misuse("cannot be set on the camera; use camera:track")),
        _ => {
            let parent = parent.filter(|_| world.entities.is_alive(id));
            placement::set_parent(&mut world.entities, &mut world.index, id, parent).map_err(misuse)
        }
    }
}

fn set_rail(host: &mut Host, lua: &Lua, id: EntityId, arg: Arg) -> Result<(), NativeError> {
    let rail = arg.if_truthy(|rail| rail.path(&host.world))?;
    let is_list = arg.value.plain_table().is_some();
    let value = rail.clone().map(|rail| if is_list { lua.push_path(rail) } else { arg.value });
    host.objects.entities.store_field_value(id, "rail", value);
    placement::set_rail(&mut host.world.entities, id, rail);
    Ok(())
}

fn set_motion(host: &mut Host, id: EntityId, arg: Arg) -> Result<(), NativeError> {
    let motion = arg.if_truthy(|motion| {
        motion.value.shared::<Motion>().ok_or_else(|| motion.expected("a motion, such as path:over(seconds)"))
    })?;
    host.objects.entities.store_field_value(id, "motion", motion.is_some().then_some(arg.value));
    placement::set_motion(&mut host.world.entities, id, motion);
    Ok(())
}

fn set_sprite(host: &mut Host, id: EntityId, name: Option<String>) -> Result<(), NativeError> {
    match name {
        Some(name) if host.world.entities[id].sprite_name() == Some(&name) => {}
        Some(name) => {
            let sheet = host.assets.sprite(&name)?;
            animation::set_sprite(
                &mut host.world.entities,
                &host.world.time,
                &host.world.crowd,
                id,
                Some((Some(name.into()), sheet)),
            );
        }
        None => {
            animation::set_sprite(&mut host.world.entities, &host.world.time, &host.world.crowd, id, None)
        }
    }
    Ok(())
}

fn set_frame(world: &mut World, id: EntityId, arg: Arg) -> Result<(), NativeError> {
    let count = world.entities[id].sheet().map_or(0, |sheet| sheet.frames.len());
    let frame = arg.optional(Arg::integer)?;
    if frame.is_some_and(|frame| !(1..=count as i64).contains(&frame)) {
        return Err(arg.expected(&format!("one of the sprite's {count} frames, from 1")));
    }
    if let Some(animation) = animation::animation_mut(&mut world.entities, id) {
        animation.held_frame = frame.map(|frame| frame as usize - 1);
    }
    Ok(())
}

fn set_shape(world: &mut World, id: EntityId, arg: Arg) -> Result<(), NativeError> {
    let shape = arg.if_truthy(|shape| match shape.value.text() {
        Some(_) if shape.one_of(&[("rect", false), ("circle", true)])? => Ok(Shape::Circle),
        Some(_) => Ok(Shape::Rect),
        None => Ok(Shape::Polygon(Rc::new(Outline::new(shape.outline(world)?, true)))),
    })?;
    let entity = &mut world.entities[id];
    entity.art.edit().shape = shape;
    entity.hides_shape = false;
    Ok(())
}

fn set_hitbox(world: &mut World, id: EntityId, arg: Arg) -> Result<(), NativeError> {
    let size = arg.if_truthy(Arg::size)?;
    let extras = world.entities[id].extras.edit();
    extras.hitbox = size;
    extras.is_intangible = arg.value.flag() == Some(false);
    Ok(())
}

fn set_color(world: &mut World, id: EntityId, arg: Arg) -> Result<(), NativeError> {
    let color = arg.color()?;
    let entity = &mut world.entities[id];
    let appearance = entity.appearance.edit();
    appearance.color = color;
    appearance.color_name = arg.value.text().map(Rc::from);
    entity.hides_shape = false;
    Ok(())
}

fn set_font(host: &mut Host, id: EntityId, name: Option<String>) -> Result<(), NativeError> {
    let font = name.map(|name| host.assets.font(&name).map(|file| (name.into(), file.into())));
    label(&mut host.world, id).font = font.transpose()?;
    Ok(())
}

fn set_remember(host: &mut Host, lua: &Lua, id: EntityId, arg: Arg) -> Result<(), NativeError> {
    let seconds = arg.if_truthy(Arg::non_negative)?.unwrap_or(0.0);
    if seconds > MAX_HISTORY_SECONDS {
        return Err(arg.expected("at most 3600 seconds"));
    }
    host.objects.entities.charge(lua, id, "past", position_history::bytes_for(&host.world.time, seconds))?;
    position_history::set_history_seconds(&mut host.world.entities, id, seconds);
    Ok(())
}

fn set_direction(world: &mut World, id: EntityId, arg: Arg) -> Result<(), NativeError> {
    let direction = arg.one_of(&DIRECTIONS)?;
    if let Some(parallax) = parallax::parallax_mut(&mut world.entities, id) {
        parallax.direction = direction;
    }
    Ok(())
}

fn set_behavior(
    host: &mut Host,
    lua: &Lua,
    id: EntityId,
    behavior: Option<Value>,
) -> Result<(), NativeError> {
    fill::change_defaults(
        host,
        lua,
        id,
        None,
        behavior.and_then(|behavior| definition_field(behavior, "defaults").table()),
    )?;
    behaviors::attach(host, lua, id, behavior)
}
