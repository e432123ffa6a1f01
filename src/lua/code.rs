//! Describes a script's compiled functions as plain data, and records when each function has run.

use std::rc::Rc;

use super::bytecode::Instruction;
use super::layout::{self, Proto, TValue};
use super::memory::{LOW_BITS, LOW_MASK, stamp};
use super::{Lua, Machine, Value};

/// A label for what the host is doing while Lua runs, such as loading a module. A tracked function records each tag
/// under which it has run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RunTag(u32);

impl RunTag {
    /// This tag is always active.
    pub const ANY: RunTag = RunTag(1);

    /// A tag that the context defines. `number` is from 1 to 7.
    pub const fn numbered(number: u32) -> RunTag {
        assert!(number >= 1 && number <= 7);
        RunTag(1 << number)
    }
}

/// The bits of a tracked function's stamp that hold the tags under which it has not run yet.
pub(super) const RUN_TAG_BITS: u64 = 0xff;
/// Set in the stamp of a function that only forwards calls to its first constant.
pub(super) const FORWARDS: u64 = 1 << 8;
/// Set in the stamp of a string that belongs to compiled code.
pub(super) const IS_CODE: u64 = 1;

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Constant {
    /// Nil, a boolean or a number, as its tag and its bits.
    Simple(u8, u64),
    Text(Rc<[u8]>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Local {
    pub name: Rc<[u8]>,
    /// The range of instructions in which the local is in scope.
    pub scope: std::ops::Range<usize>,
}

/// Where a new closure gets one of its upvalues from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Capture {
    Register(u8),
    /// An upvalue of the enclosing function.
    Upvalue(u8),
}

/// One function of a chunk. In a chunk's list, each function comes before the functions nested in it.
#[derive(Clone, Debug)]
pub struct Function {
    /// The number of parameters, the vararg flag, and the number of registers.
    pub frame: [u8; 3],
    pub instructions: Vec<Instruction>,
    pub constants: Vec<Constant>,
    pub captures: Vec<Capture>,
    /// The indices of the directly nested functions in the chunk's list.
    pub children: Vec<usize>,
    pub locals: Vec<Local>,
    /// The source line of each instruction.
    pub lines: Vec<u32>,
}

// SAFETY, for the functions below: callers pass a prototype that is alive, and run no collection meanwhile.

/// Lists a function and all functions nested in it, parents first.
pub(super) unsafe fn tree(root: *mut Proto) -> Vec<*mut Proto> {
    let mut all = Vec::new();
    let mut pending = vec![root];
    while let Some(proto) = pending.pop() {
        all.push(proto);
        pending.extend(unsafe { layout::children(proto) }.iter().rev());
    }
    all
}

pub(super) unsafe fn constant(value: TValue) -> Constant {
    match value.tt_ {
        layout::SHORT_STRING | layout::LONG_STRING => Constant::Text(unsafe { layout::bytes(value) }.into()),
        layout::INTEGER | layout::FLOAT => Constant::Simple(value.tt_, unsafe { value.value_.i } as u64),
        tag => Constant::Simple(tag, 0),
    }
}

unsafe fn describe(proto: *mut Proto, children: Vec<usize>) -> Function {
    unsafe {
        let locals = layout::locals(proto).iter().map(|local| Local {
            name: layout::bytes(layout::object(local.varname)).into(),
            scope: local.startpc as usize..local.endpc as usize,
        });
        let captures = layout::captures(proto)
            .iter()
            .map(|it| if it.instack == 0 { Capture::Upvalue(it.idx) } else { Capture::Register(it.idx) });
        Function {
            frame: [(*proto).numparams, (*proto).is_vararg, (*proto).maxstacksize],
            instructions: layout::instructions(proto).iter().copied().map(Instruction).collect(),
            constants: layout::constants(proto).iter().map(|value| constant(*value)).collect(),
            captures: captures.collect(),
            children,
            locals: locals.collect(),
            lines: layout::lines(proto).collect(),
        }
    }
}

/// Flags the strings of a newly compiled chunk, so that `count_heap` can leave code out.
pub(super) unsafe fn flag_strings(root: *mut Proto) {
    unsafe {
        for proto in tree(root) {
            let constants = layout::constants(proto).iter().filter(|it| it.tt_ == layout::LONG_STRING);
            let names = layout::locals(proto).iter().map(|local| local.varname).chain([(*proto).source]);
            for string in constants.map(|it| it.value_.gc).chain(names) {
                *stamp(string) |= IS_CODE;
            }
        }
    }
}

impl Machine {
    /// Records that a function is running under some tag for the first time.
    pub(super) unsafe fn note_run(&self, proto: *mut Proto) {
        let stamp = unsafe { &mut *stamp(proto.cast()) };
        if *stamp & u64::from(RunTag::ANY.0) != 0 {
            self.memory.external.borrow_mut().first_runs.insert(*stamp >> LOW_BITS, self.time.get());
        }
        *stamp &= !(self.vm.run_tags.get() & RUN_TAG_BITS);
    }
}

/// When a tracked function first ran, and under which tags it has run.
#[derive(Clone, Copy, Debug)]
pub struct Runs {
    /// The value from `Lua::set_time` when the function first ran.
    pub first: Option<u64>,
    unseen_tags: u64,
}

impl Runs {
    pub fn has_tag(self, tag: RunTag) -> bool {
        self.unseen_tags & u64::from(tag.0) == 0
    }
}

// SAFETY, for the methods below: the function is on the stack, and nothing is allocated in Lua.
impl Value<'_> {
    fn prototypes(self) -> Vec<*mut Proto> {
        let slot = self.slot();
        if slot.tt_ == layout::LUA_FUNCTION { unsafe { tree(layout::prototype(slot)) } } else { Vec::new() }
    }

    /// Describes every function of a chunk.
    pub fn functions(self) -> Vec<Function> {
        let all = self.prototypes();
        let indices: rustc_hash::FxHashMap<*mut Proto, usize> = all.iter().copied().zip(0..).collect();
        let children =
            |proto| unsafe { layout::children(proto) }.iter().map(|child| indices[child]).collect();
        all.iter().map(|proto| unsafe { describe(*proto, children(*proto)) }).collect()
    }

    /// Makes each function of a chunk record when it runs.
    pub fn track_runs(self) {
        self.prototypes().into_iter().for_each(|proto| unsafe { *stamp(proto.cast()) |= RUN_TAG_BITS });
    }

    /// Returns the record of each function in a tracked chunk.
    pub fn runs(self) -> Vec<Runs> {
        let external = self.lua.machine.memory.external.borrow();
        let stamps = self.prototypes().into_iter().map(|proto| unsafe { *stamp(proto.cast()) });
        stamps
            .map(|it| Runs {
                first: external.first_runs.get(&(it >> LOW_BITS)).copied(),
                unseen_tags: it & LOW_MASK,
            })
            .collect()
    }

    /// Returns an id that only the closures of one function share, and that survives edits. It differs from run to run.
    pub fn code_id(self) -> Option<u64> {
        let slot = unsafe { forwarded(self.slot()) };
        (slot.tt_ == layout::LUA_FUNCTION)
            .then(|| unsafe { *stamp(layout::prototype(slot).cast()) } >> LOW_BITS)
    }
}

