//! Tweens: easing fields of an entity or a table toward new values.

use std::collections::BTreeMap;
use std::rc::Rc;

use glam::DVec2;
use rustc_hash::FxHashMap;

use super::tool_notes;
use super::tracing::{self, Event};
use crate::action::{ActionId, Ending, Reason, leftover};
use crate::content::Color;
use crate::lua::{Lua, Ref};
use crate::motion::{Ease, INSTANT};
use crate::script::scheduler::{CallFrame, Scheduler, TaskContext, Work};
use crate::script::values::errors::NativeError;
use crate::script::values::read::Arg;
use crate::script::work::Activity;
use crate::script::{Host, scheduler};
use crate::world::{EntityId, NumberField, VolumeRamp, World, number_field, unscaled};

/// Names the code that a tween runs to write a field, for `CallFrame::cannot_wait`.
const WRITING: &str = "a metamethod that a tween calls";

/// Identifies a field, so that only one tween at a time can move it. It has the table's stamp, and either a built-in
/// number field or the hash of a key.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Claim(pub u64, pub Result<NumberField, u64>);

/// The format in which a tween writes a table's field.
#[derive(Clone, Copy)]
pub enum ValueFormat {
    Number,
    Point,
    ColorText,
    ColorList,
}

#[derive(Clone)]
pub enum Channel {
    BuiltIn {
        number: NumberField,
        from: f64,
        to: f64,
    },
    /// `last` is the value as the script gave it, which is written at the end.
    Key {
        key: Ref,
        format: ValueFormat,
        from: [f64; 4],
        to: [f64; 4],
        last: Ref,
    },
}

#[derive(Clone)]
pub struct Tween {
    pub target: Ref,
    pub entity: Option<EntityId>,
    pub channels: Vec<(Claim, Channel)>,
    /// The name that the entity's colour gets at the end.
    pub color_name: Option<Rc<str>>,
    pub seconds: f64,
    pub ease: Ease,
    pub unpausable: bool,
    /// The entity whose slow motion and freezes the tween follows.
    pub timed_by: Option<EntityId>,
    /// The track's number, if the target is the music's handle.
    pub music_track: Option<u64>,
}

impl Tween {
    #[inline]
    fn local_scale(&self, world: &World) -> f64 {
        self.timed_by.map_or(1.0, |id| world.entities.local_scale(id))
    }
}

#[derive(Clone)]
struct Running {
    action: ActionId,
    elapsed: f64,
    suspended: bool,
    tween: Tween,
}

impl Running {
    fn is_active(&self, is_frozen: bool) -> bool {
        !self.suspended && (self.tween.unpausable || !is_frozen)
    }

    /// Sets an entity's number fields, or pushes a table, a key and a value for each field that is to be written.
    fn advance(&mut self, world: &mut World, lua: &Lua, seconds: f64) -> Option<Ending> {
        let Running { elapsed, tween, .. } = self;
        let scale = world.time.time_scale(tween.unpausable) * tween.local_scale(world);
        let seconds = seconds * scale;
        let left = leftover(seconds, tween.seconds - *elapsed);
        *elapsed += seconds;
        let fraction = if left.is_some() { 1.0 } else { tween.ease.at(*elapsed / tween.seconds) };
        let mix = |from: f64, to: f64| if left.is_some() { to } else { from + (to - from) * fraction };
        for (_, channel) in &tween.channels {
            match (channel, tween.entity) {
                (Channel::BuiltIn { number, from, to }, Some(id)) => {
                    number_field::set(&mut world.entities, &mut world.camera, id, *number, mix(*from, *to));
                    if left.is_some() && matches!(number, NumberField::Color(_)) {
                        world.entities[id].appearance.edit().color_name = tween.color_name.clone();
                    }
                }
                (Channel::BuiltIn { .. }, None) => {}
                (Channel::Key { key, format, from, to, last }, _) => {
                    lua.push_ref(&tween.target);
                    lua.push_ref(key);
                    let now: [f64; 4] = std::array::from_fn(|part| mix(from[part], to[part]));
                    let color = Color(now.map(|part| part.clamp(0.0, 1.0)));
                    match format {
                        ValueFormat::Point => lua.push_plain(DVec2::new(now[0], now[1])),
                        _ if left.is_some() => lua.push_ref(last),
                        ValueFormat::Number => lua.push_number(now[0]),
                        ValueFormat::ColorText => lua.push_text(color.hex()),
                        ValueFormat::ColorList => lua.push_list(color.0, |part| lua.push_number(part)),
                    };
                }
            }
        }
        left.map(|left| Ending { action: self.action, reason: Reason::Done, left: unscaled(left, scale) })
    }
}

#[derive(Clone, Default)]
pub struct Tweens {
    /// Keyed by the serial of each tween's action.
    all: BTreeMap<u64, Running>,
    claims: FxHashMap<Claim, u64>,
}

impl Tweens {
    pub fn count(&self) -> usize {
        self.all.len()
    }

    pub fn entity_of(&self, serial: u64) -> Option<EntityId> {
        self.all.get(&serial)?.tween.entity
    }

    /// Returns the rest of the running tween of the music's volume, for the next scene.
    pub fn volume_ramp(&self, lua: &Lua) -> Option<VolumeRamp> {
        const STEPS: u32 = 64;
        self.all.values().rev().filter(|running| !running.suspended).find_map(
            |Running { elapsed, tween, .. }| {
                let track = tween.music_track?;
                let is_volume = |key| lua.scope(|| lua.push_ref(key).text().as_deref() == Some("volume"));
                let (from, to) = tween.channels.iter().find_map(|(_, channel)| match channel {
                    Channel::Key { key, from, to, .. } if is_volume(key) => Some((from[0], to[0])),
                    _ => None,
                })?;
                let eased = (0..STEPS)
                    .map(|step| from + (to - from) * tween.ease.at(f64::from(step) / f64::from(STEPS)));
                Some(VolumeRamp {
                    track,
                    elapsed: *elapsed,
                    seconds: tween.seconds,
                    volumes: eased.chain([to]).collect(),
                })
            },
        )
    }

