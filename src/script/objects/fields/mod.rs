//! An entity's built-in fields: their names, reading and writing them, and filling them in on a new entity.

pub mod fill;
mod read;
mod write;

use glam::{BVec2, DVec2};

use super::behaviors;
use crate::lua::Value;
use crate::script::Host;
use crate::script::values::errors::NativeError;
use crate::script::values::read::Arg;
use crate::world::{EntityId, NumberField, World, parallax};

macro_rules! fields {
    ($($field:ident $name:literal)*) => {
        /// Listed in the order in which `spawn` sets them. Fields that decide what a position means, such as `parent`,
        /// come before `pos`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Field { $($field),* }

        impl Field {
            pub const ALL: &[Field] = &[$(Field::$field),*];

            #[inline(always)]
            pub fn named(key: Value) -> Option<Field> {
                key.with_bytes(Field::from_bytes).flatten()
            }

            #[inline(always)]
            pub fn from_bytes(key: &[u8]) -> Option<Field> {
                match key { $($name => Some(Field::$field),)* _ => None }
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
pub const DIRECTIONS: [(&str, DVec2); 4] =
    [("left", DVec2::NEG_X), ("right", DVec2::X), ("up", DVec2::NEG_Y), ("down", DVec2::Y)];
const ALIGNS: [(&str, f64); 3] = [("left", 0.0), ("center", 0.5), ("right", 1.0)];
const FLIPS: [(&str, BVec2); 3] =
    [("horizontal", BVec2::new(true, false)), ("vertical", BVec2::new(false, true)), ("both", BVec2::TRUE)];

impl Field {
    /// The fields that say the most about an entity.
    pub const MAIN: &[Field] = {
        use Field::*;
        &[Name, Tags, Pos, WorldPos, Velocity, Speed, Facing, Angle, Scale, Z, Size, Sprite, Text, Solid]
    };

    /// The built-in fields that an entity has, with the main fields first. `x` and `y` are left to `pos`.
    pub fn all_of(host: &Host, id: EntityId) -> Vec<Field> {
        let entity = &host.world.entities[id];
        let others = Field::ALL.iter().filter(|field| match field {
            Field::X | Field::Y => false,
            Field::Zoom => id == EntityId::CAMERA,
            Field::TextSize => entity.text().is_some(),
            other => !Field::MAIN.contains(other),
        });
        Field::MAIN.iter().chain(others).copied().collect()
    }

    /// Whether the field affects the spatial index: the area that an entity covers, or whether the entity is a wall.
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

    /// Returns the built-in field that `key` names on this entity. Some names are built in only for the camera, a
    /// parallax or an entity with a behavior.
    #[inline(always)]
    pub fn of(key: Value, host: &mut Host, id: EntityId) -> Option<Field> {
        Field::named(key).filter(|field| match field {
            Field::Zoom => id == EntityId::CAMERA,
            Field::Direction => parallax::parallax_mut(&mut host.world.entities, id).is_some(),
            Field::State => {
                host.objects.entities.state_of(id).is_some()
                    || behaviors::live_runner(&host.world, &mut host.objects.entities, id).is_some()
            }
            _ => true,
        })
    }

    /// Returns the numbers that make up the field, or an empty slice if the field cannot be tweened.
    pub fn number_fields(self) -> &'static [NumberField] {
        match self {
            Field::Pos => &[NumberField::Pos(0), NumberField::Pos(1)],
            Field::Size => &[NumberField::Size(0), NumberField::Size(1)],
            Field::Hitbox => &[NumberField::Hitbox(0), NumberField::Hitbox(1)],
            Field::Color => {
                &[NumberField::Color(0), NumberField::Color(1), NumberField::Color(2), NumberField::Color(3)]
            }
            Field::X => &[NumberField::Pos(0)],
            Field::Y => &[NumberField::Pos(1)],
            Field::Vx => &[NumberField::Velocity(0)],
            Field::Vy => &[NumberField::Velocity(1)],
            Field::Angle => &[NumberField::Angle],
            Field::Scale => &[NumberField::Scale],
            Field::Z => &[NumberField::Z],
            Field::Alpha => &[NumberField::Alpha],
            Field::Speed => &[NumberField::Speed],
            Field::Radius => &[NumberField::Radius],
            Field::Gravity => &[NumberField::Gravity],
            Field::TextSize => &[NumberField::TextSize],
            Field::Zoom => &[NumberField::Zoom],
            _ => &[],
        }
    }

    /// Reads a value for this field as one number for each of its `number_fields`.
    pub fn numbers(self, world: &World, id: EntityId, arg: Arg) -> Result<[f64; 4], NativeError> {
        let pair = |point: DVec2| [point.x, point.y, 0.0, 0.0];
        Ok(match self {
            Field::Pos => pair(world.entities.local_spot_pos(id, arg.spot()?)),
            Field::Size | Field::Hitbox => pair(arg.size()?),
            Field::Color => arg.color()?.0,
            Field::Speed | Field::Radius | Field::TextSize => [arg.non_negative()?; 4],
            Field::Zoom => [arg.positive()?; 4],
            _ => [arg.number()?; 4],
        })
    }
}
