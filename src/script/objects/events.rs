//! Registers event listeners, and sends events to them from scripts, the player and the world.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use rustc_hash::FxHashMap;

use crate::action::ActionId;
use crate::content::Key;
use crate::lua::{Lua, Value};
use crate::script::scheduler::{Outcome, TaskContext, Work};
use crate::script::services::Observation;
use crate::script::values::errors::NativeError;
use crate::script::work::{Activity, Callback, Listener, PartOf, Role, Topic};
use crate::script::{Host, scheduler};
use crate::world::animation::FrameStart;
use crate::world::{Cue, CueKind, EntityEvent, EntityId, InputEvent, World, cutscenes, listeners, overlaps};

/// Each topic's listeners, by their serials.
#[derive(Clone, Default)]
pub struct Listeners(FxHashMap<Topic, BTreeMap<u64, ActionId>>);

impl Listeners {
    fn has(&self, on: Option<EntityId>, name: &str) -> bool {
        self.0.contains_key(&(on, name.into()))
    }

    pub fn remove(&mut self, world: &mut World, Listener { topic, .. }: &Listener, serial: u64) {
        if self.0.get_mut(topic).is_some_and(|all| all.remove(&serial).is_some() && all.is_empty()) {
            self.0.remove(topic);
            self.sync_overlap_listener(world, topic);
        }
    }

    fn sync_overlap_listener(&self, world: &mut World, (on, name): &Topic) {
        if let (Some(id), "enter" | "leave") = (*on, &**name) {
            listeners::listen_for_overlaps(
                &world.entities,
                &mut world.overlap_listeners,
                id,
                self.has(*on, "enter") || self.has(*on, "leave"),
            );
        }
    }
}

pub fn listen(
    host: &mut Host,
    owner: Option<ActionId>,
    on: Option<EntityId>,
    name: &str,
    handler: Option<Value>,
) -> Result<ActionId, NativeError> {
    let topic: Topic = (on, name.into());
    let id = host.scheduler.start(
        owner,
        Work::Activity(Activity::Listener(Box::new(Listener {
            topic: topic.clone(),
            handler: handler.map(Value::to_ref),
            added_at: handler.and_then(|handler| handler.lua.running_line()),
        }))),
    )?;
    let serial = host.scheduler.serial(id);
    host.objects.listeners.0.entry(topic.clone()).or_default().insert(serial, id);
    if let Some(entity) = on {
        host.objects.entities.end_on_removal(&host.scheduler, id, entity);
    }
    host.objects.listeners.sync_overlap_listener(&mut host.world, &topic);
    Ok(id)
}

/// Sends an event with the values on the stack from `first` up. Handlers run now, with no time left over.
pub fn emit(
    host: &mut Host,
    lua: &Lua,
    on: Option<EntityId>,
    name: &str,
    first: i32,
) -> Result<(), NativeError> {
    let topic: Topic = (on, name.into());
    let listeners = host.objects.listeners.0.get(&topic).into_iter().flat_map(BTreeMap::values);
    let listeners: Vec<ActionId> = listeners.copied().collect();
    host.objects.backlog.add(&host.scheduler, lua, host.world.time.tick, topic, first);
    if listeners.is_empty() {
        return Ok(());
    }
    let number = host.objects.backlog.last_number();
    let last = lua.top();
    let sender = host.scheduler.context();
    let from_input = sender.from_input || host.scheduler.is_delivering_input();
    let wake_cost = sender.wake_cost;
    let part_of = PartOf { save: sender.part_of.save, ..PartOf::default() };
    let press = host.scheduler.press().or(sender.press);
    let context = TaskContext { entity: on, from_input, press, wake_cost, part_of, ..TaskContext::default() };
    let outcome = scheduler::with_no_time_left(host, |host| {
        scheduler::with_press(host, press, |host| {
            listeners
                .into_iter()
                .try_for_each(|id| notify_listener(host, lua, id, context, number, first..=last))
        })
    });
    lua.truncate(last);
    outcome
}

/// `number` is the event's number in the backlog, and `values` is a range of stack indices.
fn notify_listener(
    host: &mut Host,
    lua: &Lua,
    id: ActionId,
    context: TaskContext,
    number: u64,
    values: RangeInclusive<i32>,
) -> Result<(), NativeError> {
    let skipped = host.scheduler.is_suspended(id) || host.exit.is_some();
    let Some(Work::Activity(Activity::Listener(listener))) = host.scheduler.work(id).filter(|_| !skipped)
    else {
        return Ok(());
    };
    let Some(handler) = &listener.handler else {
        host.objects.backlog.note_wake(&host.scheduler, id, host.world.time.tick, number);
        scheduler::end(host, lua, id, Outcome::done(lua, *values.start()));
        return Ok(());
    };
    let function = lua.push_ref(handler).index();
    let context = TaskContext { started_at: listener.added_at, ..context };
    let owner = context
        .entity
        .map(|entity| host.objects.entities.scope_of(&mut host.scheduler, entity))
        .transpose()?;
    if let Some(entity) = context.entity {
        host.objects.entities.push(lua, entity);
    }
    values.for_each(|index| _ = lua.arg(index).push());
    scheduler::with_input_delivery(host, false, |host| {
        scheduler::with_press(host, None, |host| {
            scheduler::run_task(host, lua, owner, context, Role::Plain, lua.top() - function)
        })
    })
}

