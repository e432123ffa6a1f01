//! An entity's built-in fields: their names, and reading and writing each.

use std::rc::Rc;

use glam::{BVec2, DVec2};

use super::parallax::DIRECTIONS;
use crate::content::Solid;
use crate::motion::{Motion, Path};
use crate::script::Host;
use crate::script::errors::{misuse, misuse_with};
use crate::script::raw::{Kind, Lua, Stop, Value};
use crate::script::read::Arg;
use crate::world::{Dial, EntityId, Outline, Shape, Spot, World};

macro_rules! fields {
    ($($field:ident $name:literal)*) => {
        /// In the order that `spawn` sets them: what gives a point its meaning comes before the point.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Field { $($field),* }

        impl Field {
            pub const ALL: &[Field] = &[$(Field::$field),*];

            #[inline(always)]
            pub fn named(key: Value) -> Option<Field> {
                key.with_bytes(#[inline(always)] |key| match key { $($name => Some(Field::$field),)* _ => None }).flatten()
            }

            pub fn name(self) -> &'static str {
                str::from_utf8(match self { $(Field::$field => $name),* }).expect("the names are ASCII")
            }
        }
    };
}

fields! {
    Name b"name" Tags b"tags" Hud b"hud" Parent b"parent" Rail b"rail" Motion b"motion" Depth b"depth"
    Pos b"pos" X b"x" Y b"y" Angle b"angle" Scale b"scale" Z b"z" Speed b"speed" Facing b"facing"
    Sprite b"sprite" Frame b"frame" Shape b"shape" Size b"size" Color b"color" Alpha b"alpha" Visible b"visible"
    Flip b"flip" Anchor b"anchor" Text b"text" Font b"font" TextSize b"text_size" Align b"align"
    Solid b"solid" Hitbox b"hitbox" Radius b"radius" Ignores b"ignores" Stand b"stand"
    Vx b"vx" Vy b"vy" Gravity b"gravity" Remember b"remember" Zoom b"zoom" Direction b"direction"
    State b"state" Behavior b"behavior"
    WorldPos b"world_pos" WorldAngle b"world_angle" WorldScale b"world_scale" Velocity b"velocity"
    Alive b"alive" Ground b"ground"
}

const ANCHORS: [(&str, DVec2); 3] =
    [("center", DVec2::splat(0.5)), ("feet", DVec2::new(0.5, 1.0)), ("top_left", DVec2::ZERO)];
const ALIGNS: [(&str, f64); 3] = [("left", 0.0), ("center", 0.5), ("right", 1.0)];
const FLIPS: [(&str, BVec2); 3] =
    [("horizontal", BVec2::new(true, false)), ("vertical", BVec2::new(false, true)), ("both", BVec2::TRUE)];
const MOST_CORNERS: usize = 10_000;

fn push_name<'a, T: PartialEq>(lua: &'a Lua, names: &[(&str, T)], value: &T) -> Option<Value<'a>> {
    names.iter().find(|(_, meaning)| meaning == value).map(|(name, _)| lua.push_text(name))
}

pub fn solid(arg: Arg) -> Result<Solid, Stop> {
    match arg.value.text() {
        Some(_) => arg.one_of(&[("top", Solid::Top)]),
        None => arg
            .flag()
            .map(|solid| if solid { Solid::Yes } else { Solid::No })
            .map_err(|_| arg.expected("true, false or \"top\"")),
    }
}

pub fn outline(arg: Arg, world: &World) -> Result<Vec<DVec2>, Stop> {
    let points = arg.value.shared::<Path>().map_or_else(|| arg.points(world), |path| Ok(path.outline()))?;
    match points.len() {
        3..=MOST_CORNERS => Ok(points),
        count => Err(misuse(format!("expects a polygon of 3 to {MOST_CORNERS} points, got {count}"))),
    }
}

impl Field {
    pub const INSPECTED: &[Field] = {
        use Field::*;
        &[Name, Tags, Pos, WorldPos, Velocity, Speed, Facing, Angle, Scale, Z, Size, Sprite, Text, Solid]
    };

    /// Whether it changes what an entity covers, or whether that is a wall.
    fn is_indexed(self) -> bool {
        use Field::*;
        matches!(
            self,
            Hud | Parent
                | Rail
                | Motion
                | Depth
                | Sprite
                | Shape
                | Size
                | Hitbox
                | Anchor
                | Text
                | Align
                | Solid
        )
    }

