//! Runs a behavior's states and handlers on an entity.
//!
//! A behavior is a handle that holds its checked definition. An edit changes the definition inside the handle, so the
//! edit reaches every entity and every local that has the handle.

use std::rc::Rc;

use super::entity_tables::{BehaviorRunner, EntityTables};
use super::events;
use super::modules::IN_START;
use super::tracing::{self, Event};
use crate::action::{ActionId, Reason};
use crate::content::{Assets, did_you_mean};
use crate::lua::{Lua, Number, Plain, PlainNumber, Site, Table, Value};
use crate::script::scheduler::{Scheduler, TaskContext, Work};
use crate::script::values::errors::{self, NativeError, misuse_with};
use crate::script::work::{Activity, Callback, Role};
use crate::script::{Host, scheduler};
use crate::world::{EntityId, World};

/// The wake cost of a change of state that takes no time. See `TaskContext::add_wake_cost`.
const STATE_CHANGE_WAKE_COST: u32 = 200;

#[derive(Clone, Copy)]
pub struct Behavior {
    /// Seeds the random streams of the unnamed entities that have this behavior.
    pub identity: u64,
}

impl PlainNumber for Number<4> {
    type Data = Behavior;
}

impl Plain for Behavior {
    type Number = Number<4>;
    const HAS_USER_VALUE: bool = true;
}

/// Pushes a field of a behavior's definition.
pub fn definition_field<'a>(behavior: Value<'a>, name: &str) -> Value<'a> {
    behavior.user_value().table().map_or_else(|| behavior.lua.push_nil(), |definition| definition.get(name))
}

pub fn state_names(states: Option<Table>) -> Vec<String> {
    let mut names = Vec::new();
    if let Some(states) = states {
        states.for_each(|name, _| names.extend(name.text()));
    }
    names
}

pub fn live_runner<'a>(
    world: &World,
    tables: &'a mut EntityTables,
    id: EntityId,
) -> Option<&'a mut BehaviorRunner> {
    let alive = world.entities.is_alive(id);
    tables.record(id)?.runner.as_deref_mut().filter(|_| alive)
}

fn push_definition_field<'a>(
    world: &World,
    tables: &mut EntityTables,
    lua: &'a Lua,
    id: EntityId,
    name: &str,
) -> Value<'a> {
    definition_field(
        lua.push_optional(live_runner(world, tables, id), |runner| lua.push_ref(&runner.behavior)),
        name,
    )
}

fn context_of(scheduler: &Scheduler, id: EntityId) -> TaskContext {
    TaskContext { entity: Some(id), wake_cost: scheduler.context().wake_cost, ..TaskContext::default() }
}

/// Ends an entity's behavior, and starts `behavior` if one is given. The caller has already set the new behavior's
/// defaults.
pub fn attach(host: &mut Host, lua: &Lua, id: EntityId, behavior: Option<Value>) -> Result<(), NativeError> {
    if let Some(old) = host.objects.entities.record(id).and_then(|record| record.runner.take()) {
        host.objects.updaters.remove(id);
        scheduler::end(host, lua, old.scope, Reason::Cancelled);
    }
    let Some(behavior) = behavior.filter(|_| host.world.entities.is_alive(id)) else { return Ok(()) };
    let identity = behavior.plain::<Behavior>().map_or(0, |it| it.identity);
    host.world.random.stream_as(&mut host.world.entities, id, &identity.to_le_bytes());
    let owner = host.objects.entities.scope_of(&mut host.scheduler, id)?;
    let scope = host.scheduler.start(Some(owner), Work::Scope)?;
    // If the entity was given a `state` before it had a behavior, it begins in that state.
    let table = host.objects.entities.push(lua, id).table().expect("a living entity has its table");
    let first = table.get("state").non_nil().unwrap_or_else(|| definition_field(behavior, "initial"));
    let first = first.named("state").optional(|name| check_state(behavior, &name.text()?))?;
    table.set("state", lua.push_nil());
    let new = BehaviorRunner {
        behavior: behavior.to_ref(),
        scope,
        handlers: None,
        state: first,
        state_scope: None,
        update: None,
    };
    host.objects.entities.record(id).expect("a living entity has a record").runner = Some(Box::new(new));
    bind_handlers(host, lua, id)?;
    if definition_field(behavior, "start").is_function() {
        table.0.push();
        let context = context_of(&host.scheduler, id);
        lua.with_run_tag(Some(IN_START), || {
            scheduler::run_task(host, lua, Some(scope), context, Role::Plain, 1)
        })?;
    }
    match live_runner(&host.world, &mut host.objects.entities, id) {
        Some(BehaviorRunner { state_scope: None, scope: current, .. }) if *current == scope => {
            restart_state(host, lua, id, false)
        }
        _ => Ok(()),
    }
}

