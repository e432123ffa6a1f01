//! Bindings for waiting, tasks, and the methods of an action.

use super::{Class, RETURN_NOTHING, return_one, sound};
use crate::action::Reason;
use crate::lua::{Kind, Lua, Native, Value};
use crate::script::scheduler::{Handle, INSTANT_WAKE_COST, TaskContext, TimerCall};
use crate::script::values::errors::{NativeError, NativeResult, misuse, misuse_with};
use crate::script::values::read::describe;
use crate::script::work::Role;
use crate::script::{Host, scheduler};

pub const GLOBALS: &[Native<Host>] = &[
    Native("wait", |host, lua| scheduler::wait(host, lua, false)),
    Native("race", |host, lua| scheduler::wait(host, lua, true)),
    Native("task", task),
    Native("after", |host, lua| start_timer(host, lua, false)),
    Native("every", |host, lua| start_timer(host, lua, true)),
];

pub static CLASS: Class = Class {
    kind: Kind::ACTION,
    name: "action",
    methods: &[&[
        Native("wait", |host, lua| {
            this(lua).and_then(|_| {
                lua.truncate(1);
                scheduler::wait(host, lua, false)
            })
        }),
        Native("cancel", |host, lua| {
            scheduler::end(host, lua, this(lua)?.id, Reason::Cancelled);
            RETURN_NOTHING
        }),
        Native("pause", |host, lua| {
            scheduler::set_paused(host, this(lua)?.id, true);
            return_one(lua.arg(1).push())
        }),
        Native("resume", |host, lua| {
            scheduler::set_paused(host, this(lua)?.id, false);
            return_one(lua.arg(1).push())
        }),
        Native("detach", |host, lua| {
            scheduler::set_owner(host, this(lua)?.id, None);
            return_one(lua.arg(1).push())
        }),
        Native("skip", skip),
    ]],
    fields: &["running", "reason", "volume"],
    metamethods: &[("__index", Native("an action", index)), ("__newindex", Native("an action", assign))],
};

fn this(lua: &Lua) -> Result<Handle, NativeError> {
    lua.arg(1).plain().ok_or_else(|| lua.not_a_method("an action"))
}

/// Pushes a sound's volume, or nil.
fn push_volume(lua: &Lua) -> Value<'_> {
    let volume = lua.arg(1).user_value().number();
    lua.push_optional(volume, |volume| lua.push_number(volume))
}

fn index(_: &mut Host, lua: &Lua) -> NativeResult {
    match lua.arg(2).with_bytes(|key| (key == b"running", key == b"reason", key == b"volume")) {
        Some((true, ..)) => return_one(lua.push_bool(this(lua)?.reason.is_none())),
        Some((_, true, _)) => {
            return_one(lua.push_optional(this(lua)?.reason, |reason| lua.push_text(reason.name())))
        }
        Some((.., true)) => this(lua).and_then(|_| return_one(push_volume(lua))),
        _ => Class::method(lua),
    }
}

fn assign(host: &mut Host, lua: &Lua) -> NativeResult {
    let handle = this(lua)?;
    let given = lua.arg(3);
    let (name, help) = match lua.arg(2).text().unwrap_or_else(|| describe(lua.arg(2))) {
        name if name == "volume" && !push_volume(lua).is_nil() => {
            let volume = sound::volume(host, given)?;
            sound::set_volume(host, lua.arg(1), handle.id, volume);
            return RETURN_NOTHING;
        }
        name if name == "running" || name == "reason" => {
            (name, "it is read only. cancel(), pause() and resume() steer an action.")
        }
        name => (name, "only a sound's volume can be. Keep data of your own in a table beside the action."),
    };
    Err(misuse_with(format!("has no field \"{name}\" that can be set"), help.to_owned()))
}

fn task(host: &mut Host, lua: &Lua) -> NativeResult {
    lua.named_arg(1, "").function()?;
    start_task(host, lua, host.scheduler.context(), Role::Plain)
}

/// Starts the first argument as a task with the remaining arguments, and returns the task's handle.
pub fn start_task(host: &mut Host, lua: &Lua, mut context: TaskContext, role: Role) -> NativeResult {
    let count = lua.top();
    let owner = host.scheduler.owner();
    let pauses = matches!(role, Role::Pause);
    context.is_test = false;
    context.started_at = lua.running_line();
    context.add_wake_cost(host.world.time.tick, INSTANT_WAKE_COST);
    let id = host.scheduler.new_task(owner, context, role)?;
    if pauses {
        host.world.time.add_pauses(1);
    }
    host.scheduler.push_handle(lua, id);
    (1..=count).for_each(|index| _ = lua.arg(index).push());
    scheduler::resume(host, lua, id, count);
    return_one(lua.last())
}

fn start_timer(host: &mut Host, lua: &Lua, repeats: bool) -> NativeResult {
    let seconds = lua.named_arg(1, "the seconds").non_negative_or_huge()?;
    let function = lua.named_arg(2, "").function()?.to_ref();
    let call = TimerCall {
        function,
        context: host.scheduler.context_for_new_task(lua),
        period: repeats.then_some(seconds),
    };
    let owner = host.scheduler.owner();
    let id = host.scheduler.sleep(
        &host.world,
        owner,
        if repeats && seconds == 0.0 { host.world.time.dt } else { seconds },
        Some(Box::new(call)),
    )?;
    host.scheduler.push_handle(lua, id);
    return_one(lua.last())
}

fn skip(host: &mut Host, lua: &Lua) -> NativeResult {
    let handle = this(lua)?;
    if handle.reason.is_none() && !host.objects.skips.skip(&host.world, Some(handle.id)) {
        return Err(misuse("expects the action that play() returned, got another"));
    }
    return_one(lua.arg(1).push())
}
