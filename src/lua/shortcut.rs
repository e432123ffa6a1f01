//! Answering a native's commonest calls before the native is entered. A metamethod is then not even called: see `config.h`.

use std::ffi::c_int;
use std::marker::PhantomData;
use std::mem::MaybeUninit;

use mlua_sys as ffi;

use super::layout::{self, Payload, TValue};
use super::native::{enter, lua_and_context};
use super::{Context, Kind, Lua, MEMORY_LIMIT, Native, Operand, Plain, Ref, State, Value};

/// The most bytes of a `Plain` that a shortcut can give.
const SMALL: usize = 16;

unsafe extern "C-unwind" {
    /// Makes a userdata, and neither pushes it nor collects anything.
    fn luaS_newudata(state: State, size: usize, values: c_int) -> *mut u8;
    fn luaC_step(state: State);
}

pub struct Small(Kind, MaybeUninit<[u8; SMALL]>);

pub enum ShortcutResult<'a> {
    Nothing,
    Number(f64),
    Kept(&'a Ref),
    New(Small),
    /// What the table that the native is bound to has under this name. If it has nothing, the native is entered.
    Bound(Operand<'a>),
}

impl ShortcutResult<'_> {
    #[inline(always)]
    pub fn plain<T: Plain>(data: T) -> Self {
        const { assert!(size_of::<T>() <= SMALL && !T::HOLDS) };
        let mut bytes = MaybeUninit::<[u8; SMALL]>::uninit();
        // SAFETY: it fits.
        unsafe { bytes.as_mut_ptr().cast::<T>().write_unaligned(data) };
        ShortcutResult::New(Small(Kind::plain::<T>(), bytes))
    }
}

pub trait FastPath<C> {
    /// Gives what the native would for these first arguments, or `None` to leave the call to it.
    fn answer<'a>(context: &'a mut C, arguments: [Operand<'a>; 3]) -> Option<ShortcutResult<'a>>;
}

/// Given a function on the stack, with its arguments up to the top, it puts the answer in the function's place.
type Direct = unsafe extern "C-unwind" fn(State, *mut TValue) -> bool;

/// It begins as `retake_shortcut` in `config.h` does.
#[repr(C)]
pub struct Shortcut<C> {
    answer_in_place: Direct,
    enter: ffi::lua_CFunction,
    context: PhantomData<fn(C)>,
}

/// The C function of every native with a shortcut, and of nothing else. Its third upvalue is the `Shortcut`.
#[unsafe(no_mangle)]
unsafe extern "C-unwind" fn retake_enter_shortcut(state: State) -> c_int {
    // SAFETY: only `push_native_behind` makes a closure of this function. A `Shortcut` is laid out alike for any context.
    unsafe { ((*layout::upvalue(*layout::frame(state), 2).value_.gc.cast::<Shortcut<()>>()).enter)(state) }
}

impl<C: Context> Shortcut<C> {
    pub const fn of<A: FastPath<C>>() -> Shortcut<C> {
        Shortcut { answer_in_place: answer_in_place::<C, A>, enter: enter_by::<C, A>, context: PhantomData }
    }
}

impl Lua {
    pub fn push_native_behind<C: Context>(
        &self,
        shortcut: &'static Shortcut<C>,
        native: &'static Native<C>,
        bound: Option<Value>,
    ) -> Value<'_> {
        self.push_upvalues(native, bound);
        // SAFETY: there is room.
        unsafe {
            ffi::lua_pushlightuserdata(self.room(1), std::ptr::from_ref(shortcut).cast_mut().cast());
            ffi::lua_pushcclosure(self.state, retake_enter_shortcut, 3);
        }
        self.last()
    }
}

#[cfg(test)]
impl<'a> Value<'a> {
    /// Pushes the same native with no shortcut, if this is a native that has one.
    pub fn without_shortcut<C: Context>(self) -> Option<Value<'a>> {
        self.lua.check_context::<C>();
        let state = self.lua.room(3);
        // SAFETY: there is room. The first two upvalues of such a native are those of any other.
        unsafe {
            let function = ffi::lua_tocfunction(state, self.index())?;
            if !std::ptr::fn_addr_eq(function, retake_enter_shortcut as ffi::lua_CFunction) {
                return None;
            }
            ffi::lua_getupvalue(state, self.index(), 1);
            ffi::lua_getupvalue(state, self.index(), 2);
            ffi::lua_pushcclosure(state, enter::<C>, 2);
        }
        Some(self.lua.last())
    }
}

/// `function` must be a native with a shortcut, on the running stack.
#[inline(always)]
unsafe fn answer<C: Context, A: FastPath<C>>(state: State, function: *mut TValue) -> Option<TValue> {
    // SAFETY: the arguments stay on the stack, which nothing here changes. This frame owns nothing.
    unsafe {
        let (lua, context) = lua_and_context(state);
        let arguments =
            [1, 2, 3].map(|place| Operand::new(layout::read_at(state, function.wrapping_add(place))));
        match A::answer(context, arguments)? {
            ShortcutResult::Nothing => Some(TValue::NIL),
            ShortcutResult::Number(float) => {
                Some(TValue { value_: Payload { n: float }, tt_: layout::FLOAT })
            }
            ShortcutResult::Kept(kept) => Some(lua.slot_of(kept)),
            ShortcutResult::New(_) if lua.memory_used() + 1024 > MEMORY_LIMIT => None,
            ShortcutResult::New(Small(kind, bytes)) => {
                let made =
                    TValue { value_: Payload { gc: luaS_newudata(state, SMALL, 0) }, tt_: layout::USERDATA };
                layout::contents(made).cast::<MaybeUninit<_>>().write(bytes);
                lua.set_kind(made, kind, None);
                Some(made)
            }
            ShortcutResult::Bound(name) => {
                let table = layout::upvalue(*function, 1);
                let name = name.slot();
                ((table.tt_, name.tt_) == (layout::TABLE, layout::SHORT_STRING))
                    .then(|| layout::field(table, name))
                    .filter(|found| found.tt_ != layout::NIL)
            }
        }
    }
}

unsafe extern "C-unwind" fn answer_in_place<C: Context, A: FastPath<C>>(
    state: State,
    function: *mut TValue,
) -> bool {
    // SAFETY: Lua has found this among the upvalues of that function.
    unsafe { answer::<C, A>(state, function).map(|answer| layout::write(function, answer)).is_some() }
}

unsafe extern "C-unwind" fn enter_by<C: Context, A: FastPath<C>>(state: State) -> c_int {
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
