//! Keeps a tick's later events for a task that has been woken by the first, and has yet to wait again.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::action::ActionId;
use crate::content::Key;
use crate::lua::Lua;
use crate::script::scheduler::{Outcome, Scheduler};
use crate::script::work::{Activity, Topic};
use crate::script::{Host, scheduler};

#[derive(Clone)]
struct SentEvent {
    /// Events are numbered in the order in which they were sent.
    number: u64,
    outcome: Outcome,
    is_input: bool,
    press: Option<Key>,
}

/// How far a woken task has got in the events of one tick.
#[derive(Clone)]
struct Cursor {
    tick: u64,
    last_number: u64,
    /// The topics of the wait that an event has ended.
    topics: Rc<[Topic]>,
}

#[derive(Clone, Default)]
pub struct Backlog {
    /// By tick and topic. An entry is made when an event wakes a task, so other events are not kept.
    events: FxHashMap<(u64, Topic), Vec<SentEvent>>,
    /// By task.
    cursors: FxHashMap<ActionId, Cursor>,
    sent: u64,
}

fn topic_of(scheduler: &Scheduler, id: ActionId) -> Option<&Topic> {
    match scheduler.activity(id)? {
        Activity::Listener(listener) if listener.handler.is_none() && !scheduler.is_suspended(id) => {
            Some(&listener.topic)
        }
        _ => None,
    }
}

impl Backlog {
    pub fn is_empty(&self) -> bool {
        self.events.is_empty()
    }

    /// Returns whether some task may still ask for this tick's events of a topic.
    pub fn keeps(&self, tick: u64, topic: &Topic) -> bool {
        self.events.contains_key(&(tick, topic.clone()))
    }

    /// Must be called for each event before its listeners are told. Its values are on the stack from `first` up.
    pub fn add(&mut self, scheduler: &Scheduler, lua: &Lua, tick: u64, topic: Topic, first: i32) {
        self.sent += 1;
        if let Some(events) = self.events.get_mut(&(tick, topic)) {
            let outcome = Outcome::done(lua, first);
            let is_input = scheduler.is_delivering_input();
            events.push(SentEvent { number: self.sent, outcome, is_input, press: scheduler.press() });
        }
    }

    pub fn last_number(&self) -> u64 {
        self.sent
    }

    /// Must be called just before the event with this number ends a listener.
    pub fn note_wake(&mut self, scheduler: &Scheduler, listener: ActionId, tick: u64, number: u64) {
        for (task, awaited) in scheduler.tasks_waiting_for(listener) {
            let members = scheduler.members_of(awaited);
            let topics: Rc<[Topic]> =
                members.into_iter().filter_map(|id| topic_of(scheduler, id).cloned()).collect();
            for topic in &*topics {
                self.events.entry((tick, topic.clone())).or_default();
            }
            self.cursors.insert(task, Cursor { tick, last_number: number, topics });
        }
    }

    /// Drops what no task can ask for any more. Must be called between ticks.
    #[inline]
    pub fn prune(&mut self, scheduler: &Scheduler) {
        if !self.events.is_empty() {
            self.cursors.retain(|task, _| scheduler.actions().is_running(*task));
            let ticks: FxHashSet<u64> = self.cursors.values().map(|cursor| cursor.tick).collect();
            self.events.retain(|(tick, _), _| ticks.contains(tick));
        }
    }
}

/// Must be called when a task waits. If it waits again for an event that it has missed, the wait ends at once.
#[inline]
pub fn catch_up(host: &mut Host, lua: &Lua, task: ActionId, awaited: Option<ActionId>) {
    let backlog = &mut host.objects.backlog;
    if !backlog.cursors.is_empty()
        && let (Some(cursor), Some(awaited)) = (backlog.cursors.remove(&task), awaited)
    {
        scheduler::wake_before_yield(host, task, |host| deliver_missed(host, lua, task, awaited, cursor));
    }
}

fn deliver_missed(host: &mut Host, lua: &Lua, task: ActionId, awaited: ActionId, mut cursor: Cursor) {
    let mut members: SmallVec<[ActionId; 2]> = host.scheduler.members_of(awaited);
    loop {
        members.retain(|id| host.scheduler.actions().is_running(*id));
        let missed = members.iter().filter_map(|id| {
            let topic = topic_of(&host.scheduler, *id).filter(|topic| cursor.topics.contains(topic))?;
            let events = host.objects.backlog.events.get(&(cursor.tick, topic.clone()))?;
            Some((*id, events.get(events.partition_point(|event| event.number <= cursor.last_number))?))
        });
        let Some((listener, event)) = missed.min_by_key(|(_, event)| event.number) else { return };
        let SentEvent { number, outcome, is_input, press } = event.clone();
        cursor.last_number = number;
        host.objects.backlog.cursors.insert(task, cursor.clone());
        scheduler::with_input_delivery(host, is_input, |host| {
            scheduler::with_press(host, press, |host| scheduler::end(host, lua, listener, outcome))
        });
    }
}
