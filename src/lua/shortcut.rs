//! Answering a native's commonest calls before the native is entered. A metamethod is then not even called: see `config.h`.

use std::ffi::c_int;
use std::marker::PhantomData;
use std::mem::MaybeUninit;

use mlua_sys as ffi;

use super::layout::{self, Payload, TValue};
use super::native::{enter, surroundings};
use super::{Context, Kind, Lua, MEMORY_LIMIT, Native, Operand, Plain, Ref, State, Value};

/// The most bytes of a `Plain` that a shortcut can answer with.
const SMALL: usize = 16;

unsafe extern "C-unwind" {
    /// Makes a userdata, and neither pushes it nor collects anything.
    fn luaS_newudata(state: State, size: usize, values: c_int) -> *mut u8;
    fn luaC_step(state: State);
}

pub struct Small(Kind, MaybeUninit<[u8; SMALL]>);

pub enum Quick<'a> {
    Nothing,
    Number(f64),
    Kept(&'a Ref),
    New(Small),
    /// What the table that the native is bound to has under this name. If it has nothing, the native is entered.
    Bound(Operand<'a>),
}

impl Quick<'_> {
    #[inline(always)]
    pub fn plain<T: Plain>(data: T) -> Self {
        const { assert!(size_of::<T>() <= SMALL && !T::HOLDS) };
        let mut bytes = MaybeUninit::<[u8; SMALL]>::uninit();
        // SAFETY: it fits.
        unsafe { bytes.as_mut_ptr().cast::<T>().write_unaligned(data) };
        Quick::New(Small(T::KIND, bytes))
    }
}

pub trait Answers<C> {
    /// Gives what the native would for these first arguments, or `None` to leave the call to it.
    fn answer<'a>(context: &'a mut C, arguments: [Operand<'a>; 3]) -> Option<Quick<'a>>;
}

/// Given a function on the stack, with its arguments up to the top, it puts the answer in the function's place.
type Direct = unsafe extern "C-unwind" fn(State, *mut TValue) -> bool;

pub struct Shortcut<C>(ffi::lua_CFunction, Direct, PhantomData<fn(C)>);

impl<C: Context> Shortcut<C> {
    pub const fn of<A: Answers<C>>() -> Shortcut<C> {
        Shortcut(enter_by::<C, A>, answer_in_place::<C, A>, PhantomData)
    }
}

impl Lua {
    pub fn push_native_behind<C: Context>(
        &self,
        shortcut: &Shortcut<C>,
        native: &'static Native<C>,
        bound: Option<Value>,
    ) -> Value<'_> {
        self.push_upvalues(native, bound);
        // SAFETY: there is room.
        unsafe {
            ffi::lua_pushlightuserdata(self.room(1), shortcut.1 as *mut _);
            ffi::lua_pushcclosure(self.state, shortcut.0, 3);
        }
        self.last()
    }
}

/// `function` must be a native with a shortcut, on the running stack.
#[inline(always)]
unsafe fn answer<C: Context, A: Answers<C>>(state: State, function: *mut TValue) -> Option<TValue> {
    // SAFETY: the arguments stay on the stack, which nothing here changes. This frame owns nothing.
    unsafe {
        let (lua, context) = surroundings(state);
        let arguments =
            [1, 2, 3].map(|place| Operand::new(layout::read_at(state, function.wrapping_add(place))));
        match A::answer(context, arguments)? {
            Quick::Nothing => Some(TValue::NIL),
            Quick::Number(float) => Some(TValue { value_: Payload { n: float }, tt_: layout::FLOAT }),
            Quick::Kept(kept) => Some(lua.slot_of(kept)),
            Quick::New(_) if lua.memory_used() + 1024 > MEMORY_LIMIT => None,
            Quick::New(Small(kind, bytes)) => {
                let made =
                    TValue { value_: Payload { gc: luaS_newudata(state, SMALL, 0) }, tt_: layout::USERDATA };
                layout::contents(made).cast::<MaybeUninit<_>>().write(bytes);
                lua.brand(made, kind, None);
                Some(made)
            }
            Quick::Bound(name) => {
                let (table, name) = (layout::upvalue(*function, 1), name.slot());
                ((table.tt_, name.tt_) == (layout::TABLE, layout::SHORT_STRING))
                    .then(|| layout::field(table, name))
                    .filter(|found| found.tt_ != layout::NIL)
            }
        }
    }
}

unsafe extern "C-unwind" fn answer_in_place<C: Context, A: Answers<C>>(
    state: State,
    function: *mut TValue,
) -> bool {
    // SAFETY: Lua has found this among the upvalues of that function.
    unsafe { answer::<C, A>(state, function).map(|answer| layout::write(function, answer)).is_some() }
}

unsafe extern "C-unwind" fn enter_by<C: Context, A: Answers<C>>(state: State) -> c_int {
    // SAFETY: this frame owns nothing. A native is running, so it has room for twenty values.
    unsafe {
        let Some(answer) = answer::<C, A>(state, layout::frame(state)) else { return enter::<C>(state) };
        layout::push(state, answer);
        if layout::is_in_debt(state) {
            luaC_step(state);
        }
        c_int::from(answer.tt_ != layout::NIL)
    }
}
