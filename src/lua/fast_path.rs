//! Fast paths, which handle a native's most common calls without entering the native. The VM tries them first: see
//! `fast_path.h`.

use std::cell::Cell;
use std::ffi::c_int;
use std::marker::PhantomData;

use mlua_sys as ffi;

use super::kinds::MAX_KINDS;
use super::layout::{self, Metamethod, Payload, TValue};
use super::native::{enter, lua_and_context};
use super::{Context, Kind, Lua, Native, Operand, Plain, Ref, State, Table, Value};

/// What a fast path returns to Lua.
pub struct Answer<'a>(TValue, PhantomData<&'a ()>);

impl Answer<'_> {
    pub const NIL: Self = Self::new(TValue::NIL);
    pub const FALSE: Self = Self::new(TValue { tt_: layout::FALSE, ..TValue::NIL });

    #[inline(always)]
    const fn new(value: TValue) -> Self {
        Answer(value, PhantomData)
    }

    #[inline(always)]
    pub fn number(float: f64) -> Self {
        Self::new(TValue { value_: Payload { n: float }, tt_: layout::FLOAT })
    }
}

/// Makes the answers that are objects. It lives for one call, in which nothing is collected.
#[derive(Clone, Copy)]
pub struct Answers<'a>(&'a Lua);

impl<'a> Answers<'a> {
    #[inline(always)]
    pub fn of_ref(self, reference: &Ref) -> Answer<'a> {
        Answer::new(self.0.slot_of(reference))
    }

    /// Returns `None` at the memory limit.
    #[inline(always)]
    pub fn plain<T: Plain>(self, data: T) -> Option<Answer<'a>> {
        self.0.new_plain(data).map(Answer::new)
    }

    /// Looks a name up in the table that was given to `set_methods`.
    #[inline(always)]
    pub fn method(self, kind: Kind, name: Operand) -> Option<Answer<'a>> {
        let gc = self.0.machine.methods[kind.number() as usize].get();
        // SAFETY: the table is never collected, and the name's tag is checked.
        (!gc.is_null() && name.slot().tt_ == layout::SHORT_STRING)
            .then(|| unsafe {
                layout::field(TValue { value_: Payload { gc }, tt_: layout::TABLE }, name.slot())
            })
            .filter(|found| found.tt_ != layout::NIL)
            .map(Answer::new)
    }
}

pub trait FastPath<C> {
    /// Returns what the native would return for these first arguments, or `None` to let the native run. An operator
    /// must decline an operand that has a metamethod of its own.
    fn try_call<'a>(context: &mut C, answers: Answers<'a>, arguments: [Operand; 3]) -> Option<Answer<'a>>;
}

/// `retake_fast_path` in `config.h`.
type Entry =
    unsafe extern "C-unwind" fn(State, *const TValue, *const TValue, *const TValue, *mut TValue) -> bool;

/// By kind, and then by metamethod.
pub(super) type FastMetamethods = [[Cell<Option<Entry>>; layout::TM_N]; MAX_KINDS];

/// The first field is what `fast_path.h` calls.
#[repr(C)]
pub struct FastPathEntry<C> {
    try_call: Entry,
    enter: ffi::lua_CFunction,
    context: PhantomData<fn(C)>,
}

impl<C: Context> FastPathEntry<C> {
    pub const fn of<A: FastPath<C>>() -> FastPathEntry<C> {
        FastPathEntry { try_call: try_call::<C, A>, enter: enter::<C>, context: PhantomData }
    }
}

/// The C function of every native with a fast path, and of nothing else. Its third upvalue is the `FastPathEntry`.
#[unsafe(no_mangle)]
unsafe extern "C-unwind" fn retake_enter_with_fast_path(state: State) -> c_int {
    // SAFETY: only `push_native_with_fast_path` makes a closure of this function. A `FastPathEntry` has the same layout
    // for every context.
    unsafe {
        ((*layout::upvalue(*layout::frame(state), 2).value_.gc.cast::<FastPathEntry<()>>()).enter)(state)
    }
}

impl Lua {
    pub fn push_native_with_fast_path<C: Context>(
        &self,
        fast_path: &'static FastPathEntry<C>,
        native: &'static Native<C>,
    ) -> Value<'_> {
        self.push_upvalues(native, None);
        // SAFETY: there is room.
        unsafe {
            ffi::lua_pushlightuserdata(self.room(1), std::ptr::from_ref(fast_path).cast_mut().cast());
            ffi::lua_pushcclosure(self.state, retake_enter_with_fast_path, 3);
        }
        self.last()
    }

    pub fn set_fast_metamethod<C: Context>(
        &self,
        kind: Kind,
        event: Metamethod,
        fast_path: &FastPathEntry<C>,
    ) {
        self.check_context::<C>();
        self.machine.vm.fast_metamethods[kind.number() as usize][event as usize]
            .set(Some(fast_path.try_call));
    }

    /// Stores the table in which `Answers::method` finds a kind's methods.
    pub fn set_methods(&self, kind: Kind, methods: Table) {
        let address = self.register(methods, super::METHODS + kind.number() as i64);
        assert!(self.machine.methods[kind.number() as usize].replace(address).is_null());
    }
}

unsafe extern "C-unwind" fn try_call<C: Context, A: FastPath<C>>(
    state: State,
    first: *const TValue,
    second: *const TValue,
    third: *const TValue,
    result: *mut TValue,
) -> bool {
    // SAFETY: the VM passes live values of the running coroutine, and keeps the result alive. The context's type was
    // checked where the fast path was set.
    unsafe {
        let (lua, context) = lua_and_context(state);
        let arguments = [Operand::new(*first), Operand::new(*second), Operand::new(*third)];
        A::try_call(context, Answers(&lua), arguments).map(|answer| layout::write(result, answer.0)).is_some()
    }
}
