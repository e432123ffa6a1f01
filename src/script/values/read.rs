//! Reading arguments and options, with errors that say what was expected and what came.

use std::rc::Rc;

use glam::DVec2;

use super::errors::{NativeError, misuse, misuse_with};
use crate::content::{Color, Solid, did_you_mean};
use crate::lua::{Kind, Lua, Number, Plain, PlainNumber, Table, Type, Value};
use crate::motion::Path;
use crate::world::{EntityId, Spot, World};

/// The limit on any number given to Retake, so that no sum or square of such numbers overflows.
pub const MAX_MAGNITUDE: f64 = 1e15;
const MAX_CORNERS: usize = 10_000;
const MAX_LIST_LENGTH: i64 = 1_000_000;

impl PlainNumber for Number<2> {
    type Data = DVec2;
}

impl Plain for DVec2 {
    type Number = Number<2>;
}

pub fn describe(value: Value) -> String {
    let kinds = [
        (Kind::ENTITY, "an entity"),
        (Kind::POINT, "a point"),
        (Kind::ACTION, "an action"),
        (Kind::BEHAVIOR, "a behavior"),
    ];
    let more = [
        (Kind::CUTSCENE, "a cutscene"),
        (Kind::TIMER, "a timer"),
        (Kind::PATH, "a path"),
        (Kind::MOTION, "a motion"),
    ];
    if let Some((_, name)) = kinds.iter().chain(&more).find(|(kind, _)| value.is(*kind)) {
        return (*name).to_owned();
    }
    match value.type_of() {
        Type::Nil => "nil".to_owned(),
        Type::Boolean => value.is_truthy().to_string(),
        Type::Number if value.number().is_some_and(f64::is_nan) => "NaN".to_owned(),
        Type::Number => value.numeral().unwrap_or_default(),
        Type::Text => format!(
            "the string \"{}\"",
            value.text().unwrap_or_default().chars().take(60).collect::<String>()
        ),
        Type::Table => "a table".to_owned(),
        Type::Function => "a function".to_owned(),
        Type::Userdata => "a userdata".to_owned(),
        Type::Thread => "a coroutine".to_owned(),
    }
}

/// A value, with the name that error messages use for it. The name is empty if the native's own name says enough.
#[derive(Clone, Copy)]
pub struct Arg<'a> {
    pub value: Value<'a>,
    name: &'a str,
}

impl<'a> Value<'a> {
    #[inline]
    pub fn named(self, name: &'a str) -> Arg<'a> {
        Arg { value: self, name }
    }

    #[inline(always)]
    pub fn entity(self) -> Option<EntityId> {
        self.id_as(Kind::ENTITY).map(EntityId::from_bits)
    }

    /// Returns the value as a table, unless it is an entity.
    #[inline]
    pub fn plain_table(self) -> Option<Table<'a>> {
        self.table().filter(|_| !self.is(Kind::ENTITY))
    }

    /// A `vec`, `{10, 20}` or `{x = 10, y = 20}`.
    #[inline(always)]
    pub fn pair(self) -> Option<DVec2> {
        self.plain().or_else(|| self.plain_table()?.pair())
    }
}

impl Table<'_> {
    fn pair(self) -> Option<DVec2> {
        self.0.lua.scope(|| match self.item(1).number() {
            Some(x) => Some(DVec2::new(x, self.item(2).number()?)),
            None => Some(DVec2::new(self.get("x").number()?, self.get("y").number()?)),
        })
    }
}

impl Lua {
    /// Returns the argument at `index` with a name for error messages. Index 0 gives nil.
    #[inline]
    pub fn named_arg<'a>(&'a self, index: i32, name: &'a str) -> Arg<'a> {
        self.arg(index).named(name)
    }

    /// The entity that a method was called on.
    #[inline(always)]
    pub fn this_entity(&self) -> Result<EntityId, NativeError> {
        self.arg(1).entity().ok_or_else(|| self.not_a_method("an entity"))
    }

    #[cold]
    pub fn not_a_method(&self, of: &str) -> NativeError {
        misuse_with(
            format!("expects to be called on {of}, got {}", describe(self.arg(1))),
            "call it with a colon, not a dot.".to_owned(),
        )
    }

