//! Reads call stacks: the lines that calls are at, their functions' names, and their variables.

use std::collections::BTreeMap;
use std::ffi::{CStr, c_int};
use std::num::NonZeroU32;
use std::rc::Rc;

use mlua_sys as ffi;

use super::layout::{self, CallInfo, Payload, Proto, TValue};
use super::memory::{LOW_MASK, stamp};
use super::{Lua, State, Thread, Value};

/// Only this many of a coroutine's innermost calls are read.
const MAX_CALLS: usize = 200;

/// A line of a script's file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Site {
    pub file: String,
    pub line: u32,
}

impl std::fmt::Display for Site {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{}:{}", self.file, self.line)
    }
}

/// A `Site` that is cheap to make and to copy, and that follows its line through edits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SourceLine {
    file: u16,
    /// How many entries `SourceFiles::moves` had when this was made.
    version: u16,
    line: NonZeroU32,
}

/// What `SourceLine`s refer to.
#[derive(Clone, Default)]
pub struct SourceFiles {
    names: Vec<Rc<str>>,
    /// For each edit, its file and the new number of each line that it has moved.
    moves: Vec<(u16, Rc<BTreeMap<u32, u32>>)>,
}

/// A coroutine that is running, and the coroutine that resumed it. The nodes live on Rust's stack.
pub(super) struct Running {
    pub state: State,
    pub resumer: *const Running,
}

/// A call of a function from a script's file. It reads as empty once the function has returned.
#[derive(Clone)]
pub struct Call {
    thread: Thread,
    /// Counts the coroutine's calls of such functions, from the innermost.
    index: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub enum VariableKind {
    Local,
    Upvalue,
}

// SAFETY, for the functions below: callers pass a state, a call or a function that is alive, and allocate nothing in
// Lua while they use the result.

/// Returns the file of a function whose chunk is named `@file`, or `None` for any other chunk.
pub(super) unsafe fn file_of<'a>(function: *mut Proto) -> Option<&'a [u8]> {
    unsafe { layout::bytes(layout::object((*function).source)) }.strip_prefix(b"@")
}

unsafe fn function_of(call: *mut CallInfo) -> *mut Proto {
    unsafe { layout::prototype(*(*call).func) }
}

/// A coroutine's calls of functions from scripts' files, innermost first.
unsafe fn script_calls(state: State) -> impl Iterator<Item = *mut CallInfo> {
    unsafe { layout::lua_calls(state) }.filter(|call| unsafe { file_of(function_of(*call)) }.is_some())
}

unsafe fn site_of_call(call: *mut CallInfo) -> Option<Site> {
    unsafe {
        let file = String::from_utf8_lossy(file_of(function_of(call))?).into_owned();
        Some(Site { file, line: layout::current_line(call) })
    }
}

unsafe fn source_line_of(lua: &Lua, call: *mut CallInfo) -> Option<SourceLine> {
    let version = lua.machine.memory.external.borrow().source_files.moves.len() as u16;
    let file = (unsafe { *stamp((*function_of(call)).source) } & LOW_MASK) >> 1;
    Some(SourceLine {
        file: file as u16,
        version,
        line: NonZeroU32::new(unsafe { layout::current_line(call) })?,
    })
}

/// Returns the innermost line in a script's file on a coroutine's call stack.
pub(super) unsafe fn site_of(state: State) -> Option<Site> {
    unsafe { site_of_call(script_calls(state).next()?) }
}

unsafe fn upvalues_of<'a>(closure: TValue) -> impl Iterator<Item = (&'a [u8], VariableKind, TValue)> {
    let (captures, slots) =
        unsafe { (layout::captures(layout::prototype(closure)), layout::upvalue_slots(closure)) };
    captures.iter().zip(&*slots).filter(|(capture, slot)| !capture.name.is_null() && !slot.is_null()).map(
        |(capture, slot)| unsafe {
            (layout::bytes(layout::object(capture.name)), VariableKind::Upvalue, *(**slot).v)
        },
    )
}

