//! Handlers and `event`s, and sending to them from scripts, the player and the world.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::action::ActionId;
use crate::content::Key;
use crate::lua::{Lua, Ref, Value};
use crate::script::Host;
use crate::script::scheduler::{Outcome, Role, TaskContext, Work};
use crate::script::values::errors::Stop;
use crate::world::{EntityId, Happening, Notice};

/// An event's name, on an entity or on the scene.
type Topic = (Option<EntityId>, Rc<str>);

#[derive(Clone)]
pub struct Listener {
    pub(super) topic: Topic,
    /// With none, it ends at the next event.
    handler: Option<Ref>,
}

/// Each topic's listeners, by their serials.
#[derive(Clone, Default)]
pub struct Listeners(FxHashMap<Topic, BTreeMap<u64, ActionId>>);

impl Listeners {
    fn has(&self, on: Option<EntityId>, name: &str) -> bool {
        self.0.contains_key(&(on, name.into()))
    }
}

impl Host {
    pub(in crate::script) fn listen(
        &mut self,
        owner: Option<ActionId>,
        on: Option<EntityId>,
        name: &str,
        handler: Option<Value>,
    ) -> Result<ActionId, Stop> {
        let topic: Topic = (on, name.into());
        let id = self.start(
            owner,
            Work::Listener(Box::new(Listener { topic: topic.clone(), handler: handler.map(Value::keep) })),
        )?;
        let serial = self.serial(id);
        self.made.listeners.0.entry(topic.clone()).or_default().insert(serial, id);
        if let Some(entity) = on {
            self.needs(id, entity);
        }
        self.note_listeners(&topic);
        Ok(id)
    }

    pub(in crate::script) fn forget_listener(&mut self, Listener { topic, .. }: &Listener, serial: u64) {
        if self
            .made
            .listeners
            .0
            .get_mut(topic)
            .is_some_and(|all| all.remove(&serial).is_some() && all.is_empty())
        {
            self.made.listeners.0.remove(topic);
            self.note_listeners(topic);
        }
    }

    fn note_listeners(&mut self, (on, name): &Topic) {
        if let (Some(id), "enter" | "leave") = (*on, &**name) {
            self.world.listen_for_overlaps(
                id,
                self.made.listeners.has(*on, "enter") || self.made.listeners.has(*on, "leave"),
            );
        }
    }

    /// Sends an event with the values on the stack from `first` up. Handlers run now, with no time left over.
    pub(in crate::script) fn emit(
        &mut self,
        lua: &Lua,
        on: Option<EntityId>,
        name: &str,
        first: i32,
    ) -> Result<(), Stop> {
        let Some(listeners) = self.made.listeners.0.get(&(on, name.into())) else { return Ok(()) };
        let (listeners, last): (Vec<ActionId>, i32) = (listeners.values().copied().collect(), lua.top());
        let sender = self.task_context();
        let input = sender.input || self.scheduler.is_answering();
        let TaskContext { spin, has_saved, .. } = sender;
        let context = TaskContext { entity: on, input, spin, has_saved, ..TaskContext::default() };
        let outcome = self.with_no_time_left(|host| {
            listeners.into_iter().try_for_each(|id| host.tell_listener(lua, id, context, first..=last))
        });
        lua.truncate(last);
        outcome
    }

    /// `values` are places on the stack.
    fn tell_listener(
        &mut self,
        lua: &Lua,
        id: ActionId,
        context: TaskContext,
        values: RangeInclusive<i32>,
    ) -> Result<(), Stop> {
        let skipped = self.is_held(id) || self.exit.is_some();
        let Some(Work::Listener(listener)) = self.work(id).filter(|_| !skipped) else { return Ok(()) };
        let Some(handler) = &listener.handler else {
            self.end(lua, id, Outcome::done(lua, *values.start()));
            return Ok(());
        };
        let function = lua.push_ref(handler).index();
        let owner = context.entity.map(|entity| self.scope_of(entity)).transpose()?;
        if let Some(entity) = context.entity {
            self.push_entity(lua, entity);
        }
        values.for_each(|index| _ = lua.arg(index).push());
        self.while_answering(false, |host| {
            host.run_task(lua, owner, context, Role::Plain, lua.top() - function)
        })
    }

    /// Sends an event from outside any script, with the values that `push` pushes.
    pub(super) fn send(&mut self, lua: &Lua, on: Option<EntityId>, name: &str, push: impl FnOnce(&Host)) {
        lua.scope(|| {
            let first = lua.top() + 1;
            push(self);
            self.emit(lua, on, name, first).unwrap_or_else(|stop| self.fail_with(lua, stop));
        });
    }

    pub fn deliver_input(&mut self, lua: &Lua, notices: Vec<Notice>) {
        for notice in notices {
            self.while_answering(true, |host| host.deliver(lua, notice));
        }
    }

    fn deliver(&mut self, lua: &Lua, notice: Notice) {
        match notice {
            // An earlier handler in this tick may have started a cutscene.
            Notice::Key(key) | Notice::Click { button: key, .. }
                if self.world.open_keys() & key.bit() == 0 => {}
            Notice::Key(key) => self.send(lua, None, "key", |_| _ = lua.push_text(key.name())),
            Notice::Click { button, screen, point } => {
                let taker = self
                    .world
                    .under(screen, point)
                    .into_iter()
                    .find(|id| self.made.listeners.has(Some(*id), "click"));
                let point = if taker.is_some_and(|id| self.is_on_hud(id)) { screen } else { point };
                let side = if button == Key::MOUSE_RIGHT { "right" } else { "left" };
                self.send(lua, taker, "click", |_| _ = (lua.push_plain(point), lua.push_text(side)));
            }
            Notice::Answer { action, option } => lua.scope(|| {
                let first =
                    lua.push_maybe((option > 0).then_some(option), |it| lua.push_integer(it.into())).index();
                self.end(lua, action, Outcome::done(lua, first));
            }),
            Notice::Skip => _ = self.skip(None),
        }
    }

    pub fn deliver_happenings(&mut self, lua: &Lua) {
        for (id, happening) in std::mem::take(&mut self.world.happenings) {
            let (name, normal, other) = match happening {
                Happening::Enter(other) if !self.world.entities.is_alive(other) => continue,
                Happening::Enter(other) => ("enter", None, Some(other)),
                Happening::Leave(other) => ("leave", None, Some(other)),
                Happening::Wall(normal, other) => ("wall", Some(normal), other),
                Happening::Crushed => ("crushed", None, None),
            };
            if !self.made.listeners.0.is_empty() {
                self.send(lua, Some(id), name, |host| {
                    normal.map(|normal| lua.push_plain(normal));
                    other.map(|other| host.push_entity(lua, other));
                });
            }
        }
    }
}
