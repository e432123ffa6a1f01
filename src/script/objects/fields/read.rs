//! Reading an entity's built-in fields.

use glam::DVec2;

use super::{ALIGNS, ANCHORS, DIRECTIONS, FLIPS, Field};
use crate::content::Solid;
use crate::lua::{Kind, Lua, Value};
use crate::script::Host;
use crate::world::{EntityId, Shape, Spot, animation, number_field, placement, position_history};

fn push_name<'a, T: PartialEq>(lua: &'a Lua, names: &[(&str, T)], value: &T) -> Option<Value<'a>> {
    names.iter().find(|(_, meaning)| meaning == value).map(|(name, _)| lua.push_text(name))
}

impl Field {
    pub fn push<'a>(self, host: &Host, lua: &'a Lua, id: EntityId) -> Value<'a> {
        let world = &host.world;
        let text = |text: &str| lua.push_text(text);
        let entity = &world.entities[id];
        let place = world.entities.place(id);
        let point = |point: DVec2| lua.push_plain(point + 0.0);
        let label = entity.art.label.as_deref();
        match self {
            Field::Name => lua.push_optional(entity.name(), text),
            Field::Tags => lua.push_list(entity.tags(), |tag| text(tag)),
            Field::Ignores => lua.push_list(&entity.extras.ignores, |tag| text(tag)),
            Field::Hud => lua.push_bool(entity.hud),
            Field::Depth => lua.push_bool(place.uses_depth),
            Field::Visible => lua.push_bool(entity.visible),
            Field::Alive => lua.push_bool(entity.alive),
            Field::Parent => {
                lua.push_optional(entity.parent(), |parent| host.objects.entities.push(lua, parent))
            }
            Field::Ground => {
                lua.push_optional(world.entities.ground(id), |ground| host.objects.entities.push(lua, ground))
            }
            Field::Rail => lua.push_optional(entity.rail(), |rail| {
                host.objects
                    .entities
                    .push_field_value(lua, id, "rail")
                    .unwrap_or_else(|| lua.push_path(rail.clone()))
            }),
            Field::Motion => lua.push_optional(entity.motion(), |motion| {
                let new_value = || lua.push_shared(Kind::MOTION, motion.clone(), 0);
                host.objects.entities.push_field_value(lua, id, "motion").unwrap_or_else(new_value)
            }),
            Field::Pos => point(place.pos),
            Field::Facing => point(place.facing),
            Field::Size => point(entity.size()),
            Field::Hitbox if entity.extras.is_intangible => lua.push_bool(false),
            Field::Hitbox => point(entity.local_hitbox().size()),
            Field::WorldPos => point(world.entities.world_pos(id)),
            Field::Velocity => point(if entity.alive {
                placement::velocity_of(&world.entities, &world.time, id)
            } else {
                DVec2::ZERO
            }),
            Field::WorldAngle => lua.push_number(world.entities.transform(id).angle),
            Field::WorldScale => lua.push_number(world.entities.transform(id).scale),
            Field::Sprite => lua.push_optional(entity.sprite_name(), text),
            Field::Frame => lua.push_optional(entity.sheet(), |_| {
                lua.push_integer(
                    animation::current_frame(&world.entities, &world.time, &world.cues, entity).0 as i64 + 1,
                )
            }),
            Field::Shape => match &entity.art.shape {
                None if entity.text().is_some() || entity.sheet().is_some() => lua.push_nil(),
                None | Some(Shape::Rect) => text("rect"),
                Some(Shape::Circle) => text("circle"),
                Some(Shape::Polygon(outline)) => lua.push_list(&outline.points, |corner| point(*corner)),
            },
            Field::Color => entity
                .appearance
                .color_name
                .as_deref()
                .map_or_else(|| lua.push_list(entity.appearance.color.0, |it| lua.push_number(it)), text),
            Field::Flip => {
                push_name(lua, &FLIPS[1..], &entity.flip).unwrap_or_else(|| lua.push_bool(entity.flip.x))
            }
            Field::Anchor => {
                push_name(lua, &ANCHORS, &entity.art.anchor).unwrap_or_else(|| point(entity.art.anchor))
            }
            Field::Text => lua.push_optional(entity.text(), |(content, _)| text(content)),
            Field::Font => {
                lua.push_optional(label.and_then(|label| label.font.as_ref()), |(name, _)| text(name))
            }
            Field::Align => label
                .and_then(|label| push_name(lua, &ALIGNS, &label.align?))
                .unwrap_or_else(|| lua.push_nil()),
            Field::Solid if entity.solid == Some(Solid::Top) => text("top"),
            Field::Solid => lua.push_bool(entity.solid == Some(Solid::Yes)),
            Field::Stand => lua.push_optional(entity.extras.stand, |stand| match stand {
                Spot::Point(place) => point(place),
                Spot::Entity(target) => host.objects.entities.push(lua, target),
            }),
            Field::Remember => lua
                .push_optional(position_history::history_seconds(&world.entities, id), |seconds| {
                    lua.push_number(seconds)
                }),
            Field::Direction => entity
                .scroll_direction()
                .and_then(|direction| push_name(lua, &DIRECTIONS, &direction))
                .unwrap_or_else(|| lua.push_nil()),
            Field::State => lua.push_optional(host.objects.entities.state_of(id), text),
            Field::Behavior => {
                lua.push_optional(host.objects.entities.behavior_of(id), |behavior| lua.push_ref(behavior))
            }
            number => lua.push_number(number_field::get(
                &world.entities,
                &world.camera,
                id,
                number.number_fields()[0],
            )),
        }
    }
}