/// The variables that a call can see. A later variable hides an earlier one of the same name.
unsafe fn variables_of<'a>(call: *mut CallInfo) -> impl Iterator<Item = (&'a [u8], VariableKind, TValue)> {
    unsafe {
        let position = layout::current_position(call);
        let in_scope = layout::locals(function_of(call))
            .iter()
            .filter(move |it| (it.startpc..it.endpc).contains(&position));
        let locals = in_scope.enumerate().map(move |(register, local)| {
            (
                layout::bytes(layout::object(local.varname)),
                VariableKind::Local,
                *(*call).func.add(1 + register),
            )
        });
        upvalues_of(*(*call).func).chain(locals)
    }
}

/// Gives a newly compiled chunk's file its number, which `SourceLine`s use. It goes above the `IS_CODE` bit in the
/// stamp of the chunk's name.
pub(super) unsafe fn number_file(lua: &Lua, chunk: *mut Proto) {
    let Some(file) = (unsafe { file_of(chunk) }).map(String::from_utf8_lossy) else { return };
    let names = &mut lua.machine.memory.external.borrow_mut().source_files.names;
    let number = names.iter().position(|name| **name == *file).unwrap_or_else(|| {
        names.push(file.into());
        names.len() - 1
    });
    unsafe { *stamp((*chunk).source) |= u64::from(number as u16) << 1 };
}

// SAFETY, for the methods below: a `Thread` keeps its coroutine alive, and so the coroutine's calls. A value that is
// read from a call is pushed before anything else is allocated, and growing a stack collects nothing.
impl Thread {
    /// The calls of functions from scripts' files, innermost first.
    pub fn calls(&self) -> Vec<Call> {
        let count = unsafe { script_calls(self.state()) }.take(MAX_CALLS).count();
        (0..count).map(|index| Call { thread: self.clone(), index }).collect()
    }
}

impl Call {
    fn info(&self) -> Option<*mut CallInfo> {
        unsafe { script_calls(self.thread.state()) }.nth(self.index)
    }

    pub fn site(&self) -> Option<Site> {
        unsafe { site_of_call(self.info()?) }
    }

    /// The line at which the function is defined, or 0 for a file's top level.
    pub fn first_line(&self) -> u32 {
        self.info().map_or(0, |call| unsafe { (*function_of(call)).linedefined } as u32)
    }

    /// The name by which the caller has called the function, if the caller is written in Lua.
    pub fn name(&self) -> Option<String> {
        let state = self.thread.state();
        let call = self.info()?;
        unsafe {
            let level = layout::calls(state).position(|other| other == call)?;
            let mut info: ffi::lua_Debug = std::mem::zeroed();
            let is_known = ffi::lua_getstack(state, level as c_int, &mut info) != 0
                && ffi::lua_getinfo(state, c"n".as_ptr(), &mut info) != 0
                && !info.name.is_null();
            let name = is_known.then(|| CStr::from_ptr(info.name).to_string_lossy().into_owned());
            name.filter(|name| name.chars().all(|letter| letter.is_alphanumeric() || letter == '_'))
        }
    }

    /// Pushes the function that has been called.
    pub fn push_function<'a>(&self, lua: &'a Lua) -> Option<Value<'a>> {
        lua.check_thread(&self.thread);
        let function = unsafe { *(*self.info()?).func };
        Some(lua.push_slot(function.tt_, function.value_))
    }

    /// The names of the variables that the call can see, in the order of their declarations.
    pub fn variable_names(&self, kind: VariableKind) -> Vec<String> {
        let all: Vec<_> = self.info().into_iter().flat_map(|call| unsafe { variables_of(call) }).collect();
        let is_visible = |index: usize| all[index + 1..].iter().all(|later| later.0 != all[index].0);
        let shown = all.iter().enumerate().filter(|(index, (name, its_kind, _))| {
            // Lua's own variables are in parentheses, as in `(for state)`.
            *its_kind == kind && is_visible(*index) && !name.starts_with(b"(") && *name != b"_ENV"
        });
        shown.map(|(_, (name, ..))| String::from_utf8_lossy(name).into_owned()).collect()
    }

    /// Pushes the local or the upvalue of this name, if the call can see one.
    pub fn push_variable<'a>(&self, lua: &'a Lua, name: &str) -> Option<(Value<'a>, VariableKind)> {
        lua.check_thread(&self.thread);
        let (_, kind, value) =
            unsafe { variables_of(self.info()?) }.filter(|it| it.0 == name.as_bytes()).last()?;
        Some((lua.push_slot(value.tt_, value.value_), kind))
    }
}