/// Registers the handlers and the `update` from the behavior's current definition, replacing any earlier versions.
pub fn bind_handlers(host: &mut Host, lua: &Lua, id: EntityId) -> Result<(), NativeError> {
    let update = push_definition_field(&host.world, &mut host.objects.entities, lua, id, "update").non_nil();
    let on = push_definition_field(&host.world, &mut host.objects.entities, lua, id, "on").table();
    let Some(runner) = live_runner(&host.world, &mut host.objects.entities, id) else { return Ok(()) };
    let scope = runner.scope;
    let old = runner.handlers.take();
    runner.update = update.map(Value::to_ref);
    host.objects.updaters.remove(id);
    if update.is_some() {
        host.objects.updaters.add(id);
    }
    if let Some(old) = old {
        scheduler::end(host, lua, old, Reason::Cancelled);
    }
    let Some(on) = on else { return Ok(()) };
    let handlers = host.scheduler.start(Some(scope), Work::Scope)?;
    if let Some(runner) = live_runner(&host.world, &mut host.objects.entities, id) {
        runner.handlers = Some(handlers);
    }
    on.try_for_each(|name, handler| {
        events::listen(host, Some(handlers), Some(id), &name.text().unwrap_or_default(), Some(handler))
            .map(drop)
    })
}

pub fn check_state(behavior: Value, name: &str) -> Result<Rc<str>, NativeError> {
    behavior.lua.scope(|| match definition_field(behavior, "states").table() {
        Some(states) if states.get(name).is_function() => Ok(name.into()),
        states => {
            let help = did_you_mean(name, "states", state_names(states));
            Err(misuse_with(format!("has no state \"{name}\""), help).with_subject("the behavior"))
        }
    })
}

pub fn set_state(host: &mut Host, lua: &Lua, id: EntityId, name: &str) -> Result<(), NativeError> {
    let Some(behavior) =
        live_runner(&host.world, &mut host.objects.entities, id).map(|runner| lua.push_ref(&runner.behavior))
    else {
        return Ok(());
    };
    let name = check_state(behavior, name)?;
    if let Some(runner) = live_runner(&host.world, &mut host.objects.entities, id) {
        runner.state = Some(name.clone());
    }
    // Code of the old state runs on to its next wait, and the new state starts after that.
    let state_scope =
        live_runner(&host.world, &mut host.objects.entities, id).and_then(|runner| runner.state_scope);
    let inside = |action: ActionId| {
        std::iter::successors(Some(action), |it| host.scheduler.actions().get(*it)?.owner())
            .any(|it| Some(it) == state_scope)
    };
    let from_inside = host.scheduler.frames().iter().filter_map(|frame| frame.action).any(inside);
    restart_state(host, lua, id, from_inside)
}

pub fn leave_state(host: &mut Host, lua: &Lua, id: EntityId) {
    if let Some(state_scope) =
        live_runner(&host.world, &mut host.objects.entities, id).and_then(|runner| runner.state_scope.take())
    {
        scheduler::end(host, lua, state_scope, Reason::Cancelled);
    }
}

/// Restarts the entity's state in a new scope. With `later`, the state starts once the running code has yielded.
pub fn restart_state(host: &mut Host, lua: &Lua, id: EntityId, later: bool) -> Result<(), NativeError> {
    leave_state(host, lua, id);
    let context = context_of(&host.scheduler, id);
    match new_state_scope(&mut host.scheduler, &host.world, &mut host.objects.entities, id)? {
        Some(state_scope) if later => {
            enter_soon(&mut host.scheduler, &host.world, id, state_scope, context, true)
        }
        Some(state_scope) => run_state(host, lua, id, state_scope, context)?,
        None => {}
    }
    Ok(())
}

fn new_state_scope(
    scheduler: &mut Scheduler,
    world: &World,
    tables: &mut EntityTables,
    id: EntityId,
) -> Result<Option<ActionId>, NativeError> {
    let is_in_cutscene = tables.record(id).is_none_or(|record| record.cutscene_count > 0);
    let wanted = live_runner(world, tables, id)
        .filter(|runner| runner.state.is_some() && runner.state_scope.is_none() && !is_in_cutscene);
    let Some(scope) = wanted.map(|runner| runner.scope) else { return Ok(None) };
    let state_scope = scheduler.start(Some(scope), Work::Scope)?;
    if let Some(runner) = live_runner(world, tables, id) {
        runner.state_scope = Some(state_scope);
    }
    Ok(Some(state_scope))
}

pub fn resume_after_cutscene(
    scheduler: &mut Scheduler,
    world: &World,
    tables: &mut EntityTables,
    id: EntityId,
) {
    if let Ok(Some(state_scope)) = new_state_scope(scheduler, world, tables, id) {
        enter_soon(scheduler, world, id, state_scope, context_of(scheduler, id), false);
    }
}

