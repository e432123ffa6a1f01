//! Running a behavior on an entity: its states and handlers.
//!
//! A behavior is a handle that holds its checked definition. A reload puts the new definition into the old
//! handle, so it reaches every entity and every local that has one.

use std::rc::Rc;
use std::time::Instant;

use crate::action::{ActionId, Reason};
use crate::content::did_you_mean;
use crate::lua::{Kind, Lua, Plain, Ref, Site, Table, Value};
use crate::script::Host;
use crate::script::scheduler::{Role, TaskContext, Work};
use crate::script::values::errors;
use crate::script::values::errors::{Stop, misuse_with};
use crate::world::EntityId;

/// What a change of state that takes no time counts for against `TaskContext::spins_out`.
const CHANGE_SPIN: u32 = 200;

#[derive(Clone, Copy)]
pub struct Behavior {
    /// Seeds the random streams of the unnamed entities that have it.
    pub identity: u64,
}

impl Plain for Behavior {
    const KIND: Kind = Kind::BEHAVIOR;
    const HOLDS: bool = true;
}

#[derive(Clone)]
pub struct Runner {
    pub behavior: Ref,
    /// Owns all that the behavior starts.
    pub scope: ActionId,
    /// Owns its handlers.
    handlers: Option<ActionId>,
    pub state: Option<Rc<str>>,
    /// Owns all that this visit to the state starts.
    visit: Option<ActionId>,
    pub update: Option<Ref>,
}

/// Pushes a part of a behavior's definition.
pub fn part<'a>(behavior: Value<'a>, name: &str) -> Value<'a> {
    behavior.held().table().map_or_else(|| behavior.lua.push_nil(), |definition| definition.get(name))
}

pub fn state_names(states: Option<Table>) -> Vec<String> {
    let mut names = Vec::new();
    if let Some(states) = states {
        states.for_each(|name, _| names.extend(name.text()));
    }
    names
}

impl Host {
    pub(in crate::script) fn runner(&mut self, id: EntityId) -> Option<&mut Runner> {
        let alive = self.world.entities.is_alive(id);
        self.actor(id)?.runner.as_deref_mut().filter(|_| alive)
    }

