//! Runs code from the console: a command as a task in the game, or an expression whose value is returned as JSON.

use glam::DVec2;
use serde_json::{Map, Value as Json, json};

use super::Field;
use crate::content::Problem;
use crate::lua::{Lua, Site, Table, Value};
use crate::script::scheduler::{CallFrame, TaskContext};
use crate::script::values::errors;
use crate::script::values::read::describe;
use crate::script::work::Role;
use crate::script::{Exit, Host, scheduler};

const CHUNK: &str = "=console";
const MAX_VALUES: usize = 1_000_000;
const MAX_DEPTH: usize = 100;

/// Removes the position `console:1:`, which tells the author nothing.
fn without_position(text: &str) -> &str {
    text.strip_prefix("console:1: ").unwrap_or(text)
}

/// Starts a command as a task of the scene. Like a key's handler, the task keeps running while the game is paused.
pub fn run_command(host: &mut Host, lua: &Lua, code: &str) {
    lua.scope(|| {
        let context = TaskContext { from_input: true, ..TaskContext::default() };
        match lua.load(CHUNK, code) {
            Ok(_) => scheduler::run_task(host, lua, None, context, Role::Command, 0)
                .unwrap_or_else(|error| host.fail_with(lua, error)),
            Err(_) => command_failed(host, lua, None),
        }
    });
}

/// Reports the error on top of the stack as a warning.
pub fn command_failed(host: &mut Host, lua: &Lua, site: Option<Site>) {
    let problem = host.problem(without_position(&errors::text_of(lua.last())), site);
    let message = format!("code from the console stopped: {}", problem.message);
    host.services.warn(Problem { message, ..problem.clone() });
    host.objects.failed_command = Some(problem);
}

pub fn take_failed_command(host: &mut Host) -> Option<Problem> {
    host.objects.failed_command.take()
}

/// Evaluates an expression. The expression may change anything, so call this only on a copy of the game.
pub fn evaluate(host: &mut Host, lua: &Lua, expression: &str) -> Result<Json, Problem> {
    lua.start_timeout(host.services.clock);
    lua.scope(|| {
        compile_expression(lua, "", expression)?;
        let value = call_expression(host, lua, 0)?;
        to_json(host, value, Entities::WithFields)
    })
}

/// Pushes a function that returns the expression's value. `parameters` is a list of names with commas.
pub fn compile_expression<'a>(
    lua: &'a Lua,
    parameters: &str,
    expression: &str,
) -> Result<Value<'a>, Problem> {
    let locals = if parameters.is_empty() { String::new() } else { format!("local {parameters} = ... ") };
    lua.load(CHUNK, &format!("{locals}return {expression}"))
        .map_err(|error| Problem::new(without_position(&error)))
}

/// Calls a compiled expression that is below `count` arguments on the stack, and returns its value. This may be done in
/// the middle of a tick, which then goes on with the same random numbers.
pub fn call_expression<'a>(host: &mut Host, lua: &'a Lua, count: i32) -> Result<Value<'a>, Problem> {
    let value = lua.arg(lua.top() - count);
    let exit = host.exit.take();
    let failure = host.objects.failure.take();
    let random = host.world.random.scene.clone();
    let frame = CallFrame::new(None, TaskContext::default(), Some("an expression"));
    let called = lua.without_halt(|| scheduler::call_in(host, lua, frame, count));
    host.objects.failure = failure;
    host.world.random.scene = random;
    match (called, std::mem::replace(&mut host.exit, exit)) {
        (_, Some(Exit::Fault(problem))) => Err(problem),
        (_, Some(_)) => Err(Problem::new("an expression cannot end the scene").advise("use ! for that.")),
        (Err(_), None) => Err(host.problem(without_position(&errors::text_of(lua.last())), None)),
        (Ok(_), None) => {
            lua.truncate(value.index());
            Ok(value)
        }
    }
}

/// How entities are written as JSON.
#[derive(Clone, Copy, PartialEq)]
pub enum Entities {
    WithFields,
    /// As `{name, serial}`, which says only which entity it is.
    ByIdentity,
}

pub fn to_json(host: &Host, value: Value, entities: Entities) -> Result<Json, Problem> {
    Writer { host, entities, open: Vec::new(), values: 0 }.json(value)
}

struct Writer<'a> {
    host: &'a Host,
    entities: Entities,
    /// The stamps of the tables that are being written, outermost first.
    open: Vec<Option<u64>>,
    values: usize,
}

impl Writer<'_> {
    /// A value that JSON cannot represent is described in a string.
    fn json(&mut self, value: Value) -> Result<Json, Problem> {
        self.values += 1;
        if self.values > MAX_VALUES || self.open.len() > MAX_DEPTH {
            let problem =
                format!("the result has more than {MAX_VALUES} values, or nests more than {MAX_DEPTH} deep");
            return Err(Problem::new(problem).advise("ask for a part of it."));
        }
        if let Some(table) = value.table().filter(|_| !self.open.contains(&value.stamp())) {
            self.open.push(value.stamp());
            let json = value.lua.scope(|| self.table(table));
            self.open.pop();
            return json;
        }
        let number = || value.number().filter(|number| number.is_finite()).map(Json::from);
        let point = || value.plain::<DVec2>().map(|point| json!([point.x, point.y]));
        let plain = value.integer().map(Json::from).or_else(number).or_else(point);
        let plain = plain.or_else(|| value.flag().map(Json::from)).or_else(|| value.text().map(Json::from));
        Ok(plain.unwrap_or_else(|| if value.is_nil() { Json::Null } else { describe(value).into() }))
    }

    /// Writes a table as an array if it is a list, and otherwise as an object. An entity shows its main fields and its own
    /// fields, or only its name and position if it is nested in a table.
    fn table(&mut self, table: Table) -> Result<Json, Problem> {
        let lua = table.0.lua;
        let mut fields = Map::new();
        let mut is_list = table.0.entity().is_none();
        if let Some(id) = table.0.entity() {
            if self.entities == Entities::ByIdentity {
                return Ok(json!({ "name": self.host.world.entities[id].name(), "serial": id.serial() }));
            }
            let is_top_level = self.open.len() == 1;
            let shown = if is_top_level { Field::MAIN } else { &[Field::Name, Field::Pos] };
            for field in shown {
                fields.insert(field.name().to_owned(), self.json(field.push(self.host, lua, id))?);
            }
            if !is_top_level {
                return Ok(fields.into());
            }
        }
        table.try_for_each(|key, value| {
            is_list &= key.integer() == Some(fields.len() as i64 + 1);
            let name = key.text().unwrap_or_else(|| describe(key));
            self.json(value).map(|json| drop(fields.insert(name, json)))
        })?;
        Ok(if is_list { fields.into_values().collect() } else { fields.into() })
    }
}
