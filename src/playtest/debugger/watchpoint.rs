//! An expression whose value can be read at any point of the timeline, with the variables that it had at one stop.
//!
//! Each replay builds its own Lua objects. So a variable is found again by what it is, and not by its address.

use std::cell::Cell;
use std::rc::Rc;

use serde_json::Value as Json;

use super::expression::{Expression, RUNNING_ENTITY, push_visible};
use super::stop::{is_on_the_stack, running_action};
use crate::action::ActionId;
use crate::lua::{Call, Lua, Value, VariableKind};
use crate::script::Host;
use crate::script::objects::console::{self, Entities};
use crate::script::scheduler::Work;
use crate::world::EntityId;

#[derive(Clone)]
enum Binding {
    /// The variable held this entity. The id is that of the world in which the entity was last found.
    Entity(Cell<EntityId>),
    Variable(Variable),
}

#[derive(Clone)]
struct Variable {
    /// The file and the first line of the function in which the variable was seen, and the task that had called it.
    file: String,
    first_line: u32,
    task: Option<ActionId>,
    /// If other functions may hold the variable too: which closure of that function had it, counted from the oldest.
    closure: Option<usize>,
    was_found: Cell<bool>,
}

#[derive(Clone)]
pub struct Watchpoint {
    pub expression: Rc<Expression>,
    bindings: Vec<(String, Binding)>,
    /// The scene in which the variables exist.
    scene: usize,
}

/// Calls `read` with the live closures of a file that have an upvalue of this name, oldest first, each with its first
/// line. This collects all garbage.
fn with_closures<T>(lua: &Lua, file: &str, name: &str, read: impl FnOnce(Vec<(u32, Value)>) -> T) -> T {
    let heap = lua.pause_collector();
    let has_it = |closure: Value| {
        closure.definition().filter(|it| it.0 == file && closure.upvalue_named(name).is_some())
    };
    let mut found: Vec<_> =
        heap.closures().into_iter().filter_map(|it| Some((it.with(has_it)?.1, it))).collect();
    found.sort_by_key(|(_, closure)| closure.with(Value::stamp));
    lua.scope(|| read(found.iter().take(10_000).map(|(line, closure)| (*line, closure.push())).collect()))
}

impl Variable {
    fn of(
        host: &Host,
        lua: &Lua,
        call: &Call,
        name: &str,
        kind: VariableKind,
        task: Option<ActionId>,
    ) -> Option<Variable> {
        let file = call.site()?.file;
        let first_line = call.first_line();
        let function = call.push_function(lua)?;
        let rank = |closures: Vec<(u32, Value)>| {
            closures.iter().filter(|it| it.0 == first_line).position(|it| it.1.same_as(function)).unwrap_or(0)
        };
        let is_shared = kind == VariableKind::Upvalue || first_line == 0;
        let closure = is_shared.then(|| with_closures(lua, &file, name, rank));
        Some(Variable {
            file,
            first_line,
            task: task.or(running_action(host)),
            closure,
            was_found: Cell::new(true),
        })
    }

    /// The calls that may have the variable.
    fn calls(&self, host: &Host, lua: &Lua) -> Vec<Call> {
        let waiting = self.task.and_then(|task| match &host.scheduler.actions().get(task)?.work.work {
            Work::Task(task) => Some(task.thread.as_ref()?.calls()),
            _ => None,
        });
        let is_running = self.task.is_none_or(|task| is_on_the_stack(host, task));
        let is_own = |call: &Call| call.first_line() == self.first_line;
        let is_its_top_level = |call: &Call| self.closure.is_some() && call.first_line() == 0;
        let running =
            lua.running_calls().filter(|call| (is_running && is_own(call)) || is_its_top_level(call));
        let calls = waiting.into_iter().flatten().filter(is_own).chain(running);
        calls.filter(|call| call.site().is_some_and(|site| site.file == self.file)).collect()
    }

