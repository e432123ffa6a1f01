//! Direct access to the garbage collector's state, and to strings and userdata.

use super::{
    COLLECTABLE, GCObject, GCSTPGC, LUA_EXTRASPACE, Payload, SHORT_STRING, State, TABLE, THREAD, TString,
    TValue, Table, USERDATA, Udata0, WHITEBITS, lua_State,
};

// SAFETY, for this whole file: callers pass a live state, or a value that is on a live stack.

/// The bytes that the collector's last cycle found to be in use.
pub unsafe fn live_bytes(state: State) -> usize {
    unsafe { (*(*state.cast::<lua_State>()).l_G).GCestimate }
}

/// Whether the collector is due to take a step.
#[inline]
pub unsafe fn is_in_debt(state: State) -> bool {
    unsafe { (*(*state.cast::<lua_State>()).l_G).GCdebt > 0 }
}

/// Iterates over every object that has not been freed. Nothing may be allocated during the iteration.
pub unsafe fn objects(state: State) -> impl Iterator<Item = TValue> {
    let first = unsafe { (*(*state.cast::<lua_State>()).l_G).allgc };
    let non_null = |object: *mut GCObject| (!object.is_null()).then_some(object);
    std::iter::successors(non_null(first), move |it| non_null(unsafe { (**it).next }))
        .map(|it| unsafe { object(it.cast()) })
}

/// Wraps an object pointer as a value.
pub unsafe fn object(object: *mut u8) -> TValue {
    TValue { value_: Payload { gc: object }, tt_: unsafe { (*object.cast::<GCObject>()).tt } | COLLECTABLE }
}

/// Pauses or resumes all collection. No cycle may be in progress.
pub unsafe fn pause_collector(state: State, is_paused: bool) {
    let global = unsafe { &mut *(*state.cast::<lua_State>()).l_G };
    global.gcstp = if is_paused { GCSTPGC } else { 0 };
    global.gcstopem = is_paused.into();
}

/// The value must be a table or a userdata. The metatable must have no `__gc`, and must never be collected.
#[inline]
pub unsafe fn set_metatable(value: TValue, metatable: *mut u8) {
    unsafe {
        match value.tt_ {
            TABLE => (*value.value_.gc.cast::<Table>()).metatable = metatable,
            _ => (*value.value_.gc.cast::<Udata0>()).metatable = metatable,
        }
    }
}

/// The bytes of a userdata that has `length` bytes of data and no user value.
pub const fn userdata_size(length: usize) -> usize {
    size_of::<Udata0>() + length
}

/// Makes a new block of `userdata_size(length)` bytes a userdata with no metatable, which the collector then owns.
#[inline(always)]
pub unsafe fn make_userdata(state: State, block: *mut u8, length: usize) -> TValue {
    unsafe {
        let global = (*state.cast::<lua_State>()).l_G;
        block.cast::<Udata0>().write(Udata0 {
            next: (*global).allgc,
            tt: USERDATA & !COLLECTABLE,
            marked: (*global).currentwhite & WHITEBITS,
            nuvalue: 0,
            len: length,
            metatable: std::ptr::null_mut(),
        });
        (*global).allgc = block.cast();
        (*global).GCdebt += userdata_size(length) as isize;
    }
    TValue { value_: Payload { gc: block }, tt_: USERDATA }
}

/// Returns the data of a userdata that has no user value.
#[inline]
pub unsafe fn contents(userdata: TValue) -> *mut u8 {
    unsafe { userdata.value_.gc.add(size_of::<Udata0>()) }
}

/// The value must be a string, which must stay on the stack while the bytes are used.
#[inline]
pub unsafe fn bytes<'a>(string: TValue) -> &'a [u8] {
    unsafe {
        let text = string.value_.gc.cast::<TString>();
        let length = if string.tt_ == SHORT_STRING { (*text).shrlen.into() } else { (*text).lnglen };
        std::slice::from_raw_parts((&raw const (*text).contents).cast(), length)
    }
}

/// The start of the allocation that holds a collectable value.
#[inline]
pub unsafe fn block(value: TValue) -> *mut u8 {
    unsafe { value.value_.gc.sub(if value.tt_ == THREAD { LUA_EXTRASPACE } else { 0 }) }
}
