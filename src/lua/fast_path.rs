//! Fast paths, which handle a native's most common calls without entering the native. For a metamethod, `config.h`
//! skips even the call frame.

use std::ffi::c_int;
use std::marker::PhantomData;
use std::mem::MaybeUninit;

use mlua_sys as ffi;

use super::layout::{self, Payload, TValue};
use super::native::{enter, lua_and_context};
use super::{Context, Kind, Lua, MEMORY_LIMIT, Native, Operand, Plain, Ref, State, Value};

/// The size in bytes of the largest `Plain` that a fast path can return.
const MAX_PLAIN_SIZE: usize = 16;

unsafe extern "C-unwind" {
    /// Makes a userdata, and neither pushes it nor collects anything.
    fn luaS_newudata(state: State, size: usize, values: c_int) -> *mut u8;
    fn luaC_step(state: State);
}

pub struct SmallPlain(Kind, MaybeUninit<[u8; MAX_PLAIN_SIZE]>);

pub enum FastPathResult<'a> {
    Nothing,
    Number(f64),
    Ref(&'a Ref),
    New(SmallPlain),
    /// Looks this name up in the table that the native is bound to. If the name is absent, the native runs.
    Bound(Operand<'a>),
}

impl FastPathResult<'_> {
    #[inline(always)]
    pub fn plain<T: Plain>(data: T) -> Self {
        const { assert!(size_of::<T>() <= MAX_PLAIN_SIZE && !T::HAS_USER_VALUE) };
        let mut bytes = MaybeUninit::<[u8; MAX_PLAIN_SIZE]>::uninit();
        // SAFETY: the assertion above shows that the data fits.
        unsafe { bytes.as_mut_ptr().cast::<T>().write_unaligned(data) };
        FastPathResult::New(SmallPlain(Kind::plain::<T>(), bytes))
    }
}

pub trait FastPath<C> {
    /// Returns what the native would return for these first arguments, or `None` to let the native run.
    fn try_call<'a>(context: &'a mut C, arguments: [Operand<'a>; 3]) -> Option<FastPathResult<'a>>;
}

/// Takes the stack slot of a function whose arguments reach to the top. On success, writes the result to that slot.
type InPlaceCall = unsafe extern "C-unwind" fn(State, *mut TValue) -> bool;

/// The first field must match `retake_fast_path` in `config.h`.
#[repr(C)]
pub struct FastPathEntry<C> {
    call_in_place: InPlaceCall,
    enter: ffi::lua_CFunction,
    context: PhantomData<fn(C)>,
}

/// The C function of every native with a fast path, and of nothing else. Its third upvalue is the `FastPathEntry`.
#[unsafe(no_mangle)]
unsafe extern "C-unwind" fn retake_enter_fast_path(state: State) -> c_int {
    // SAFETY: only `push_native_with_fast_path` makes a closure of this function. A `FastPathEntry` has the same layout
    // for every context.
    unsafe {
        ((*layout::upvalue(*layout::frame(state), 2).value_.gc.cast::<FastPathEntry<()>>()).enter)(state)
    }
}

impl<C: Context> FastPathEntry<C> {
    pub const fn of<A: FastPath<C>>() -> FastPathEntry<C> {
        FastPathEntry {
            call_in_place: call_in_place::<C, A>,
            enter: enter_with_fast_path::<C, A>,
            context: PhantomData,
        }
    }
}

impl Lua {
    pub fn push_native_with_fast_path<C: Context>(
        &self,
        fast_path: &'static FastPathEntry<C>,
        native: &'static Native<C>,
        bound: Option<Value>,
    ) -> Value<'_> {
        self.push_upvalues(native, bound);
        // SAFETY: there is room.
        unsafe {
            ffi::lua_pushlightuserdata(self.room(1), std::ptr::from_ref(fast_path).cast_mut().cast());
            ffi::lua_pushcclosure(self.state, retake_enter_fast_path, 3);
        }
        self.last()
    }
}

#[cfg(test)]
impl<'a> Value<'a> {
    /// Pushes the same native without its fast path. Returns `None` if the value has no fast path.
    pub fn without_fast_path<C: Context>(self) -> Option<Value<'a>> {
        self.lua.check_context::<C>();
        let state = self.lua.room(3);
        // SAFETY: there is room. The first two upvalues of a native are the same with or without a fast path.
        unsafe {
            let function = ffi::lua_tocfunction(state, self.index())?;
            if !std::ptr::fn_addr_eq(function, retake_enter_fast_path as ffi::lua_CFunction) {
                return None;
            }
            ffi::lua_getupvalue(state, self.index(), 1);
            ffi::lua_getupvalue(state, self.index(), 2);
            ffi::lua_pushcclosure(state, enter::<C>, 2);
        }
        Some(self.lua.last())
    }
}

/// `function` must be a native with a fast path, on the running stack.
#[inline(always)]
unsafe fn try_call<C: Context, A: FastPath<C>>(state: State, function: *mut TValue) -> Option<TValue> {
    // SAFETY: the arguments stay on the stack, which nothing here changes. This frame owns nothing.
    unsafe {
        let (lua, context) = lua_and_context(state);
        let arguments =
            [1, 2, 3].map(|offset| Operand::new(layout::read_at(state, function.wrapping_add(offset))));
        match A::try_call(context, arguments)? {
            FastPathResult::Nothing => Some(TValue::NIL),
            FastPathResult::Number(float) => {
                Some(TValue { value_: Payload { n: float }, tt_: layout::FLOAT })
            }
            FastPathResult::Ref(reference) => Some(lua.slot_of(reference)),
            FastPathResult::New(_) if lua.memory_used() + 1024 > MEMORY_LIMIT => None,
            FastPathResult::New(SmallPlain(kind, bytes)) => {
                let userdata = TValue {
                    value_: Payload { gc: luaS_newudata(state, MAX_PLAIN_SIZE, 0) },
                    tt_: layout::USERDATA,
                };
                layout::contents(userdata).cast::<MaybeUninit<_>>().write(bytes);
                lua.set_kind(userdata, kind, None);
                Some(userdata)
            }
            FastPathResult::Bound(name) => {
                let table = layout::upvalue(*function, 1);
                let name = name.slot();
                ((table.tt_, name.tt_) == (layout::TABLE, layout::SHORT_STRING))
                    .then(|| layout::field(table, name))
                    .filter(|found| found.tt_ != layout::NIL)
            }
        }
    }
}

unsafe extern "C-unwind" fn call_in_place<C: Context, A: FastPath<C>>(
    state: State,
    function: *mut TValue,
) -> bool {
    // SAFETY: Lua found this function pointer in the upvalues of `function`.
    unsafe { try_call::<C, A>(state, function).map(|result| layout::write(function, result)).is_some() }
}

unsafe extern "C-unwind" fn enter_with_fast_path<C: Context, A: FastPath<C>>(state: State) -> c_int {
    // SAFETY: this frame owns nothing. A native is running, so it has room for twenty values.
    unsafe {
        let Some(result) = try_call::<C, A>(state, layout::frame(state)) else { return enter::<C>(state) };
        layout::push(state, result);
        if layout::is_in_debt(state) {
            luaC_step(state);
        }
        c_int::from(result.tt_ != layout::NIL)
    }
}
