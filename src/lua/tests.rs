//! Tests of the Lua machine without a game. The context is a list of numbers.

use std::rc::Rc;

use rand_xoshiro::Xoshiro256StarStar;
use rand_xoshiro::rand_core::{Rng, SeedableRng};

use super::arena::Arena;
use super::{Context, Kind, Lua, Native, Ref, Reply, Resumed, Thread};

#[derive(Clone, Default)]
struct Log {
    numbers: Vec<f64>,
    thread: Option<Thread>,
    refs: Vec<Ref>,
}

impl Context for Log {
    type Error = String;

    fn raise(lua: &Lua, native: &str, error: String) {
        lua.push_text(format!("{native} {error}"));
    }

    fn limit_error(why: &str) -> String {
        why.to_owned()
    }

    fn copy(&self) -> Log {
        self.clone()
    }
}

static NOTE: Native<Log> = Native("note", |log, lua| {
    log.numbers.push(lua.arg(1).number().ok_or("expects a number")?);
    Ok(Reply::Values(0))
});

/// Runs a script up to its first yield.
fn start(script: &str) -> (Lua, Log) {
    let lua = Lua::new::<Log>();
    let mut log = Log::default();
    lua.scope(|| lua.push_globals().set("note", lua.push_native(&NOTE, None)));
    let thread = lua.new_thread();
    lua.load("@test.lua", script).unwrap();
    assert!(lua.resume(&mut log, &thread, 1) != Resumed::Failed, "{:?}", lua.last().text());
    log.thread = Some(thread);
    (lua, log)
}

fn resume(lua: &Lua, log: &mut Log) {
    let thread = log.thread.clone().unwrap();
    assert!(lua.scope(|| lua.resume(log, &thread, 0)) != Resumed::Failed);
}

#[test]
fn a_coroutine_that_waits_inside_pcall_resumes_the_same_after_each_restore() {
    let (lua, mut log) = start(
        "local list = {} pcall(function() for n = 1, 99 do
          for _ = 1, 500 do list[#list + 1] = { ('x'):rep(n * 99) } end note(#list) coroutine.yield() end end)",
    );
    let snapshot = lua.snapshot(&log);
    (0..20).for_each(|_| resume(&lua, &mut log));
    drop(lua);
    for rounds in [1, 9, 3] {
        let lua;
        (lua, log) = snapshot.restore();
        (0..rounds).for_each(|_| resume(&lua, &mut log));
        lua.count_heap();
        assert_eq!(log.numbers, (1..=rounds + 1).map(|n| f64::from(n * 500)).collect::<Vec<_>>());
    }
}

#[test]
fn dropping_an_old_context_or_a_snapshot_frees_nothing() {
    let (lua, mut old) = start("");
    let text = "a text that is too long to be shared with any other of its kind";
    old.refs.push(lua.scope(|| lua.push_text(text).to_ref()));
    let snapshot = lua.snapshot(&old);
    let count = lua.count_heap();
    let (lua, mut new) = snapshot.restore();
    drop((old, snapshot));
    assert_eq!(lua.count_heap(), count);
    assert_eq!(lua.scope(|| lua.push_ref(&new.refs[0]).text()).as_deref(), Some(text));
    new.refs.clear();
    assert_eq!(lua.count_heap().elements, count.elements - 1);
}

#[test]
#[should_panic(expected = "reference.lease")]
fn a_ref_from_before_a_restore_is_refused() {
    let (lua, log) = start("");
    let snapshot = lua.snapshot(&log);
    let stale = lua.scope(|| lua.push_table().0.to_ref());
    snapshot.restore().0.push_ref(&stale);
}

#[test]
fn a_rust_value_lives_while_the_state_or_a_snapshot_has_it() {
    let (lua, mut log) = start("");
    let value = Rc::new(7);
    let kind = Kind::shared(10);
    lua.scope(|| {
        lua.define(kind, "seven");
        log.refs.push(lua.push_shared(kind, value.clone(), 5000).to_ref());
    });
    let snapshot = lua.snapshot(&log);
    let used = lua.memory_used();
    log.refs.clear();
    lua.count_heap();
    assert_eq!(Rc::strong_count(&value), 2);
    drop(lua);
    let (lua, log) = snapshot.restore();
    assert_eq!((lua.push_ref(&log.refs[0]).shared::<i32>(), lua.memory_used()), (Some(value.clone()), used));
    drop((lua, snapshot));
    assert_eq!(Rc::strong_count(&value), 1);
}

#[test]
fn a_weak_table_loses_its_entries_only_when_weak_tables_are_cleared() {
    let (lua, mut log) = start(
        "local weak = setmetatable({ {} }, { __mode = 'v' })
        while true do for _ = 1, 1e5 do local _ = {} end note(#weak) coroutine.yield() end",
    );
    lua.count_heap();
    resume(&lua, &mut log);
    lua.clear_weak_tables();
    resume(&lua, &mut log);
    assert_eq!(log.numbers, [1.0, 1.0, 0.0]);
}

#[test]
fn a_native_fails_by_its_name_and_works_in_the_handler_of_a_stack_overflow() {
    let (_lua, log) = start(
        "assert(select(2, pcall(note)) == 'note expects a number')
        local function deeper() return 1 + deeper() end xpcall(deeper, function() note(5) end)",
    );
    assert_eq!(log.numbers, [5.0]);
}

#[test]
fn blocks_keep_their_contents_through_any_series_of_frees_and_restores() {
    for seed in 0..8 {
        let mut arena = Arena::new();
        let mut random = Xoshiro256StarStar::seed_from_u64(seed);
        let mut blocks = Vec::<(*mut u8, usize, u8)>::new();
        let mut images = Vec::new();
        let mut below = |limit: usize| random.next_u64() as usize % limit;
        for step in 0..20_000 {
            // SAFETY: the list holds just the blocks that are in use, each with its size.
            unsafe {
                match below(1000) {
                    0 => images.push((arena.image(), blocks.clone())),
                    1 if !images.is_empty() => {
                        let (image, then) = &images[below(images.len())];
                        arena.restore(image);
                        blocks.clone_from(then);
                    }
                    roll if !blocks.is_empty() && roll < [300, 700][step / 2500 % 2] => {
                        let (block, size, filling) = blocks.swap_remove(below(blocks.len()));
                        assert!(std::slice::from_raw_parts(block, size).iter().all(|byte| *byte == filling));
                        arena.free(block, size);
                    }
                    roll => {
                        let size = 8 + below([100, 1100, 6000][roll % 3]);
                        let block = arena.allocate(size);
                        block.write_bytes(step as u8, size);
                        blocks.push((block, size, step as u8));
                    }
                }
            }
        }
    }
}