    pub fn push_list<'a, T>(
        &'a self,
        items: impl IntoIterator<Item = T>,
        mut push: impl FnMut(T) -> Value<'a>,
    ) -> Value<'a> {
        let list = self.push_table();
        (1..).zip(items).for_each(|(position, item)| self.scope(|| list.set_item(position, push(item))));
        list.0
    }

    pub fn push_path(&self, path: Rc<Path>) -> Value<'_> {
        let bytes = path.bytes();
        self.push_shared(Kind::PATH, path, bytes)
    }

    pub fn push_optional<'a, T>(&'a self, value: Option<T>, push: impl FnOnce(T) -> Value<'a>) -> Value<'a> {
        value.map_or_else(|| self.push_nil(), push)
    }
}

impl<'a> Arg<'a> {
    #[cold]
    pub fn expected(self, what: &str) -> NativeError {
        self.expected_not(what, &describe(self.value))
    }

    fn expected_not(self, what: &str, got: &str) -> NativeError {
        let role = if self.name.is_empty() { String::new() } else { format!(" for {}", self.name) };
        misuse(format!("expects {what}{role}, got {got}"))
    }

    /// Calls `read`, or returns `None` if the value is nil.
    #[inline(always)]
    pub fn optional<T>(
        self,
        read: impl FnOnce(Arg<'a>) -> Result<T, NativeError>,
    ) -> Result<Option<T>, NativeError> {
        if self.value.is_nil() { Ok(None) } else { read(self).map(Some) }
    }

    /// Calls `read`, or returns `None` if the value is nil or false.
    pub fn if_truthy<T>(
        self,
        read: impl FnOnce(Arg<'a>) -> Result<T, NativeError>,
    ) -> Result<Option<T>, NativeError> {
        self.value.is_truthy().then(|| read(self)).transpose()
    }

    #[inline(always)]
    pub fn number(self) -> Result<f64, NativeError> {
        match self.value.number() {
            Some(number) if number.abs() <= MAX_MAGNITUDE => Ok(number),
            Some(number) if !number.is_nan() => Err(self.expected("a number within ±1e15")),
            _ => Err(self.expected("a number")),
        }
    }

    #[inline(never)]
    pub fn non_negative(self) -> Result<f64, NativeError> {
        self.number().and_then(|number| {
            if number >= 0.0 { Ok(number + 0.0) } else { Err(self.expected("a number of 0 or more")) }
        })
    }

    pub fn positive(self) -> Result<f64, NativeError> {
        self.number().and_then(|number| {
            if number >= 1e-9 { Ok(number) } else { Err(self.expected("a number above zero")) }
        })
    }

    /// Reads a number of 0 or more. `math.huge` is accepted, and clamped to `MAX_MAGNITUDE`.
    #[inline(always)]
    pub fn non_negative_or_huge(self) -> Result<f64, NativeError> {
        match self.value.number() {
            // A difference of two times can fall just below zero.
            Some(number) if number >= -crate::motion::INSTANT => Ok(number.clamp(0.0, MAX_MAGNITUDE) + 0.0),
            _ => self.non_negative(),
        }
    }

    pub fn integer(self) -> Result<i64, NativeError> {
        let exact = || {
            self.value
                .number()
                .filter(|number| number.fract() == 0.0 && number.abs() < 9e18)
                .map(|number| number as i64)
        };
        self.value.integer().or_else(exact).ok_or_else(|| self.expected("a whole number"))
    }

    /// Reads `{min, max}`, or one number of 0 or more for both.
    pub fn range(self) -> Result<(f64, f64), NativeError> {
        let Some(table) = self.value.plain_table() else {
            return self.non_negative().map(|amount| (amount, amount));
        };
        let end = |position, name| {
            table.item(position).non_nil().unwrap_or_else(|| table.get(name)).named(self.name).non_negative()
        };
        let (low, high) = (end(1, "min")?, end(2, "max")?);
        if low <= high {
            Ok((low, high))
        } else {
            Err(self.expected_not("{min, max}", &format!("{{{low}, {high}}}")))
        }
    }

    pub fn flag(self) -> Result<bool, NativeError> {
        self.value
            .flag()
            .or(self.value.is_nil().then_some(false))
            .ok_or_else(|| self.expected("true or false"))
    }

    pub fn text(self) -> Result<String, NativeError> {
        self.value.text().ok_or_else(|| self.expected("a string"))
    }

    /// Reads a string without copying it.
    #[inline]
    pub fn with_text<T>(self, read: impl FnOnce(&str) -> T + Send) -> Result<T, NativeError> {
        self.value
            .with_bytes(|bytes| read(&String::from_utf8_lossy(bytes)))
            .ok_or_else(|| self.expected("a string"))
    }

    /// Text to show, which may be a number.
    pub fn display_text(self) -> Result<Rc<str>, NativeError> {
        let words = self.value.numeral().map_or_else(|| self.text(), Ok)?;
        if words.len() <= 100_000 {
            Ok(words.into())
        } else {
            Err(self.expected_not("at most 100000 bytes", "more"))
        }
    }

    /// A string, or a list of them.
    pub fn names(self) -> Result<Vec<Rc<str>>, NativeError> {
        match self.value.text() {
            Some(name) => Ok(vec![name.into()]),
            None => Ok(self.optional(|list| list.list(|name| Ok(name.text()?.into())))?.unwrap_or_default()),
        }
    }

    pub fn one_of<T: Copy>(self, names: &[(&str, T)]) -> Result<T, NativeError> {
        let name = self.text()?;
        let known = names.iter().find(|(known, _)| *known == name).map(|(_, meaning)| *meaning);
        known.ok_or_else(|| self.unknown(&name, names.iter().map(|(known, _)| *known)))
    }

    pub fn unknown<S: AsRef<str>>(self, name: &str, known: impl IntoIterator<Item = S>) -> NativeError {
        let role = if self.name.is_empty() { "value" } else { self.name };
        misuse_with(format!("has no {role} \"{name}\""), did_you_mean(name, "choices", known))
    }

    pub fn function(self) -> Result<Value<'a>, NativeError> {
        if self.value.is_function() { Ok(self.value) } else { Err(self.expected("a function")) }
    }

    pub fn table(self) -> Result<Table<'a>, NativeError> {
        self.value.plain_table().ok_or_else(|| self.expected("a table"))
    }