impl<'a> Value<'a> {
    /// Pushes the upvalue of this name, if the value is a function that has one.
    pub fn upvalue_named(self, name: &str) -> Option<Value<'a>> {
        let closure = Some(self.slot()).filter(|slot| slot.tt_ == layout::LUA_FUNCTION)?;
        // SAFETY: the function is on the stack.
        let (.., value) = unsafe { upvalues_of(closure) }.find(|it| it.0 == name.as_bytes())?;
        Some(self.lua.push_slot(value.tt_, value.value_))
    }
}

// SAFETY, for the methods below: running coroutines are alive, and each `Running` outlives the calls that it encloses.
impl Lua {
    /// The coroutines that are running, or are waiting for a coroutine that they resumed, innermost first.
    fn running_states(&self) -> impl Iterator<Item = State> {
        let first = unsafe { self.machine.running.get().as_ref() };
        std::iter::successors(first, |node| unsafe { node.resumer.as_ref() }).map(|node| node.state)
    }

    fn running_script_calls(&self) -> impl Iterator<Item = *mut CallInfo> {
        self.running_states().flat_map(|state| unsafe { script_calls(state) })
    }

    /// The calls of functions from scripts' files in all running coroutines, innermost first.
    pub fn running_calls(&self) -> impl Iterator<Item = Call> {
        self.running_states().filter_map(|state| self.thread_of(state)).flat_map(|thread| thread.calls())
    }

    /// The first of `running_calls`.
    pub fn innermost_call(&self) -> Option<Call> {
        let state = self.running_states().find(|state| unsafe { script_calls(*state) }.next().is_some())?;
        Some(Call { thread: self.thread_of(state)?, index: 0 })
    }

    fn thread_of(&self, state: State) -> Option<Thread> {
        self.scope(|| self.push_slot(layout::THREAD, Payload { gc: state.cast() }).thread())
    }

    /// The innermost line of a script's file in the running coroutines.
    #[inline]
    pub fn running_line(&self) -> Option<SourceLine> {
        unsafe { source_line_of(self, self.running_script_calls().next()?) }
    }

    /// The line that goes on once the innermost function, which may be a native, has returned.
    pub fn line_after_return(&self) -> Option<SourceLine> {
        let returning = unsafe { layout::calls(self.running_states().next()?) }.next();
        unsafe { source_line_of(self, self.running_script_calls().find(|call| Some(*call) != returning)?) }
    }

    /// How deep scripts' calls nest in the innermost `threads` running coroutines. A tail call counts twice, since it
    /// has replaced its caller.
    pub fn call_depth(&self, threads: usize) -> usize {
        let calls = self.running_states().take(threads).flat_map(|state| unsafe { script_calls(state) });
        calls.map(|call| 1 + usize::from(unsafe { layout::is_tail_call(call) })).sum()
    }

    /// Returns where a line is now.
    pub fn site_of(&self, SourceLine { file, version, line }: SourceLine) -> Site {
        let SourceFiles { names, moves } = &self.machine.memory.external.borrow().source_files;
        let later_moves = moves.iter().skip(version.into()).filter(|(edited, _)| *edited == file);
        let line = later_moves.fold(line.get(), |line, (_, moved)| moved.get(&line).copied().unwrap_or(line));
        Site { file: names.get(usize::from(file)).map_or(String::new(), |name| name.to_string()), line }
    }

    /// Records the new numbers of the lines that an edit has moved.
    pub fn move_lines(&self, file: &str, lines: BTreeMap<u32, u32>) {
        let SourceFiles { names, moves } = &mut self.machine.memory.external.borrow_mut().source_files;
        moves.extend(names.iter().position(|name| **name == *file).map(|file| (file as u16, Rc::new(lines))));
    }
}