/// Sends an event from outside any script, with the values that `push` pushes.
pub fn send(host: &mut Host, lua: &Lua, on: Option<EntityId>, name: &str, push: impl FnOnce(&Host)) {
    lua.scope(|| {
        let first = lua.top() + 1;
        push(host);
        emit(host, lua, on, name, first).unwrap_or_else(|error| host.fail_with(lua, error));
    });
}

pub fn deliver_input(host: &mut Host, lua: &Lua, input_events: Vec<InputEvent>) {
    for event in input_events {
        let press = match event {
            InputEvent::Key(key) | InputEvent::Click { button: key, .. } => Some(key),
            _ => None,
        };
        host.scheduler.set_handling_input(true);
        scheduler::with_input_delivery(host, true, |host| {
            scheduler::with_press(host, press, |host| deliver(host, lua, event))
        });
        host.scheduler.set_handling_input(false);
    }
}

fn deliver(host: &mut Host, lua: &Lua, event: InputEvent) {
    match event {
        // An earlier handler in this tick may have started a cutscene.
        InputEvent::Key(key) | InputEvent::Click { button: key, .. }
            if !cutscenes::allowed_keys(&host.world).contains(key) => {}
        InputEvent::Key(key) => send(host, lua, None, "key", |_| _ = lua.push_text(key.general().name())),
        InputEvent::Captured { action, key } => {
            lua.scope(|| scheduler::end(host, lua, action, Outcome::just(lua.push_text(key.name()))))
        }
        InputEvent::Click { button, screen, point } => {
            let target =
                overlaps::entities_under(&host.world.entities, screen, point).into_iter().find(|id| {
                    host.objects.listeners.has(Some(*id), "click")
                        || host.objects.backlog.keeps(host.world.time.tick, &(Some(*id), "click".into()))
                });
            host.observe(|host| {
                let is_heard = target.is_some() || host.objects.listeners.has(None, "click");
                (!is_heard).then_some(Observation::MissedClick(point))
            });
            let point =
                if target.is_some_and(|id| host.world.entities.is_on_hud(id)) { screen } else { point };
            let side = if button == Key::MOUSE_RIGHT { "right" } else { "left" };
            send(host, lua, target, "click", |_| {
                lua.push_plain(point);
                lua.push_text(side);
            });
        }
        InputEvent::Answer { action, option } => lua.scope(|| {
            super::dialogue::note_answer(host, lua, action, option);
            let first =
                lua.push_optional((option > 0).then_some(option), |it| lua.push_integer(it.into())).index();
            scheduler::end(host, lua, action, Outcome::done(lua, first));
        }),
        InputEvent::Skip => _ = host.objects.skips.skip(&host.world, None),
    }
}

pub fn deliver_entity_events(host: &mut Host, lua: &Lua) {
    if host.world.entity_events.is_empty() {
        return;
    }
    for (id, entity_event) in std::mem::take(&mut host.world.entity_events) {
        let (name, normal, other) = match entity_event {
            EntityEvent::Enter(other) if !host.world.entities.is_alive(other) => continue,
            EntityEvent::Enter(other) => ("enter", None, Some(other)),
            EntityEvent::Leave(other) => ("leave", None, Some(other)),
            EntityEvent::Wall(normal, other) => ("wall", Some(normal), other),
            EntityEvent::Crushed => ("crushed", None, None),
        };
        if !host.objects.listeners.0.is_empty() || !host.objects.backlog.is_empty() {
            send(host, lua, Some(id), name, |host| {
                normal.map(|normal| lua.push_plain(normal));
                other.map(|other| host.objects.entities.push(lua, other));
            });
        }
    }
}

/// Schedules the event `"frame"` for each frame of an animation that has begun.
#[inline]
pub fn schedule_frame_events(host: &mut Host) {
    for FrameStart { action, place, left } in host.world.cues.frame_starts.drain(..) {
        host.scheduler.schedule_callback_at(Callback::Frame(action, place), action, left);
    }
}

/// Sends nothing if the animation has been cancelled or replaced in the meantime.
pub fn send_frame_event(host: &mut Host, lua: &Lua, action: ActionId, place: u32) {
    if let Some(&Activity::Cue(cue)) = host.scheduler.activity(action)
        && let Some(Cue { kind: CueKind::Animation(playing), .. }) = host.world.cues.get(cue)
    {
        let entity = playing.entity;
        let first = lua.push_text(playing.tag_name()).index();
        lua.push_integer(place.into());
        emit(host, lua, Some(entity), "frame", first).unwrap_or_else(|error| host.fail_with(lua, error));
    }
}
