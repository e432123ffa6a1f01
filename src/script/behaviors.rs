//! Running a behavior on an entity: its states, handlers and `update`.
//!
//! A behavior is a handle that holds its checked definition. A reload puts the new definition into the old
//! handle, so it reaches every entity and every local that has one.

use std::collections::BTreeSet;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::Host;
use super::actions::Work;
use super::errors::misuse_with;
use super::host::{Frame, Traits};
use super::raw::{Kind, Lua, Plain, Ref, Stop, Table, Value, prefetch};
use super::schedule::Job;
use super::tasks::Role;
use crate::action::{ActionId, Reason, Turn};
use crate::content::did_you_mean;
use crate::world::EntityId;

/// What a change of state that takes no time counts for against `Traits::spins_out`.
const CHANGE_SPIN: u32 = 200;

#[derive(Clone, Copy)]
pub struct Behavior {
    /// Seeds the random streams of the unnamed entities that have it.
    pub identity: u64,
}

impl Plain for Behavior {
    const KIND: Kind = Kind::Behavior;
    const HOLDS: bool = true;
}

pub struct Runner {
    pub behavior: Ref,
    /// Owns all that the behavior starts.
    scope: ActionId,
    /// Owns its handlers.
    handlers: Option<ActionId>,
    pub state: Option<Rc<str>>,
    /// Owns all that this visit to the state starts.
    visit: Option<ActionId>,
    pub update: Option<Ref>,
}

/// The entities that have an `update`, in spawn order.
#[derive(Default)]
pub struct Updaters {
    all: BTreeSet<EntityId>,
    listed: Option<Rc<[EntityId]>>,
}

impl Updaters {
    pub fn remove(&mut self, id: EntityId) {
        if self.all.remove(&id) {
            self.listed = None;
        }
    }
}

#[derive(Default)]
pub struct Behaviors {
    pub updaters: Updaters,
    /// The hash of each function's text, by its file and lines.
    pub texts: FxHashMap<(String, u32, u32), u64>,
}

/// Pushes a part of a behavior's definition.
pub fn part<'a>(behavior: Value<'a>, name: &str) -> Value<'a> {
    behavior.held().table().map_or_else(|| behavior.lua.push_nil(), |definition| definition.get(name))
}

pub fn state_names(states: Option<Table>) -> Vec<String> {
    let mut names = Vec::new();
    states.map(|states| {
        states.each(|name, _| {
            let _: () = names.extend(name.text());
            Ok::<_, ()>(())
        })
    });
    names
}

impl Host {
    pub(super) fn runner(&mut self, id: EntityId) -> Option<&mut Runner> {
        let alive = self.world.entities.is_alive(id);
        self.actor(id)?.runner.as_deref_mut().filter(|_| alive)
    }