    fn push_part<'a>(&mut self, lua: &'a Lua, id: EntityId, name: &str) -> Value<'a> {
        part(lua.push_maybe(self.runner(id), |runner| lua.push_ref(&runner.behavior)), name)
    }

    fn context_of(&self, id: EntityId) -> TaskContext {
        TaskContext { entity: Some(id), spin: self.task_context().spin, ..TaskContext::default() }
    }

    /// Ends an entity's behavior and starts another, if one is given. Its defaults have been set.
    pub(in crate::script) fn attach(
        &mut self,
        lua: &Lua,
        id: EntityId,
        behavior: Option<Value>,
    ) -> Result<(), Stop> {
        if let Some(old) = self.actor(id).and_then(|actor| actor.runner.take()) {
            self.made.updaters.remove(id);
            self.end(lua, old.scope, Reason::Cancelled);
        }
        let Some(behavior) = behavior.filter(|_| self.world.entities.is_alive(id)) else { return Ok(()) };
        let identity = behavior.plain::<Behavior>().map_or(0, |it| it.identity);
        self.world.stream_as(id, &identity.to_le_bytes());
        let owner = self.scope_of(id)?;
        let scope = self.start(Some(owner), Work::Scope)?;
        // A `state` that it was given before it had a behavior is the one to begin in.
        let table = self.push_entity(lua, id).table().expect("a living entity has its table");
        let first = table.get("state").given().unwrap_or_else(|| part(behavior, "initial"));
        let first = first.called("state").maybe(|name| self.known_state(behavior, &name.text()?))?;
        table.set("state", lua.push_nil());
        let runner = Runner {
            behavior: behavior.keep(),
            scope,
            handlers: None,
            state: first,
            visit: None,
            update: None,
        };
        self.actor(id).expect("it is alive").runner = Some(Box::new(runner));
        self.bind(lua, id)?;
        if part(behavior, "start").is_function() {
            table.0.push();
            self.run_task(lua, Some(scope), self.context_of(id), Role::Plain, 1)?;
        }
        match self.runner(id) {
            Some(Runner { visit: None, scope: own, .. }) if *own == scope => {
                self.restart_state(lua, id, false)
            }
            _ => Ok(()),
        }
    }

    /// Takes up the handlers and the `update` of the definition as it is now.
    pub(in crate::script) fn bind(&mut self, lua: &Lua, id: EntityId) -> Result<(), Stop> {
        let (update, on) = (self.push_part(lua, id, "update").given(), self.push_part(lua, id, "on").table());
        let Some(runner) = self.runner(id) else { return Ok(()) };
        let (scope, old) = (runner.scope, runner.handlers.take());
        runner.update = update.map(Value::keep);
        self.made.updaters.remove(id);
        if update.is_some() {
            self.made.updaters.add(id);
        }
        if let Some(old) = old {
            self.end(lua, old, Reason::Cancelled);
        }
        let Some(on) = on else { return Ok(()) };
        let handlers = self.start(Some(scope), Work::Scope)?;
        if let Some(runner) = self.runner(id) {
            runner.handlers = Some(handlers);
        }
        on.each(|name, handler| {
            self.listen(Some(handlers), Some(id), &name.text().unwrap_or_default(), Some(handler)).map(drop)
        })
    }

    pub(in crate::script) fn known_state(&self, behavior: Value, name: &str) -> Result<Rc<str>, Stop> {
        behavior.lua.scope(|| match part(behavior, "states").table() {
            Some(states) if states.get(name).is_function() => Ok(name.into()),
            states => {
                let help = did_you_mean(name, "states", state_names(states));
                Err(misuse_with(format!("has no state \"{name}\""), help).about("the behavior"))
            }
        })
    }

    pub(in crate::script) fn set_state(&mut self, lua: &Lua, id: EntityId, name: &str) -> Result<(), Stop> {
        let Some(behavior) = self.runner(id).map(|runner| lua.push_ref(&runner.behavior)) else {
            return Ok(());
        };
        let name = self.known_state(behavior, name)?;
        if let Some(runner) = self.runner(id) {
            runner.state = Some(name.clone());
        }
        // Code of the old state runs on to its next wait, and the new state starts after that.
        let visit = self.runner(id).and_then(|runner| runner.visit);
        let inside = |action: ActionId| {
            std::iter::successors(Some(action), |it| self.scheduler.actions().get(*it)?.owner())
                .any(|it| Some(it) == visit)
        };
        let from_inside = self.scheduler.frames().iter().filter_map(|frame| frame.action).any(inside);
        self.restart_state(lua, id, from_inside)
    }

    pub(in crate::script) fn leave_state(&mut self, lua: &Lua, id: EntityId) {
        if let Some(visit) = self.runner(id).and_then(|runner| runner.visit.take()) {
            self.end(lua, visit, Reason::Cancelled);
        }
    }

    /// Begins a new visit to the entity's state: now, or once the running code has given way.
    pub(in crate::script) fn restart_state(
        &mut self,
        lua: &Lua,
        id: EntityId,
        later: bool,
    ) -> Result<(), Stop> {
        self.leave_state(lua, id);
        let context = self.context_of(id);
        match self.new_visit(id)? {
            Some(visit) if later => self.enter_soon(id, visit, context, true),
            Some(visit) => self.run_state(lua, id, visit, context)?,
            None => {}
        }
        Ok(())
    }

    fn new_visit(&mut self, id: EntityId) -> Result<Option<ActionId>, Stop> {
        let rests = self.actor(id).is_none_or(|actor| actor.resting > 0);
        let wanted =
            self.runner(id).filter(|runner| runner.state.is_some() && runner.visit.is_none() && !rests);
        let Some(scope) = wanted.map(|runner| runner.scope) else { return Ok(None) };
        let visit = self.start(Some(scope), Work::Scope)?;
        if let Some(runner) = self.runner(id) {
            runner.visit = Some(visit);
        }
        Ok(Some(visit))
    }

    pub(in crate::script) fn enter_after_rest(&mut self, id: EntityId) {
        if let Ok(Some(visit)) = self.new_visit(id) {
            self.enter_soon(id, visit, self.context_of(id), false);
        }
    }

    fn enter_soon(&mut self, entity: EntityId, visit: ActionId, mut context: TaskContext, instant: bool) {
        let is_held = context.spins_out(self.world.tick, if instant { CHANGE_SPIN } else { 1 });
        self.scheduler.enter(entity, visit, context, is_held);
    }

    pub(in crate::script) fn run_state(
        &mut self,
        lua: &Lua,
        id: EntityId,
        visit: ActionId,
        context: TaskContext,
    ) -> Result<(), Stop> {
        if self.world.still
            && self.scheduler.frames().is_empty()
            && !self.is_on_hud(id)
            && self.scheduler.actions().is_running(visit)
        {
            self.scheduler.enter(id, visit, context, true);
            return Ok(());
        }
        // Running again is not leaving: its move, tweens and speech go on. All else ends, or it would pile up.
        let piles_up = |owned: &ActionId| {
            !matches!(
                self.scheduler.actions().get(*owned).map(|it| &it.work.work),
                Some(Work::Move { .. } | Work::Tween | Work::Cue(_))
            )
        };
        let leftovers: Vec<ActionId> = self.scheduler.actions().owned_by(visit).filter(piles_up).collect();
        for owned in leftovers {
            self.end(lua, owned, Reason::Cancelled);
        }
        let Some(name) =
            self.runner(id).filter(|runner| runner.visit == Some(visit)).and_then(|it| it.state.clone())
        else {
            return Ok(());
        };
        lua.scope(|| {
            self.push_part(lua, id, "states").table().map(|states| states.get(&name));
            self.push_entity(lua, id);
            self.run_task(
                lua,
                Some(visit),
                context,
                Role::State(id, self.world.elapsed() - self.scheduler.left()),
                1,
            )
        })
    }

    pub(in crate::script) fn state_returned(
        &mut self,
        lua: &Lua,
        task: ActionId,
        id: EntityId,
        began: f64,
        context: TaskContext,
        next: Value,
    ) {
        let instant = self.world.elapsed() - self.scheduler.left() <= began;
        self.end(lua, task, Reason::Done);
        let Some((name, Some(visit))) = self.runner(id).map(|runner| (runner.state.clone(), runner.visit))
        else {
            return;
        };
        // `return self:move_to(…):wait()` returns a flag, which names no state.
        if next.is_nil() || next.flag().is_some() {
            return match instant {
                true => self.scheduler.enter(id, visit, context, true),
                false => self.enter_soon(id, visit, context, false),
            };
        }
        let behavior = lua.push_maybe(self.runner(id), |runner| lua.push_ref(&runner.behavior));
        let named = next
            .text()
            .ok_or_else(|| next.called("").expected("to return a state's name or nothing").about("a state"));
        match named.and_then(|next| self.known_state(behavior, &next)) {
            Ok(next) => {
                if let Some(runner) = self.runner(id) {
                    runner.state = Some(next.clone());
                }
                self.leave_state(lua, id);
                if let Ok(Some(visit)) = self.new_visit(id) {
                    self.enter_soon(id, visit, context, instant);
                }
            }
            Err(stop) => {
                let state =
                    part(behavior, "states").table().zip(name).map(|(states, name)| states.get(&name));
                let site =
                    state.and_then(|state| self.line_that_returns(state, &next.text().unwrap_or_default()));
                errors::push(lua, "", stop);
                self.fail(lua, site);
            }
        }
    }

    /// A function that has returned has no line any more, so the name that it returned is looked for in its text.
    fn line_that_returns(&self, function: Value, name: &str) -> Option<Site> {
        let (file, first, last) = function.definition()?;
        let text = self.assets.files.text(&file).ok()?;
        let lines = || (1..).zip(text.lines()).filter(|(line, _)| (first..=last).contains(line));
        let names_it =
            |row: &str| ['"', '\''].iter().any(|quote| row.contains(&format!("{quote}{name}{quote}")));
        let found = lines()
            .find(|(_, row)| names_it(row))
            .or_else(|| lines().find(|(_, row)| row.contains("return")));
        Some(Site { line: found.map_or(first, |(line, _)| line), file })
    }

    #[cold]
    pub(in crate::script) fn clock_behavior(&mut self, lua: &Lua, entity: Option<EntityId>, began: Instant) {
        let seconds = began.elapsed().as_secs_f64();
        lua.scope(|| {
            let behavior = lua.push_maybe(entity.and_then(|id| self.behavior_of(id)), |it| lua.push_ref(it));
            let name = || {
                let named =
                    self.made.modules.file_returning(behavior).or_else(|| part(behavior, "site").text());
                named.unwrap_or("the scene and its cutscenes".to_owned())
            };
            self.services.clock_behavior(behavior.plain::<Behavior>().map(|it| it.identity), name, seconds);
        });
    }
}
