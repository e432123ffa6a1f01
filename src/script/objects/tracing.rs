//! Reports the course of a tick to a tracer, which is how the debugger watches scripts.

use std::cell::RefCell;
use std::rc::Rc;

use crate::lua::{Lua, Thread, Watch};
use crate::script::Host;

#[derive(Clone, Copy)]
pub enum Event<'a> {
    /// A tick, or a scene's time 0, is about to run.
    Begin,
    /// A watched line is about to run.
    Line,
    /// A function is about to return.
    Return,
    /// No script is running any more.
    Idle,
    /// Motions and moves have advanced by a tick.
    Moved,
    /// The tween whose action has this serial has advanced.
    Tweened(u64),
    /// An entity has entered the state that its last state returned.
    StateChosen,
    /// A coroutine has failed. It still has its calls and their variables.
    Error(&'a Thread),
    End,
}

pub trait Tracer {
    /// Called before each tick, and again after an edit. `has_new_files` is true in the second case.
    fn watch(&mut self, host: &Host, has_new_files: bool) -> Watch;

    /// Whether every tween must be followed by `Event::Tweened`, which makes tweens slower.
    fn needs_each_tween(&self) -> bool {
        false
    }

    /// Any script that this method runs is not traced.
    fn on_event(&mut self, host: &mut Host, lua: &Lua, event: Event);
}

pub type SharedTracer = Rc<RefCell<dyn Tracer>>;

/// The ticks that load a saved moment are not part of the timeline, so they are not traced.
fn tracer_of(host: &Host) -> Option<SharedTracer> {
    host.tracer.clone().filter(|_| host.saving.replay.is_none())
}

#[inline(always)]
pub fn emit(host: &mut Host, lua: &Lua, event: Event) {
    if host.tracer.is_some() {
        deliver(host, lua, event);
    }
}

#[inline(never)]
fn deliver(host: &mut Host, lua: &Lua, event: Event) {
    let Some(tracer) = tracer_of(host) else { return };
    host.tracer = None;
    lua.scope(|| tracer.borrow_mut().on_event(host, lua, event));
    host.tracer = Some(tracer);
}

fn start_watching(host: &Host, lua: &Lua, has_new_files: bool) {
    if let Some(tracer) = tracer_of(host) {
        lua.watch(tracer.borrow_mut().watch(host, has_new_files));
    }
}

#[inline]
pub fn begin_tick(host: &mut Host, lua: &Lua) {
    if host.tracer.is_some() {
        deliver(host, lua, Event::Begin);
        start_watching(host, lua, false);
    }
}

#[inline]
pub fn end_tick(host: &mut Host, lua: &Lua) {
    if host.tracer.is_some() {
        lua.watch(Watch::Nothing);
        deliver(host, lua, Event::End);
    }
}

/// Runs `work` with no tracing.
pub fn untraced<T>(host: &mut Host, lua: &Lua, work: impl FnOnce(&mut Host) -> T) -> T {
    let tracer = host.tracer.take();
    lua.watch(Watch::Nothing);
    let outcome = work(host);
    host.tracer = tracer;
    start_watching(host, lua, true);
    outcome
}