/// Returns the function that `value` forwards its calls to, or else `value` itself. The value must be alive.
pub(super) unsafe fn forwarded(mut value: TValue) -> TValue {
    unsafe {
        while value.tt_ == layout::LUA_FUNCTION && *stamp(layout::prototype(value).cast()) & FORWARDS != 0 {
            value = layout::constants(layout::prototype(value))[0];
        }
    }
    value
}

impl Lua {
    /// Sets the time that functions record when they first run.
    #[inline]
    pub fn set_time(&self, time: u64) {
        self.machine.time.set(time);
    }

    /// Runs `work` under `tag` instead of the current tag.
    #[inline]
    pub fn with_run_tag<T>(&self, tag: Option<RunTag>, work: impl FnOnce() -> T) -> T {
        let tags = &self.machine.vm.run_tags;
        let before = tags.get() & RUN_TAG_BITS;
        tags.update(|all| all & !RUN_TAG_BITS | u64::from(RunTag::ANY.0 | tag.map_or(0, |it| it.0)));
        let outcome = work();
        tags.update(|all| all & !RUN_TAG_BITS | before);
        outcome
    }

    /// Records that a script has seen its own line numbers or the names of its locals, for example in an error message.
    pub fn note_lines_seen(&self) {
        self.machine.note_lines_seen();
    }

    /// Returns the time of the first `note_lines_seen`.
    pub fn lines_seen_at(&self) -> Option<u64> {
        self.machine.memory.external.borrow().lines_seen_at
    }
}

impl Machine {
    pub(super) fn note_lines_seen(&self) {
        self.memory.external.borrow_mut().lines_seen_at.get_or_insert(self.time.get());
    }
}
