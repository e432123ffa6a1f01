//! Fast paths for the calls that scripts make several times per entity per tick. Each returns exactly what its binding
//! would.

use glam::DVec2;

use super::points::axis;
use super::{Field, GLOBALS};
use crate::lua::{
    Answer, Answers, FastPath, FastPathEntry, Kind, Lua, Metamethod, Native, Operand, Table, Value,
};
use crate::script::Host;
use crate::script::values::read::MAX_MAGNITUDE;
use crate::world::{EntityId, NumberField, World, number_field};

/// Each entry has a class (`None` for a global), a name and a fast path.
static FUNCTIONS: [(Option<Kind>, &str, FastPathEntry<Host>); 2] =
    [(None, "find", FastPathEntry::of::<Find>()), (Some(Kind::ENTITY), "sees", FastPathEntry::of::<Sees>())];

static METAMETHODS: [(Kind, Metamethod, FastPathEntry<Host>); 7] = [
    (Kind::ENTITY, Metamethod::Index, FastPathEntry::of::<ReadEntity>()),
    (Kind::ENTITY, Metamethod::NewIndex, FastPathEntry::of::<WriteEntity>()),
    (Kind::POINT, Metamethod::Index, FastPathEntry::of::<ReadPoint>()),
    (Kind::POINT, Metamethod::Add, FastPathEntry::of::<Arithmetic<'+'>>()),
    (Kind::POINT, Metamethod::Subtract, FastPathEntry::of::<Arithmetic<'-'>>()),
    (Kind::POINT, Metamethod::Multiply, FastPathEntry::of::<Arithmetic<'*'>>()),
    (Kind::POINT, Metamethod::Divide, FastPathEntry::of::<Arithmetic<'/'>>()),
];

fn fast_path(class: Option<Kind>, name: &str) -> Option<&'static FastPathEntry<Host>> {
    FUNCTIONS.iter().find(|entry| (entry.0, entry.1) == (class, name)).map(|entry| &entry.2)
}

/// Pushes a method, with its fast path if it has one.
pub fn push_method<'a>(lua: &'a Lua, class: Kind, native: &'static Native<Host>) -> Value<'a> {
    match fast_path(Some(class), native.0) {
        Some(fast_path) => lua.push_native_with_fast_path(fast_path, native),
        None => lua.push_native(native, None),
    }
}

pub fn install(lua: &Lua, globals: Table) {
    for native in GLOBALS.iter().copied().flatten() {
        if let Some(fast_path) = fast_path(None, native.0) {
            lua.scope(|| globals.set(native.0, lua.push_native_with_fast_path(fast_path, native)));
        }
    }
    for (kind, event, fast_path) in &METAMETHODS {
        lua.set_fast_metamethod(*kind, *event, fast_path);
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
fn factor(operand: Operand) -> Option<DVec2> {
    operand.number().map(DVec2::splat).or_else(|| operand.plain())
}

#[inline(always)]
fn new_point(answers: Answers, point: DVec2) -> Option<Answer> {
    point.is_finite().then(|| answers.plain(point + 0.0))?
}

struct Find;

impl FastPath<Host> for Find {
    #[inline(always)]
    fn try_call<'a>(host: &mut Host, answers: Answers<'a>, [name, ..]: [Operand; 3]) -> Option<Answer<'a>> {
        let id = host.world.entities.names().first(name.bytes()?)?;
        Some(answers.of_ref(host.objects.entities.table_of(id)?))
    }
}

/// A watcher is out of range of its target in most ticks.
struct Sees;

impl FastPath<Host> for Sees {
    #[inline(always)]
    fn try_call<'a>(
        host: &mut Host,
        _: Answers<'a>,
        [this, target, range]: [Operand; 3],
    ) -> Option<Answer<'a>> {
        let entities = &host.world.entities;
        let distance = entities.world_pos(entity(this)?).distance(entities.world_pos(entity(target)?));
        (0.0..distance).contains(&range.number()?).then_some(Answer::FALSE)
    }
}

struct ReadEntity;

impl FastPath<Host> for ReadEntity {
    #[inline(always)]
    fn try_call<'a>(
        host: &mut Host,
        answers: Answers<'a>,
        [this, key, _]: [Operand; 3],
    ) -> Option<Answer<'a>> {
        let id = entity(this)?;
        match axis(key.name()?) {
            Some(axis) => Some(Answer::number(host.world.entities.place(id).pos[axis])),
            None => read_other_field(host, answers, id, key),
        }
    }
}

#[inline(never)]
fn read_other_field<'a>(
    host: &mut Host,
    answers: Answers<'a>,
    id: EntityId,
    key: Operand,
) -> Option<Answer<'a>> {
    let world = &host.world;
    match Field::from_bytes(key.name()?) {
        None => answers.method(Kind::ENTITY, key),
        Some(Field::Pos) => new_point(answers, world.entities.place(id).pos),
        Some(Field::Ground) => {
            let ground = world.entities.ground(id).and_then(|it| host.objects.entities.table_of(it));
            Some(ground.map_or(Answer::NIL, |table| answers.of_ref(table)))
        }
        Some(field @ (Field::Vx | Field::Vy | Field::Speed | Field::Angle)) => Some(Answer::number(
            number_field::get(&world.entities, &world.camera, id, field.number_fields()[0]),
        )),
        Some(_) => None,
    }
}

struct WriteEntity;

impl FastPath<Host> for WriteEntity {
    #[inline(always)]
    fn try_call<'a>(host: &mut Host, _: Answers<'a>, [this, key, value]: [Operand; 3]) -> Option<Answer<'a>> {
        let id = entity(this)?;
        let Some(axis) = axis(key.name()?) else { return write_other_field(&mut host.world, id, key, value) };
        let pos = host.world.entities.place(id).pos;
        let to = if axis == 0 { pos.with_x(number(value)?) } else { pos.with_y(number(value)?) };
        host.world.entities.teleport(id, to);
        Some(Answer::NIL)
    }
}

#[inline(never)]
fn write_other_field<'a>(
    world: &mut World,
    id: EntityId,
    key: Operand,
    value: Operand,
) -> Option<Answer<'a>> {
    match key.name()? {
        b"pos" => {
            world.entities.teleport(id, point(value).filter(|it| it.abs().max_element() <= MAX_MAGNITUDE)?)
        }
        [b'v', letter] => {
            let field = NumberField::Velocity(axis(&[*letter])? as u8);
            number_field::set(&mut world.entities, &mut world.camera, id, field, number(value)?);
        }
        _ => return None,
    }
    Some(Answer::NIL)
}

struct ReadPoint;

impl FastPath<Host> for ReadPoint {
    #[inline(always)]
    fn try_call<'a>(_: &mut Host, answers: Answers<'a>, [this, key, _]: [Operand; 3]) -> Option<Answer<'a>> {
        let point: DVec2 = this.plain()?;
        match axis(key.name()?) {
            Some(axis) => Some(Answer::number(point[axis])),
            None => answers.method(Kind::POINT, key),
        }
    }
}

struct Arithmetic<const SIGN: char>;

impl<const SIGN: char> FastPath<Host> for Arithmetic<SIGN> {
    #[inline(always)]
    fn try_call<'a>(
        _: &mut Host,
        answers: Answers<'a>,
        [left, right, _]: [Operand; 3],
    ) -> Option<Answer<'a>> {
        let result = match SIGN {
            '+' => point(left)? + point(right)?,
            '-' => point(left)? - point(right)?,
            '*' => factor(left)? * factor(right)?,
            _ => factor(left)? / factor(right)?,
        };
        new_point(answers, result)
    }
}