    pub fn set_suspended(&mut self, serial: u64, suspended: bool) {
        if let Some(running) = self.all.get_mut(&serial) {
            running.suspended = suspended;
        }
    }

    pub fn remove(&mut self, serial: u64) {
        let Some(running) = self.all.remove(&serial) else { return };
        for (claim, _) in running.tween.channels {
            self.claims.remove(&claim);
        }
    }
}

pub fn is_tween_writing(scheduler: &Scheduler) -> bool {
    scheduler.frames().last().is_some_and(|frame| frame.cannot_wait == Some(WRITING))
}

/// Reads a number of 0 or more. A negative number from a tween whose ease overshoots is clamped to 0.
pub fn tweenable_non_negative(scheduler: &Scheduler, arg: Arg) -> Result<f64, NativeError> {
    if is_tween_writing(scheduler) { arg.number().map(|number| number.max(0.0)) } else { arg.non_negative() }
}

/// Starts a tween and pushes its handle.
pub fn start_tween(host: &mut Host, lua: &Lua, tween: Tween) -> Result<(), NativeError> {
    let owner = match tween.entity {
        Some(entity) => host.objects.entities.owner_on(&mut host.scheduler, entity),
        None => host.scheduler.owner(),
    };
    let id = host.scheduler.start(owner, Work::Activity(Activity::Tween))?;
    tool_notes::note_tween(&host.scheduler, &host.world, &mut host.services, lua, id, tween.entity);
    let serial = host.scheduler.serial(id);
    let mut emptied = Vec::new();
    for (claim, _) in &tween.channels {
        if let Some(Running { action: older, tween: taken_from, .. }) = host
            .objects
            .tweens
            .claims
            .insert(*claim, serial)
            .and_then(|it| host.objects.tweens.all.get_mut(&it))
        {
            taken_from.channels.retain(|(other, _)| other != claim);
            emptied.extend(taken_from.channels.is_empty().then_some(*older));
        }
    }
    if let Some(entity) = tween.entity {
        host.objects.entities.end_on_removal(&host.scheduler, id, entity);
    }
    let waits = host.scheduler.is_suspended(id) || (host.world.time.began_paused && !tween.unpausable);
    let seconds = tween.seconds;
    let left = if waits { 0.0 } else { host.scheduler.left() };
    host.objects.tweens.all.insert(
        serial,
        Running { action: id, elapsed: 0.0, suspended: host.scheduler.is_suspended(id), tween },
    );
    host.scheduler.push_handle(lua, id);
    for older in emptied {
        scheduler::end(host, lua, older, Reason::Interrupted);
    }
    if left > 0.0 || seconds <= INSTANT {
        advance_tween(host, lua, serial, left)?;
    }
    if seconds <= INSTANT {
        scheduler::end(host, lua, id, Reason::Done);
    }
    Ok(())
}

pub fn advance_tweens(host: &mut Host, lua: &Lua) {
    if host.objects.tweens.all.is_empty() {
        return;
    }
    let is_frozen = host.world.time.is_frozen();
    let dt = host.world.time.dt;
    let mut endings = Vec::new();
    // A table's tween may run a metamethod that starts or ends other tweens. So the first such tween, and every tween
    // after it, is advanced in a second loop.
    let mut serials = Vec::new();
    let is_traced = host.tracer.as_ref().is_some_and(|tracer| tracer.borrow().needs_each_tween());
    for (serial, running) in
        host.objects.tweens.all.iter_mut().filter(|(_, running)| running.is_active(is_frozen))
    {
        match running.tween.channels.iter().all(|(_, channel)| matches!(channel, Channel::BuiltIn { .. })) {
            _ if running.tween.local_scale(&host.world) == 0.0 => {}
            true if serials.is_empty() && !is_traced => {
                endings.extend(running.advance(&mut host.world, lua, dt))
            }
            _ => serials.push(*serial),
        }
    }
    for ending in endings {
        host.scheduler.schedule_end(ending);
    }
    for serial in serials {
        if advance_tween(host, lua, serial, dt).is_err() {
            return lua.scope(|| scheduler::fail_call(host, lua));
        }
        tracing::emit(host, lua, Event::Tweened(serial));
    }
}

fn advance_tween(host: &mut Host, lua: &Lua, serial: u64, seconds: f64) -> Result<(), NativeError> {
    let Some(running) = host.objects.tweens.all.get_mut(&serial) else { return Ok(()) };
    let base = lua.top();
    let ending = running.advance(&mut host.world, lua, seconds);
    // The writes are deferred until here, because a write may run a metamethod that starts or ends tweens.
    for first in (base + 1..lua.top()).step_by(3) {
        let [target, key, value] = [0, 1, 2].map(|offset| lua.arg(first + offset));
        match target.table().filter(|table| !table.get_at(key).is_nil()) {
            Some(table) => table.set_at(key, value),
            None => {
                host.push_bundled(lua, "set");
                target.push();
                key.push();
                value.push();
                scheduler::call_in(
                    host,
                    lua,
                    CallFrame::new(None, TaskContext::default(), Some(WRITING)),
                    3,
                )?;
            }
        }
    }
    lua.truncate(base);
    if let Some(ending) = ending {
        host.scheduler.schedule_end(ending);
    }
    Ok(())
}