    fn push_part<'a>(&mut self, lua: &'a Lua, id: EntityId, name: &str) -> Value<'a> {
        part(lua.push_maybe(self.runner(id), |runner| lua.push_ref(&runner.behavior)), name)
    }

    fn traits_of(&self, id: EntityId) -> Traits {
        Traits { entity: Some(id), spin: self.traits().spin, ..Traits::default() }
    }

    /// Ends an entity's behavior and starts another, if one is given. Its defaults have been set.
    pub(super) fn attach(&mut self, lua: &Lua, id: EntityId, behavior: Option<Value>) -> Result<(), Stop> {
        if let Some(old) = self.actor(id).and_then(|actor| actor.runner.take()) {
            self.behaviors.updaters.remove(id);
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
            self.run_task(lua, Some(scope), self.traits_of(id), Role::Plain, 1)?;
        }
        match self.runner(id) {
            Some(Runner { visit: None, scope: own, .. }) if *own == scope => {
                self.restart_state(lua, id, false)
            }
            _ => Ok(()),
        }
    }

    /// Takes up the handlers and the `update` of the definition as it is now.
    fn bind(&mut self, lua: &Lua, id: EntityId) -> Result<(), Stop> {
        let (update, on) = (self.push_part(lua, id, "update").given(), self.push_part(lua, id, "on").table());
        let Some(runner) = self.runner(id) else { return Ok(()) };
        let (scope, old) = (runner.scope, runner.handlers.take());
        runner.update = update.map(Value::keep);
        self.behaviors.updaters.remove(id);
        if update.is_some() {
            self.behaviors.updaters.all.insert(id);
            self.behaviors.updaters.listed = None;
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

    fn known_state(&self, behavior: Value, name: &str) -> Result<Rc<str>, Stop> {
        behavior.lua.scope(|| match part(behavior, "states").table() {
            Some(states) if states.get(name).is_function() => Ok(name.into()),
            states => {
                let help = did_you_mean(name, "states", state_names(states));
                Err(misuse_with(format!("has no state \"{name}\""), help).about("the behavior"))
            }
        })
    }

    pub(super) fn set_state(&mut self, lua: &Lua, id: EntityId, name: &str) -> Result<(), Stop> {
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
            std::iter::successors(Some(action), |it| self.actions.get(*it)?.owner())
                .any(|it| Some(it) == visit)
        };
        let from_inside = self.frames.iter().filter_map(|frame| frame.action).any(inside);
        self.restart_state(lua, id, from_inside)
    }

    pub(super) fn leave_state(&mut self, lua: &Lua, id: EntityId) {
        if let Some(visit) = self.runner(id).and_then(|runner| runner.visit.take()) {
            self.end(lua, visit, Reason::Cancelled);
        }
    }

    /// Begins a new visit to the entity's state: now, or once the running code has given way.
    pub(super) fn restart_state(&mut self, lua: &Lua, id: EntityId, later: bool) -> Result<(), Stop> {
        self.leave_state(lua, id);
        let traits = self.traits_of(id);
        match self.new_visit(id)? {
            Some(visit) if later => self.enter_soon(id, visit, traits, true),
            Some(visit) => self.run_state(lua, id, visit, traits)?,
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

    pub(super) fn enter_after_rest(&mut self, id: EntityId) {
        if let Ok(Some(visit)) = self.new_visit(id) {
            self.enter_soon(id, visit, self.traits_of(id), false);
        }
    }

    fn enter_soon(&mut self, entity: EntityId, visit: ActionId, mut traits: Traits, instant: bool) {
        let (held, serial) =
            (traits.spins_out(self.world.tick, if instant { CHANGE_SPIN } else { 1 }), self.serial(visit));
        let job = Job::Enter(Box::new((entity, visit, traits)));
        if held {
            self.agenda.postpone(Turn::Run, serial, job)
        } else {
            self.agenda.add(self.left, Turn::Run, serial, job)
        }
    }

    pub(super) fn run_state(
        &mut self,
        lua: &Lua,
        id: EntityId,
        visit: ActionId,
        traits: Traits,
    ) -> Result<(), Stop> {
        if self.world.still && self.frames.is_empty() && !self.is_on_hud(id) && self.actions.is_running(visit)
        {
            self.agenda.postpone(Turn::Run, self.serial(visit), Job::Enter(Box::new((id, visit, traits))));
            return Ok(());
        }
        // Running again is not leaving: its move, tweens and speech go on. All else ends, or it would pile up.
        let piles_up = |owned: &ActionId| {
            !matches!(
                self.actions.get(*owned).map(|it| &it.work.work),
                Some(Work::Move { .. } | Work::Tween | Work::Cue(_))
            )
        };
        let leftovers: Vec<ActionId> = self.actions.owned_by(visit).filter(piles_up).collect();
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
            self.run_task(lua, Some(visit), traits, Role::State(id, self.world.elapsed() - self.left), 1)
        })
    }

    pub(super) fn state_returned(
        &mut self,
        lua: &Lua,
        task: ActionId,
        id: EntityId,
        began: f64,
        traits: Traits,
        next: Value,
    ) {
        let instant = self.world.elapsed() - self.left <= began;
        self.end(lua, task, Reason::Done);
        let Some((name, Some(visit))) = self.runner(id).map(|runner| (runner.state.clone(), runner.visit))
        else {
            return;
        };
        // `return self:move_to(…):wait()` returns a flag, which names no state.
        if next.is_nil() || next.flag().is_some() {
            return match instant {
                true => self.agenda.postpone(
                    Turn::Run,
                    self.serial(visit),
                    Job::Enter(Box::new((id, visit, traits))),
                ),
                false => self.enter_soon(id, visit, traits, false),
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
                    self.enter_soon(id, visit, traits, instant);
                }
            }
            Err(stop) => {
                let state =
                    part(behavior, "states").table().zip(name).map(|(states, name)| states.get(&name));
                let site =
                    state.and_then(|state| self.line_that_returns(state, &next.text().unwrap_or_default()));
                super::errors::push(lua, "", stop);
                self.fail(lua, site);
            }
        }
    }

    /// A function that has returned has no line any more, so the name that it returned is looked for in its text.
    fn line_that_returns(&self, function: Value, name: &str) -> Option<super::raw::Site> {
        let (file, first, last) = function.definition()?;
        let text = self.assets.files.text(&file).ok()?;
        let lines = || (1..).zip(text.lines()).filter(|(line, _)| (first..=last).contains(line));
        let names_it =
            |row: &str| ['"', '\''].iter().any(|quote| row.contains(&format!("{quote}{name}{quote}")));
        let found = lines()
            .find(|(_, row)| names_it(row))
            .or_else(|| lines().find(|(_, row)| row.contains("return")));
        Some(super::raw::Site { line: found.map_or(first, |(line, _)| line), file })
    }

    pub fn run_updates(&mut self, lua: &Lua) {
        let Updaters { all, listed } = &mut self.behaviors.updaters;
        let listed = listed.get_or_insert_with(|| all.iter().copied().collect()).clone();
        for (place, id) in listed.iter().copied().enumerate() {
            let ahead = |steps: usize| self.actors[listed.get(place + steps)?.slot()].as_ref();
            if let (Some(soon), Some(later)) = (ahead(2), ahead(4)) {
                soon.table.prefetch_fields();
                later.table.prefetch();
                later.runner.iter().for_each(|runner| prefetch(&raw const runner.update));
            }
            if self.exit.is_some() || (self.world.paused && !self.is_on_hud(id)) {
                continue;
            }
            let Some(actor) = self.actors[id.slot()].as_ref().filter(|actor| actor.resting == 0) else {
                continue;
            };
            let Some(Runner { update: Some(update), scope, .. }) = actor.runner.as_deref() else { continue };
            let frame =
                Frame::new(Some(*scope), Traits { entity: Some(id), ..Traits::default() }, Some("update"));
            lua.push_ref(update);
            lua.push_ref(&actor.table);
            lua.push_number(self.world.dt);
            match self.call_in(lua, frame, 2) {
                Ok(0) => {}
                Ok(_) => lua.truncate(0),
                Err(_) => lua.scope(|| self.fail_call(lua)),
            }
        }
        lua.truncate(0);
    }

    /// Moves every entity that has `behavior` to its new definition. `old` is the one that it held before.
    pub(super) fn rebind(&mut self, lua: &Lua, behavior: Value, old: Table) -> Result<usize, Stop> {
        let mut users: Vec<EntityId> = self.world.entities.living().map(|entity| entity.id).collect();
        users.retain(|id| {
            lua.scope(|| {
                self.runner(*id).is_some_and(|runner| lua.push_ref(&runner.behavior).same_as(behavior))
            })
        });
        for id in &users {
            lua.scope(|| {
                self.change_defaults(
                    lua,
                    *id,
                    old.get("defaults").table(),
                    part(behavior, "defaults").table(),
                )?;
                self.bind(lua, *id)?;
                let current = self.runner(*id).and_then(|runner| runner.state.clone());
                let kept = current.and_then(|name| self.known_state(behavior, &name).ok());
                let state = kept.or_else(|| part(behavior, "initial").text().map(Rc::from));
                if let Some(runner) = self.runner(*id) {
                    runner.state = state.clone();
                }
                self.restart_state(lua, *id, true)
            })?;
        }
        Ok(users.len())
    }
}
