//! Fast paths for the calls that scripts make several times per entity per tick. Each returns exactly what its binding
//! would.

use glam::DVec2;

use super::points::axis;
use super::{Field, GLOBALS};
use crate::lua::{FastPath, FastPathEntry, FastPathResult, Kind, Lua, Native, Operand, Table, Value};
use crate::script::Host;
use crate::script::values::read::MAX_MAGNITUDE;
use crate::world::{EntityId, NumberField, number_field};

/// Each entry has a class (`None` for a global), a name and a fast path.
static FAST_PATHS: [(Option<Kind>, &str, FastPathEntry<Host>); 6] = [
    (None, "find", FastPathEntry::of::<Find>()),
    (Some(Kind::ENTITY), "__index", FastPathEntry::of::<ReadEntity>()),
    (Some(Kind::ENTITY), "__newindex", FastPathEntry::of::<WriteEntity>()),
    (Some(Kind::POINT), "__index", FastPathEntry::of::<ReadPoint>()),
    (Some(Kind::POINT), "__add", FastPathEntry::of::<Arithmetic<'+'>>()),
    (Some(Kind::POINT), "__sub", FastPathEntry::of::<Arithmetic<'-'>>()),
];

fn fast_path(class: Option<Kind>, name: &str) -> Option<&'static FastPathEntry<Host>> {
    FAST_PATHS.iter().find(|entry| (entry.0, entry.1) == (class, name)).map(|entry| &entry.2)
}

/// Pushes a native, with its fast path if it has one.
pub fn push<'a>(
    lua: &'a Lua,
    class: Kind,
    name: &str,
    native: &'static Native<Host>,
    bound: Option<Value>,
) -> Value<'a> {
    match fast_path(Some(class), name) {
        Some(fast_path) => lua.push_native_with_fast_path(fast_path, native, bound),
        None => lua.push_native(native, bound),
    }
}

pub fn install_globals(lua: &Lua, globals: Table) {
    for native in GLOBALS.iter().copied().flatten() {
        if let Some(fast_path) = fast_path(None, native.0) {
            lua.scope(|| globals.set(native.0, lua.push_native_with_fast_path(fast_path, native, None)));
        }
    }
}

#[inline(always)]
fn entity(operand: Operand) -> Option<EntityId> {
    operand.id_as(Kind::ENTITY).map(EntityId::from_bits)
}

#[inline(always)]
fn number(operand: Operand) -> Option<f64> {
    operand.number().filter(|number| number.abs() <= MAX_MAGNITUDE)
}

/// A `vec`, or a list of two numbers.
#[inline(always)]
fn point(operand: Operand) -> Option<DVec2> {
    operand
        .plain()
        .or_else(|| operand.first_two().and_then(|[x, y]| Some(DVec2::new(number(x)?, number(y)?))))
}

#[inline(always)]
fn new_point<'a>(point: DVec2) -> Option<FastPathResult<'a>> {
    point.is_finite().then(|| FastPathResult::plain(point + 0.0))
}

struct Find;

impl FastPath<Host> for Find {
    #[inline(always)]
    fn try_call<'a>(host: &'a mut Host, [name, ..]: [Operand<'a>; 3]) -> Option<FastPathResult<'a>> {
        let id = host.world.entities.names().first(name.bytes()?)?;
        host.objects.entities.table_of(id).map(FastPathResult::Ref)
    }
}

struct ReadEntity;

impl FastPath<Host> for ReadEntity {
    #[inline(always)]
    fn try_call<'a>(host: &'a mut Host, [this, key, _]: [Operand<'a>; 3]) -> Option<FastPathResult<'a>> {
        let id = entity(this)?;
        let name = key.bytes()?;
        let world = &host.world;
        if let Some(axis) = axis(name) {
            return Some(FastPathResult::Number(world.entities.place(id).pos[axis]));
        }
        match Field::from_bytes(name) {
            None => Some(FastPathResult::Bound(key)),
            Some(Field::Pos) => new_point(world.entities.place(id).pos),
            Some(Field::Ground) => world
                .entities
                .ground(id)
                .and_then(|it| host.objects.entities.table_of(it))
                .map(FastPathResult::Ref)
                .or(Some(FastPathResult::Nothing)),
            Some(field @ (Field::Vx | Field::Vy | Field::Speed | Field::Angle)) => {
                Some(FastPathResult::Number(number_field::get(
                    &world.entities,
                    &world.camera,
                    id,
                    field.number_fields()[0],
                )))
            }
            Some(_) => None,
        }
    }
}

struct WriteEntity;

impl FastPath<Host> for WriteEntity {
    #[inline(always)]
    fn try_call<'a>(host: &'a mut Host, [this, key, value]: [Operand<'a>; 3]) -> Option<FastPathResult<'a>> {
        let id = entity(this)?;
        let world = &mut host.world;
        let pos = world.entities.place(id).pos;
        match key.bytes()? {
            b"x" => world.entities.teleport(id, pos.with_x(number(value)?)),
            b"y" => world.entities.teleport(id, pos.with_y(number(value)?)),
            b"pos" => world
                .entities
                .teleport(id, point(value).filter(|it| it.abs().max_element() <= MAX_MAGNITUDE)?),
            b"vx" => number_field::set(
                &mut world.entities,
                &mut world.camera,
                id,
                NumberField::Velocity(0),
                number(value)?,
            ),
            b"vy" => number_field::set(
                &mut world.entities,
                &mut world.camera,
                id,
                NumberField::Velocity(1),
                number(value)?,
            ),
            _ => return None,
        }
        Some(FastPathResult::Nothing)
    }
}

struct ReadPoint;

impl FastPath<Host> for ReadPoint {
    #[inline(always)]
    fn try_call<'a>(_: &'a mut Host, [this, key, _]: [Operand<'a>; 3]) -> Option<FastPathResult<'a>> {
        let point: DVec2 = this.plain()?;
        Some(
            axis(key.bytes()?).map_or(FastPathResult::Bound(key), |axis| FastPathResult::Number(point[axis])),
        )
    }
}

struct Arithmetic<const SIGN: char>;

impl<const SIGN: char> FastPath<Host> for Arithmetic<SIGN> {
    #[inline(always)]
    fn try_call<'a>(_: &'a mut Host, [left, right, _]: [Operand<'a>; 3]) -> Option<FastPathResult<'a>> {
        let (left, right) = (point(left)?, point(right)?);
        new_point(if SIGN == '+' { left + right } else { left - right })
    }
}