    /// Some names are built in only for the camera, a parallax or what has a behavior, and are the script's own elsewhere.
    #[inline(always)]
    pub fn of(key: Value, host: &mut Host, id: EntityId) -> Option<Field> {
        Field::named(key).filter(|field| match field {
            Field::Zoom => id == host.world.camera.id,
            Field::Direction => host.world.parallax(id).is_some(),
            Field::State => host.state_of(id).is_some() || host.runner(id).is_some(),
            _ => true,
        })
    }

    /// The numbers that make it up, if a tween can move it.
    pub fn dials(self) -> &'static [Dial] {
        match self {
            Field::Pos => &[Dial::Pos(0), Dial::Pos(1)],
            Field::Size => &[Dial::Size(0), Dial::Size(1)],
            Field::Hitbox => &[Dial::Hitbox(0), Dial::Hitbox(1)],
            Field::Color => &[Dial::Color(0), Dial::Color(1), Dial::Color(2), Dial::Color(3)],
            Field::X => &[Dial::Pos(0)],
            Field::Y => &[Dial::Pos(1)],
            Field::Vx => &[Dial::Velocity(0)],
            Field::Vy => &[Dial::Velocity(1)],
            Field::Angle => &[Dial::Angle],
            Field::Scale => &[Dial::Scale],
            Field::Z => &[Dial::Z],
            Field::Alpha => &[Dial::Alpha],
            Field::Speed => &[Dial::Speed],
            Field::Radius => &[Dial::Radius],
            Field::Gravity => &[Dial::Gravity],
            Field::TextSize => &[Dial::TextSize],
            Field::Zoom => &[Dial::Zoom],
            _ => &[],
        }
    }

    /// A value for a field that has dials, as a number for each.
    pub fn numbers(self, world: &World, id: EntityId, arg: Arg) -> Result<[f64; 4], Stop> {
        let pair = |point: DVec2| [point.x, point.y, 0.0, 0.0];
        Ok(match self {
            Field::Pos => pair(world.spot_for(id, arg.spot()?)),
            Field::Size | Field::Hitbox => pair(arg.size()?),
            Field::Color => arg.color()?.0,
            Field::Speed | Field::Radius | Field::TextSize => [arg.amount()?; 4],
            Field::Zoom => [arg.positive()?; 4],
            _ => [arg.number()?; 4],
        })
    }

    pub fn push<'a>(self, host: &Host, lua: &'a Lua, id: EntityId) -> Value<'a> {
        let (world, text) = (&host.world, |text: &str| lua.push_text(text));
        let (entity, place, point) =
            (&world.entities[id], world.entities.place(id), |point: DVec2| lua.push_plain(point + 0.0));
        let label = entity.art.label.as_deref();
        match self {
            Field::Name => lua.push_maybe(entity.name(), text),
            Field::Tags => lua.push_list(entity.tags(), |tag| text(tag)),
            Field::Ignores => lua.push_list(&entity.extras.ignores, |tag| text(tag)),
            Field::Hud => lua.push_bool(entity.hud),
            Field::Depth => lua.push_bool(place.deep),
            Field::Visible => lua.push_bool(entity.visible),
            Field::Alive => lua.push_bool(entity.alive),
            Field::Parent => lua.push_maybe(entity.parent(), |parent| host.push_entity(lua, parent)),
            Field::Ground => lua.push_maybe(world.ground(id), |ground| host.push_entity(lua, ground)),
            Field::Rail => {
                lua.push_maybe(entity.rail().cloned(), |rail| host.push_known(lua, Kind::Path, rail, 0))
            }
            Field::Motion => lua
                .push_maybe(entity.motion().cloned(), |motion| host.push_known(lua, Kind::Motion, motion, 0)),
            Field::Pos => point(place.pos),
            Field::Facing => point(place.facing),
            Field::Size => point(entity.size()),
            Field::Hitbox => point(entity.hit_area().size()),
            Field::WorldPos => point(world.world_pos(id)),
            Field::Velocity => point(if entity.alive { world.velocity(id) } else { DVec2::ZERO }),
            Field::WorldAngle => lua.push_number(world.frame(id).angle),
            Field::WorldScale => lua.push_number(world.frame(id).scale),
            Field::Sprite => lua.push_maybe(entity.sprite_name(), text),
            Field::Frame => {
                lua.push_maybe(entity.sheet(), |_| lua.push_integer(world.frame_shown(entity).0 as i64 + 1))
            }
            Field::Shape => match &entity.art.shape {
                None if entity.text().is_some() || entity.sheet().is_some() => lua.push_nil(),
                None | Some(Shape::Rect) => text("rect"),
                Some(Shape::Circle) => text("circle"),
                Some(Shape::Polygon(outline)) => lua.push_list(&outline.points, |corner| point(*corner)),
            },
            Field::Color => entity
                .looks
                .color_name
                .as_deref()
                .map_or_else(|| lua.push_list(entity.looks.color.0, |it| lua.push_number(it)), text),
            Field::Flip => {
                push_name(lua, &FLIPS[1..], &entity.flip).unwrap_or_else(|| lua.push_bool(entity.flip.x))
            }
            Field::Anchor => {
                push_name(lua, &ANCHORS, &entity.art.anchor).unwrap_or_else(|| point(entity.art.anchor))
            }
            Field::Text => lua.push_maybe(entity.text(), |(words, _)| text(words)),
            Field::Font => {
                lua.push_maybe(label.and_then(|label| label.font.as_ref()), |(name, _)| text(name))
            }
            Field::Align => label
                .and_then(|label| push_name(lua, &ALIGNS, &label.align?))
                .unwrap_or_else(|| lua.push_nil()),
            Field::Solid if entity.solid == Some(Solid::Top) => text("top"),
            Field::Solid => lua.push_bool(entity.solid == Some(Solid::Yes)),
            Field::Stand => lua.push_maybe(entity.extras.stand, |stand| match stand {
                Spot::Point(place) => point(place),
                Spot::Entity(mark) => host.push_entity(lua, mark),
            }),
            Field::Remember => lua.push_maybe(world.remembers(id), |seconds| lua.push_number(seconds)),
            Field::Direction => entity
                .scrolls()
                .and_then(|way| push_name(lua, &DIRECTIONS, &way))
                .unwrap_or_else(|| lua.push_nil()),
            Field::State => lua.push_maybe(host.state_of(id), text),
            Field::Behavior => lua.push_maybe(host.behavior_of(id), |behavior| lua.push_ref(behavior)),
            number => lua.push_number(world.dial(id, number.dials()[0])),
        }
    }

    pub fn set(self, host: &mut Host, lua: &Lua, id: EntityId, value: Value) -> Result<(), Stop> {
        self.write(host, lua, id, value.called("")).map_err(|stop| stop.about(self.name()))
    }

    fn write(self, host: &mut Host, lua: &Lua, id: EntityId, arg: Arg) -> Result<(), Stop> {
        let world = &mut host.world;
        let (pos, entity) = (world.entities.place(id).pos, &mut world.entities[id]);
        match self {
            Field::Pos => world.entities.jump(id, world.spot_for(id, arg.spot()?)),
            Field::X => world.entities.jump(id, pos.with_x(arg.number()?)),
            Field::Y => world.entities.jump(id, pos.with_y(arg.number()?)),
            Field::Angle => {
                entity.angle = arg.number()?;
                world.entities.touch(id)
            }
            Field::Name => world.entities.set_name(id, arg.maybe(Arg::text)?.map(Rc::from)),
            Field::Tags => world.entities.set_tags(id, arg.names()?),
            Field::Ignores => entity.extras.edit().ignores = arg.names()?,
            Field::Hud => entity.hud = arg.flag()?,
            Field::Visible => entity.visible = arg.flag()?,
            Field::Depth => world.entities.place_mut(id).deep = arg.flag()?,
            Field::Parent => match arg.unless_off(Arg::entity)? {
                Some(parent) if !world.entities.is_alive(parent) => {
                    return Err(misuse("expects an entity, got one that has been removed"));
                }
                Some(_) if id == world.camera.id => {
                    return Err(misuse("cannot be set on the camera; use camera:track"));
                }
                parent => {
                    world.set_parent(id, parent.filter(|_| world.entities.is_alive(id))).map_err(misuse)?
                }
            },
            Field::Rail => world.set_rail(id, arg.unless_off(|rail| super::paths::path(rail, world))?),
            Field::Motion => world.set_motion(
                id,
                arg.unless_off(|it| {
                    it.value
                        .shared::<Motion>()
                        .ok_or_else(|| it.expected("a motion, such as path:over(seconds)"))
                })?,
            ),
            Field::Facing => world
                .entities
                .face(id, arg.value.pair().map_or_else(|| arg.one_of(&DIRECTIONS), |_| arg.point(world))?),
            Field::Sprite => match arg.unless_off(Arg::text)? {
                Some(name) if entity.sprite_name() == Some(&name) => {}
                name => world.set_sprite(
                    id,
                    name.map(|name| host.assets.sprite(&name).map(|sheet| (Some(name.into()), sheet)))
                        .transpose()?,
                ),
            },
            Field::Frame => {
                let (count, frame) =
                    (entity.sheet().map_or(0, |sheet| sheet.frames.len()), arg.maybe(Arg::whole)?);
                if frame.is_some_and(|frame| !(1..=count as i64).contains(&frame)) {
                    return Err(arg.expected(&format!("one of the sprite's {count} frames, from 1")));
                }
                if let Some(animation) = world.animation(id) {
                    animation.held = frame.map(|frame| frame as usize - 1);
                }
            }
            Field::Shape => {
                let shape = arg.unless_off(|shape| match shape.value.text() {
                    Some(_) => Ok(if shape.one_of(&[("rect", false), ("circle", true)])? {
                        Shape::Circle
                    } else {
                        Shape::Rect
                    }),
                    None => Ok(Shape::Polygon(Rc::new(Outline::new(outline(shape, world)?, true)))),
                })?;
                (world.entities[id].art.edit().shape, world.entities[id].bare) = (shape, false);
            }
            Field::Size => entity.looks.edit().size = arg.maybe(Arg::size)?,
            Field::Hitbox => entity.extras.edit().hitbox = arg.maybe(Arg::size)?,
            Field::Color => {
                (entity.looks.edit().color, entity.looks.edit().color_name, entity.bare) =
                    (arg.color()?, arg.value.text().map(Rc::from), false)
            }
            Field::Flip => {
                entity.flip =
                    arg.flag().map(|flip| BVec2::new(flip, false)).or_else(|_| arg.one_of(&FLIPS))?
            }
            Field::Anchor => {
                world.entities[id].art.edit().anchor =
                    arg.value.pair().map_or_else(|| arg.one_of(&ANCHORS), |_| arg.point(world))?
            }
            Field::Text => {
                entity.art.edit().label.get_or_insert_default().text = arg.unless_off(Arg::words)?
            }
            Field::Align => {
                entity.art.edit().label.get_or_insert_default().align =
                    arg.maybe(|align| align.one_of(&ALIGNS))?
            }
            Field::Font => {
                let font = arg
                    .maybe(Arg::text)?
                    .map(|name| host.assets.font(&name).map(|file| (name.into(), file.into())));
                entity.art.edit().label.get_or_insert_default().font = font.transpose()?;
            }
            Field::Solid => entity.solid = arg.maybe(solid)?,
            Field::Stand => entity.extras.edit().stand = arg.maybe(Arg::spot)?,
            Field::Remember => match arg.unless_off(Arg::amount)?.unwrap_or(0.0) {
                seconds if seconds <= World::LONGEST_MEMORY => {
                    host.charge(lua, id, "past", host.world.memory_bytes(seconds))?;
                    host.world.set_remember(id, seconds);
                }
                _ => return Err(arg.expected("at most 3600 seconds")),
            },
            Field::Direction => {
                let direction = arg.one_of(&DIRECTIONS)?;
                if let Some(parallax) = world.parallax(id) {
                    parallax.direction = direction;
                }
            }
            Field::State => host.set_state(lua, id, &arg.text()?)?,
            Field::Behavior => {
                let behavior = arg.unless_off(super::behavior::behavior)?;
                host.change_defaults(
                    lua,
                    id,
                    None,
                    behavior.and_then(|it| crate::script::behaviors::part(it, "defaults").table()),
                )?;
                host.attach(lua, id, behavior)?;
            }
            Field::WorldPos
            | Field::WorldAngle
            | Field::WorldScale
            | Field::Velocity
            | Field::Alive
            | Field::Ground => {
                let instead = [
                    (Field::Velocity, "set vx and vy, or start a move."),
                    (Field::Alive, "call :remove()."),
                    (Field::WorldPos, "set pos."),
                ];
                return Err(misuse_with(
                    "is read only",
                    instead.iter().find(|it| it.0 == self).map(|it| it.1.to_owned()),
                ));
            }
            number => world.turn_dial(id, number.dials()[0], number.numbers(world, id, arg)?[0]),
        }
        if self.is_indexed() {
            host.world.reindex(id);
        }
        Ok(())
    }
}