    pub fn list<T>(
        self,
        mut read: impl FnMut(Arg<'a>) -> Result<T, NativeError>,
    ) -> Result<Vec<T>, NativeError> {
        let list = self.value.plain_table().ok_or_else(|| self.expected("a list"))?;
        let length = list.len();
        if length > MAX_LIST_LENGTH {
            return Err(self.expected_not("a list of at most 1000000", &length.to_string()));
        }
        if length == 0 && !list.is_empty() {
            return Err(self.expected_not("a list", "a table of named fields"));
        }
        (1..=length)
            .map(|position| self.value.lua.scope(|| read(list.item(position).named(self.name))))
            .collect()
    }

    pub fn entity(self) -> Result<EntityId, NativeError> {
        self.value.entity().ok_or_else(|| self.expected("an entity"))
    }

    #[inline(always)]
    pub fn spot(self) -> Result<Spot, NativeError> {
        if let Some(id) = self.value.entity() {
            return Ok(Spot::Entity(id));
        }
        match self.value.pair() {
            Some(point) if point.abs().cmple(DVec2::splat(MAX_MAGNITUDE)).all() => Ok(Spot::Point(point)),
            other => Err(self.no_point(other)),
        }
    }

    #[cold]
    fn no_point(self, pair: Option<DVec2>) -> NativeError {
        match pair {
            Some(DVec2 { x, y }) => self.expected_not("a point within ±1e15", &format!("{{{x}, {y}}}")),
            None => self.expected("a point"),
        }
    }

    /// Reads a point. An entity stands for its position in the world.
    #[inline(always)]
    pub fn point(self, world: &World) -> Result<DVec2, NativeError> {
        Ok(world.entities.spot_pos(self.spot()?))
    }

    pub fn points(self, world: &World) -> Result<Vec<DVec2>, NativeError> {
        self.list(|point| point.point(world))
    }

    /// `{width, height}`, or one number for both.
    pub fn size(self) -> Result<DVec2, NativeError> {
        let size = self.value.number().map(DVec2::splat).or_else(|| self.value.pair());
        let fits = |size: &DVec2| size.cmpge(DVec2::ZERO).all() && size.max_element() <= MAX_MAGNITUDE;
        size.filter(fits).ok_or_else(|| self.expected("{width, height}, each 0 or more"))
    }

    pub fn color(self) -> Result<Color, NativeError> {
        let help = "a colour is a name, \"#rrggbb\", or {red, green, blue} from 0 to 1.";
        if let Some(name) = self.value.text() {
            let guess = || match name.strip_prefix('#') {
                Some(_) => "after # come 3, 4, 6 or 8 digits, each from 0 to 9 or a to f.".to_owned(),
                None if Color::parse(&format!("#{name}")).is_some() => format!("did you mean \"#{name}\"?"),
                None => did_you_mean(&name, "colours", Color::names()).unwrap_or(help.to_owned()),
            };
            return Color::parse(&name)
                .ok_or_else(|| misuse_with(format!("has no colour \"{name}\""), guess()));
        }
        let table = self.value.plain_table().ok_or_else(|| self.expected("a colour"))?;
        let part = |position, name| table.item(position).non_nil().unwrap_or_else(|| table.get(name));
        let alpha = part(4, "a").non_nil().unwrap_or_else(|| self.value.lua.push_number(1.0));
        let given = [part(1, "r"), part(2, "g"), part(3, "b"), alpha];
        let parts = given.map(Value::number);
        match parts.iter().position(|part| !part.is_some_and(|part| (0.0..=1.0).contains(&part))) {
            None => Ok(Color(parts.map(Option::unwrap_or_default))),
            Some(wrong) if given[wrong].is_nil() => Err(misuse_with(
                format!("expects a colour, got a table with no {}", ["red", "green", "blue", "alpha"][wrong]),
                help.to_owned(),
            )),
            Some(wrong) => Err(misuse_with(
                format!("expects a colour: each part must be from 0 to 1, got {}", describe(given[wrong])),
                help.to_owned(),
            )),
        }
    }

    pub fn solid(self) -> Result<Solid, NativeError> {
        match self.value.text() {
            Some(_) => self.one_of(&[("top", Solid::Top)]),
            None => self
                .flag()
                .map(|solid| if solid { Solid::Yes } else { Solid::No })
                .map_err(|_| self.expected("true, false or \"top\"")),
        }
    }

    /// A polygon, from a list of points or a path.
    pub fn outline(self, world: &World) -> Result<Vec<DVec2>, NativeError> {
        let points =
            self.value.shared::<Path>().map_or_else(|| self.points(world), |path| Ok(path.outline()))?;
        match points.len() {
            3..=MAX_CORNERS => Ok(points),
            count => Err(misuse(format!("expects a polygon of 3 to {MAX_CORNERS} points, got {count}"))),
        }
    }

    /// A path, or a list of points for a line through them.
    pub fn path(self, world: &World) -> Result<Rc<Path>, NativeError> {
        match self.value.plain_table() {
            Some(_) => Ok(Rc::new(Path::line(&self.points(world)?)?)),
            None => self.value.shared().ok_or_else(|| self.expected("a path")),
        }
    }

    pub fn behavior(self) -> Result<Value<'a>, NativeError> {
        if self.value.is(Kind::BEHAVIOR) {
            Ok(self.value)
        } else {
            Err(self.expected("what behavior { … } returns"))
        }
    }

    /// Reads the named options from a table or from nil. Any other key in the table is an error.
    pub fn options<const N: usize>(self, names: [&'static str; N]) -> Result<[Arg<'a>; N], NativeError> {
        let lua = self.value.lua;
        let Some(table) =
            self.optional(|it| it.value.plain_table().ok_or_else(|| it.expected("a table of options")))?
        else {
            return Ok(names.map(|name| lua.named_arg(0, name)));
        };
        let given = names.map(|name| lua.push_nil().named(name));
        let index_of =
            |key: Value| key.with_bytes(|key| names.iter().position(|name| name.as_bytes() == key)).flatten();
        let read = |key, value| index_of(key).map(|index| given[index].value.replace_with(value)).ok_or(());
        if table.try_for_each_unordered(read).is_err() {
            table.try_for_each(|key, _| {
                match key.text().or_else(|| key.numeral()).unwrap_or_else(|| describe(key)) {
                    _ if index_of(key).is_some() => Ok(()),
                    name => Err(misuse_with(
                        format!("has no option \"{name}\""),
                        did_you_mean(&name, "options", names),
                    )),
                }
            })?;
        }
        Ok(given)
    }
}
