//! A script's own coroutines. They work as in plain Lua, and a task appears to be the main coroutine.

use crate::content::Problem;
use crate::lua::{Lua, Native, Reply, Resumed, Site, Status, Thread};
use crate::script::values::errors::{NativeError, NativeResult};
use crate::script::{Host, scheduler};

pub static NATIVES: &[Native<Host>] = &[
    Native("coroutine.resume", resume),
    Native("coroutine.wrap", wrap),
    Native("coroutine.close", close),
    Native("coroutine.yield", suspend),
    Native("coroutine.status", status),
    Native("coroutine.running", running),
    Native("coroutine.isyieldable", isyieldable),
];

fn is_in_own_coroutine(host: &Host) -> bool {
    host.scheduler.frames().last().is_some_and(|frame| frame.coroutines > 0)
}

/// Resumes a coroutine with the arguments from `first` on. Returns the number of results, or `None` after an error.
fn run(host: &mut Host, lua: &Lua, thread: &Thread, first: i32) -> Option<i32> {
    match thread.status() {
        Status::Dead => _ = lua.push_text("cannot resume dead coroutine"),
        Status::Active => _ = lua.push_text("cannot resume non-suspended coroutine"),
        Status::Suspended => {
            match scheduler::in_own_coroutine(host, |host| {
                scheduler::resume_thread(host, lua, thread, lua.top() - first + 1)
            }) {
                Resumed::Returned(count) | Resumed::Yielded(count) => return Some(count),
                Resumed::Failed => {}
            }
        }
    }
    None
}

fn resume(host: &mut Host, lua: &Lua) -> NativeResult {
    let Some(thread) = lua.arg(1).thread() else { return Ok(Reply::Original) };
    let results = run(host, lua, &thread, 2);
    let flag = lua.arg(lua.top() - results.unwrap_or(1));
    lua.scope(|| flag.replace_with(lua.push_bool(results.is_some())));
    Ok(Reply::Values(results.unwrap_or(1) + 1))
}

fn wrap(host: &mut Host, lua: &Lua) -> NativeResult {
    static WRAPPED: Native<Host> = Native("a wrapped coroutine", |host, lua| {
        let thread = lua.scope(|| lua.push_bound().thread()).expect("the native is bound to a coroutine");
        run(host, lua, &thread, 1).map(Reply::Values).ok_or_else(|| {
            let _ = scheduler::in_own_coroutine(host, |host| lua.close(host, &thread));
            // As in Lua, a message gets the line that resumed the coroutine.
            if let (Some(message), Some(Site { file, line })) =
                (lua.last().with_bytes(<[u8]>::to_vec), lua.site())
            {
                lua.push_text([format!("{file}:{line}: ").into_bytes(), message].concat());
            }
            NativeError::Raise
        })
    });
    host.push_bundled(lua, "create");
    lua.named_arg(1, "").function()?.push();
    scheduler::call(host, lua, "coroutine.wrap", 1)?;
    lua.push_native(&WRAPPED, Some(lua.last()));
    Ok(Reply::Values(1))
}

fn close(host: &mut Host, lua: &Lua) -> NativeResult {
    let Some(thread) = lua.arg(1).thread() else { return Ok(Reply::Original) };
    if thread.status() == Status::Active {
        return Err(Problem::new("cannot close a running coroutine").into());
    }
    lua.truncate(1);
    let closed = scheduler::in_own_coroutine(host, |host| lua.close(host, &thread)).is_ok();
    lua.scope(|| lua.arg(1).replace_with(lua.push_bool(closed)));
    Ok(Reply::Values(lua.top()))
}

fn suspend(host: &mut Host, lua: &Lua) -> NativeResult {
    let outside = || {
        Problem::new("attempt to yield from outside a coroutine").advise("a task waits with wait().").into()
    };
    if is_in_own_coroutine(host) { Ok(Reply::Yield(lua.top())) } else { Err(outside()) }
}

fn status(host: &mut Host, lua: &Lua) -> NativeResult {
    if !lua.arg(1).thread().is_some_and(|thread| thread.is_main()) {
        return Ok(Reply::Original);
    }
    lua.push_text(if is_in_own_coroutine(host) { "normal" } else { "running" });
    Ok(Reply::Values(1))
}

fn running(host: &mut Host, lua: &Lua) -> NativeResult {
    Ok(if is_in_own_coroutine(host) {
        Reply::Original
    } else {
        lua.push_main_thread();
        lua.push_bool(true);
        Reply::Values(2)
    })
}

fn isyieldable(host: &mut Host, lua: &Lua) -> NativeResult {
    Ok(if is_in_own_coroutine(host) || lua.top() > 0 {
        Reply::Original
    } else {
        lua.push_bool(false);
        Reply::Values(1)
    })
}