    fn push<'a>(
        &self,
        host: &mut Host,
        lua: &'a Lua,
        name: &str,
        is_between_ticks: bool,
    ) -> Option<Value<'a>> {
        let key = format!("{}:{}:{:?}:{name}", self.file, self.first_line, self.closure);
        let in_closure = |host: &Host| {
            let closure = lua.push_ref(host.objects.debugger_values.get(&key)?);
            closure.upvalue_named(name)
        };
        let in_call = |host: &Host| {
            self.calls(host, lua).iter().find_map(|call| Some(call.push_variable(lua, name)?.0))
        };
        let mut found = in_call(host).or_else(|| in_closure(host));
        // Searching the heap is slow. It can only succeed at a new tick, or just after a call that had the variable.
        if let (None, Some(rank), true) = (found, self.closure, is_between_ticks || self.was_found.get()) {
            let closure = with_closures(lua, &self.file, name, |closures| {
                let own = closures.iter().filter(|it| it.0 == self.first_line).nth(rank);
                own.or(closures.first().filter(|_| rank == 0)).map(|it| it.1.to_ref())
            });
            host.objects.debugger_values.extend(closure.map(|closure| (key.clone(), closure)));
            found = in_closure(host);
        }
        self.was_found.set(found.is_some());
        found
    }
}

fn push_entity<'a>(host: &Host, lua: &'a Lua, last_id: &Cell<EntityId>) -> Option<Value<'a>> {
    if host.objects.entities.get(last_id.get()).is_none() {
        last_id.set(host.world.entities.find_by_serial(last_id.get().serial())?);
    }
    Some(host.objects.entities.push(lua, last_id.get()))
}

impl Watchpoint {
    /// Binds the expression's variables to what they mean inside `call`. `task` is the task of a call that is waiting.
    pub fn new(
        host: &Host,
        lua: &Lua,
        expression: Rc<Expression>,
        (call, task): (Option<&Call>, Option<ActionId>),
        scene: usize,
    ) -> Watchpoint {
        let bind = |name: &str| match push_visible(host, lua, call, name)?.entity() {
            Some(id) => Some(Binding::Entity(Cell::new(id))),
            None => Variable::of(host, lua, call?, name, call?.push_variable(lua, name)?.1, task)
                .map(Binding::Variable),
        };
        let bindings =
            expression.names.iter().filter_map(|name| Some((name.clone(), lua.scope(|| bind(name))?)));
        Watchpoint { bindings: bindings.collect(), expression, scene }
    }

    /// Watches one field of an entity. `accessor` is the field as Lua reads it, such as `.pos`.
    pub fn of_field(id: EntityId, accessor: &str, scene: usize) -> Watchpoint {
        Watchpoint {
            expression: Rc::new(Expression::unchecked(&format!("{RUNNING_ENTITY}{accessor}"))),
            bindings: vec![(RUNNING_ENTITY.to_owned(), Binding::Entity(Cell::new(id)))],
            scene,
        }
    }

    /// Pushes the value of `expression` with this watchpoint's variables. Returns `None` if the expression fails, or if
    /// one of its variables does not exist at this point.
    pub fn evaluate<'a>(
        &self,
        host: &mut Host,
        lua: &'a Lua,
        expression: &Expression,
        scene: usize,
    ) -> Option<Value<'a>> {
        let is_between_ticks = host.scheduler.frames().is_empty();
        let mut is_complete = true;
        let value = expression.evaluate(host, lua, |host, name| {
            let Some((_, binding)) = self.bindings.iter().find(|(bound, _)| bound == name) else {
                return false;
            };
            let slot = lua.push_nil();
            lua.scope(|| {
                let found = match binding {
                    _ if scene != self.scene => None,
                    Binding::Entity(id) => push_entity(host, lua, id),
                    Binding::Variable(variable) => variable.push(host, lua, name, is_between_ticks),
                };
                is_complete &= found.inspect(|value| slot.replace_with(*value)).is_some();
            });
            true
        });
        value.ok().filter(|_| is_complete)
    }

    /// The value at this point. A value that does not exist here is null.
    pub fn read(&self, host: &mut Host, lua: &Lua, scene: usize) -> Json {
        lua.scope(|| {
            let value = self.evaluate(host, lua, &self.expression, scene)?;
            console::to_json(host, value, Entities::ByIdentity).ok()
        })
        .unwrap_or_default()
    }
}