fn enter_soon(
    scheduler: &mut Scheduler,
    world: &World,
    entity: EntityId,
    state_scope: ActionId,
    mut context: TaskContext,
    instant: bool,
) {
    let is_suspended =
        context.add_wake_cost(world.time.tick, if instant { STATE_CHANGE_WAKE_COST } else { 1 });
    scheduler.schedule_callback(
        Callback::EnterState(entity, state_scope),
        state_scope,
        context,
        is_suspended,
    );
}

pub fn run_state(
    host: &mut Host,
    lua: &Lua,
    id: EntityId,
    state_scope: ActionId,
    context: TaskContext,
) -> Result<(), NativeError> {
    if host.scheduler.frames().is_empty()
        && context_of(&host.scheduler, id).is_held(&host.world, host.world.entities.is_on_hud(id))
        && host.scheduler.actions().is_running(state_scope)
    {
        host.scheduler.schedule_callback(Callback::EnterState(id, state_scope), state_scope, context, true);
        return Ok(());
    }
    // Repeating a state does not leave it, so its move, tweens and speech continue. Its other actions end, or they
    // would pile up.
    let piles_up = |owned: &ActionId| host.scheduler.activity(*owned).is_none_or(Activity::is_open_ended);
    let leftovers: Vec<ActionId> = host.scheduler.actions().owned_by(state_scope).filter(piles_up).collect();
    for owned in leftovers {
        scheduler::end(host, lua, owned, Reason::Cancelled);
    }
    let Some(name) = live_runner(&host.world, &mut host.objects.entities, id)
        .filter(|runner| runner.state_scope == Some(state_scope))
        .and_then(|it| it.state.clone())
    else {
        return Ok(());
    };
    lua.scope(|| {
        push_definition_field(&host.world, &mut host.objects.entities, lua, id, "states")
            .table()
            .map(|states| states.get(&name));
        host.objects.entities.push(lua, id);
        let role = Role::State(id, host.world.time.elapsed() - host.scheduler.left());
        lua.with_run_tag(None, || scheduler::run_task(host, lua, Some(state_scope), context, role, 1))
    })
}

pub fn state_returned(
    host: &mut Host,
    lua: &Lua,
    task: ActionId,
    id: EntityId,
    began: f64,
    context: TaskContext,
    next: Value,
) {
    let instant = host.world.time.elapsed() - host.scheduler.left() <= began;
    scheduler::end(host, lua, task, Reason::Done);
    let Some((name, Some(state_scope))) = live_runner(&host.world, &mut host.objects.entities, id)
        .map(|runner| (runner.state.clone(), runner.state_scope))
    else {
        return;
    };
    // `return self:move_to(…):wait()` returns a boolean, which names no state.
    if next.is_nil() || next.flag().is_some() {
        return match instant {
            true => host.scheduler.schedule_callback(
                Callback::EnterState(id, state_scope),
                state_scope,
                context,
                true,
            ),
            false => enter_soon(&mut host.scheduler, &host.world, id, state_scope, context, false),
        };
    }
    let behavior = lua.push_optional(live_runner(&host.world, &mut host.objects.entities, id), |runner| {
        lua.push_ref(&runner.behavior)
    });
    let named = next.text().ok_or_else(|| {
        next.named("").expected("to return a state's name or nothing").with_subject("a state")
    });
    match named.and_then(|next| check_state(behavior, &next)) {
        Ok(next) => {
            if let Some(runner) = live_runner(&host.world, &mut host.objects.entities, id) {
                runner.state = Some(next.clone());
            }
            tracing::emit(host, lua, Event::StateChosen);
            leave_state(host, lua, id);
            if let Ok(Some(state_scope)) =
                new_state_scope(&mut host.scheduler, &host.world, &mut host.objects.entities, id)
            {
                enter_soon(&mut host.scheduler, &host.world, id, state_scope, context, instant);
            }
        }
        Err(error) => {
            let state = definition_field(behavior, "states")
                .table()
                .zip(name)
                .map(|(states, name)| states.get(&name));
            let site = state
                .and_then(|state| line_that_returns(&host.assets, state, &next.text().unwrap_or_default()));
            errors::push(lua, "", error);
            host.fail(lua, site);
        }
    }
}

/// A function that has returned has no current line, so this searches its source for the name that it returned.
fn line_that_returns(assets: &Assets, function: Value, name: &str) -> Option<Site> {
    let (file, first, last) = function.definition()?;
    let text = assets.files.text(&file).ok()?;
    let lines = || (1..).zip(text.lines()).filter(|(line, _)| (first..=last).contains(line));
    let names_it = |row: &str| ['"', '\''].iter().any(|quote| row.contains(&format!("{quote}{name}{quote}")));
    let found =
        lines().find(|(_, row)| names_it(row)).or_else(|| lines().find(|(_, row)| row.contains("return")));
    Some(Site { line: found.map_or(first, |(line, _)| line), file })
}
