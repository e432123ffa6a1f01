//! Direct access to a coroutine's stack and call frames.

use std::ffi::c_int;

use super::{CIST_C, CIST_TAIL, CallInfo, Proto, State, TValue, lua_State, prototype};

unsafe extern "C" {
    fn luaG_getfuncline(function: *const Proto, position: c_int) -> c_int;
}

// SAFETY, for this whole file: callers pass a live state, or a value that is on a live stack.

/// The number of values in the running call's frame.
#[inline]
pub unsafe fn height(state: State) -> i32 {
    let state = state.cast::<lua_State>();
    unsafe { (*state).top.offset_from((*(*state).ci).func) as i32 - 1 }
}

/// The slots in use by all the calls of a coroutine.
#[inline]
pub unsafe fn depth(state: State) -> isize {
    let state = state.cast::<lua_State>();
    unsafe { (*state).top.offset_from((*state).stack) }
}

/// Whether a coroutine has an empty stack, and has neither yielded nor failed.
#[inline]
pub unsafe fn is_empty(state: State) -> bool {
    unsafe { (*state.cast::<lua_State>()).status == 0 && depth(state) == 1 }
}

#[inline(always)]
pub unsafe fn has_room(state: State, slots: c_int) -> bool {
    let state = state.cast::<lua_State>();
    unsafe { (*state).top.wrapping_offset(slots as isize) <= (*(*state).ci).top }
}

/// Reads the running frame's value at `index`. Returns nil if the index is outside the frame.
#[inline(always)]
pub unsafe fn read(state: State, index: i32) -> TValue {
    unsafe {
        if index >= 1 { read_at(state, frame(state).wrapping_offset(index as isize)) } else { TValue::NIL }
    }
}

/// Reads a stack slot. Returns nil if the slot is at or above the top.
#[inline(always)]
unsafe fn read_at(state: State, slot: *mut TValue) -> TValue {
    unsafe { if slot < (*state.cast::<lua_State>()).top { *slot } else { TValue::NIL } }
}

/// Writes only the payload and the tag, because Lua stores other data in the padding of a `TValue`.
#[inline(always)]
pub unsafe fn write(slot: *mut TValue, value: TValue) {
    unsafe {
        (*slot).value_ = value.value_;
        (*slot).tt_ = value.tt_;
    }
}

/// The stack must have room.
#[inline]
pub unsafe fn push(state: State, value: TValue) {
    let state = state.cast::<lua_State>();
    unsafe {
        write((*state).top, value);
        (*state).top = (*state).top.add(1);
    }
}

/// The frame must have `count` values, and none of them may be a to-be-closed variable.
#[inline]
pub unsafe fn pop(state: State, count: i32) {
    let state = state.cast::<lua_State>();
    unsafe { (*state).top = (*state).top.sub(count as usize) }
}

/// Moves values from the top of one stack to another, which must have room.
#[inline(always)]
pub unsafe fn move_values(from: State, to: State, count: i32) {
    unsafe {
        pop(from, count);
        let first = (*from.cast::<lua_State>()).top;
        (0..count as usize).for_each(|index| push(to, *first.add(index)));
    }
}

/// The start of a coroutine's stack, and its innermost and outermost call. Only the coroutine's state is read.
#[inline]
pub unsafe fn addresses_in_use(state: State) -> (*const TValue, [*const CallInfo; 2]) {
    let state = unsafe { &*state.cast::<lua_State>() };
    (state.stack, [state.ci, state.base_ci.next])
}

/// Lets hooks fire again inside a hook.
pub unsafe fn allow_hooks(state: State) {
    unsafe { (*state.cast::<lua_State>()).allowhook = 1 }
}

/// All calls in a coroutine, innermost first.
#[inline]
pub unsafe fn calls(state: State) -> impl Iterator<Item = *mut CallInfo> {
    let outer = |call: &*mut CallInfo| Some(unsafe { (**call).previous }).filter(|call| !call.is_null());
    std::iter::successors(Some(unsafe { (*state.cast::<lua_State>()).ci }), outer)
}

/// The calls of Lua functions in a coroutine, innermost first.
#[inline]
pub unsafe fn lua_calls(state: State) -> impl Iterator<Item = *mut CallInfo> {
    unsafe { calls(state) }.filter(|call| unsafe { (**call).callstatus } & CIST_C == 0)
}

/// How many results the running function's caller keeps, or -1 for all.
#[inline]
pub unsafe fn results_wanted(state: State) -> i16 {
    unsafe { (*(*state.cast::<lua_State>()).ci).nresults }
}

/// The running function's caller, if that is written in Lua.
#[inline]
pub unsafe fn lua_caller(state: State) -> Option<*mut CallInfo> {
    unsafe { calls(state) }.nth(1).filter(|call| unsafe { (**call).callstatus } & CIST_C == 0)
}

pub unsafe fn is_tail_call(call: *mut CallInfo) -> bool {
    unsafe { (*call).callstatus & CIST_TAIL != 0 }
}

/// The index of the instruction that a call of a Lua function is at.
pub unsafe fn current_position(call: *mut CallInfo) -> c_int {
    unsafe { ((*call).savedpc.offset_from((*prototype(*(*call).func)).code) as c_int - 1).max(0) }
}

pub unsafe fn current_line(call: *mut CallInfo) -> u32 {
    unsafe { luaG_getfuncline(prototype(*(*call).func), current_position(call)) as u32 }
}

/// The slot of the function that is running.
#[inline(always)]
pub unsafe fn frame(state: State) -> *mut TValue {
    unsafe { (*(*state.cast::<lua_State>()).ci).func }
}
