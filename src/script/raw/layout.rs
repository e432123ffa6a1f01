//! The beginnings of Lua 5.4.9's own structures. Reading the stack directly saves a call for each value,
//! and the seed of string hashes can be reached no other way.

use std::ffi::{c_int, c_uint, c_void};

use super::State;

pub const NIL: u8 = 0;
pub const FALSE: u8 = 1;
pub const TRUE: u8 = 17;
pub const LIGHT_USERDATA: u8 = 2;
pub const INTEGER: u8 = 3;
pub const FLOAT: u8 = 19;
pub const SHORT_STRING: u8 = 4 | 64;
pub const LONG_STRING: u8 = 20 | 64;
pub const TABLE: u8 = 5 | 64;
pub const LIGHT_FUNCTION: u8 = 22;
pub const USERDATA: u8 = 7 | 64;
pub const THREAD: u8 = 8 | 64;

#[derive(Clone, Copy)]
#[repr(C)]
pub union Payload {
    pub object: *mut u8,
    pub integer: i64,
    pub float: f64,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Slot {
    pub payload: Payload,
    pub tag: u8,
}

impl Slot {
    const NIL: Slot = Slot { payload: Payload { integer: 0 }, tag: NIL };
}

#[repr(C)]
struct Call {
    function: *mut Slot,
    limit: *mut Slot,
}

#[repr(C)]
struct Coroutine {
    next: *mut c_void,
    bytes: [u8; 2],
    status: u8,
    allows_hooks: u8,
    calls: u16,
    top: *mut Slot,
    global: *mut Global,
    call: *mut Call,
    last: *mut Slot,
    first: *mut Slot,
}

#[repr(C)]
struct Global {
    allocator_and_debt: [usize; 4],
    living_bytes: usize,
    words: [usize; 2],
    string_counts: [c_int; 2],
    registry_and_nil: [Slot; 2],
    seed: c_uint,
}

#[repr(C)]
struct Text {
    next: *mut c_void,
    bytes: [u8; 3],
    short_length: u8,
    hash: c_uint,
    long_length: usize,
    contents: [u8; 0],
}

#[repr(C)]
struct Table {
    next: *mut c_void,
    bytes: [u8; 3],
    log_of_fields: u8,
    list_length: c_uint,
    list: *mut Slot,
    fields: *const Field,
    last_free: *const Field,
    metatable: *mut u8,
}

#[repr(C)]
struct Userdata {
    next: *mut c_void,
    bytes: [u8; 2],
    held_values: u16,
    size: usize,
    metatable: *mut u8,
}

#[repr(C)]
struct Field {
    value: Payload,
    tag: u8,
    key_tag: u8,
    next: c_int,
    key: Payload,
}

#[repr(C)]
struct Closure {
    next: *mut c_void,
    bytes: [u8; 3],
    list: *mut c_void,
    function: *mut c_void,
    first_upvalue: Slot,
}

// SAFETY, for all of this file: callers pass a live state, or a slot that is on a live stack.

#[inline]
pub unsafe fn height(state: State) -> i32 {
    let state = state.cast::<Coroutine>();
    unsafe { (*state).top.offset_from((*(*state).call).function) as i32 - 1 }
}

/// The slots in use by all the calls of a coroutine.
#[inline]
pub unsafe fn depth(state: State) -> isize {
    let state = state.cast::<Coroutine>();
    unsafe { (*state).top.offset_from((*state).first) }
}

/// Whether a coroutine holds nothing, and has neither yielded nor failed.
#[inline]
pub unsafe fn is_empty(state: State) -> bool {
    unsafe { (*state.cast::<Coroutine>()).status == 0 && depth(state) == 1 }
}

#[inline(always)]
pub unsafe fn has_room(state: State, slots: c_int) -> bool {
    let state = state.cast::<Coroutine>();
    unsafe { (*state).top.wrapping_offset(slots as isize) <= (*(*state).call).limit }
}

/// Nil outside the frame.
#[inline(always)]
pub unsafe fn read(state: State, index: i32) -> Slot {
    let state = state.cast::<Coroutine>();
    unsafe {
        let slot = (*(*state).call).function.wrapping_offset(index as isize);
        if index >= 1 && slot < (*state).top { *slot } else { Slot::NIL }
    }
}

/// There must be room.
#[inline]
pub unsafe fn push(state: State, slot: Slot) {
    let state = state.cast::<Coroutine>();
    unsafe {
        ((*(*state).top).payload, (*(*state).top).tag) = (slot.payload, slot.tag);
        (*state).top = (*state).top.add(1);
    }
}

/// The frame must have so many values, none of them to be closed.
#[inline]
pub unsafe fn pop(state: State, count: i32) {
    let state = state.cast::<Coroutine>();
    unsafe { (*state).top = (*state).top.sub(count as usize) }
}

/// Moves values from the top of one stack to another, which must have room.
#[inline(always)]
pub unsafe fn hand_over(from: State, to: State, count: i32) {
    unsafe {
        pop(from, count);
        let first = (*from.cast::<Coroutine>()).top;
        (0..count as usize).for_each(|index| push(to, *first.add(index)));
    }
}

/// What the collector's last cycle found to be in use.
pub unsafe fn living_bytes(state: State) -> usize {
    unsafe { (*(*state.cast::<Coroutine>()).global).living_bytes }
}

/// The slot must hold a table or a userdata. The metatable must have no `__gc`, and be kept alive for good.
#[inline]
pub unsafe fn set_metatable(slot: Slot, metatable: *mut u8) {
    unsafe {
        match slot.tag {
            TABLE => (*slot.payload.object.cast::<Table>()).metatable = metatable,
            _ => (*slot.payload.object.cast::<Userdata>()).metatable = metatable,
        }
    }
}

/// The contents of a userdata that holds no Lua value.
#[inline]
pub unsafe fn contents(userdata: Slot) -> *mut u8 {
    unsafe { userdata.payload.object.add(size_of::<Userdata>()) }
}

/// The slot must hold a string, which must stay on the stack while the bytes are used.
#[inline]
pub unsafe fn bytes<'a>(slot: Slot) -> &'a [u8] {
    unsafe {
        let text = slot.payload.object.cast::<Text>();
        let length = if slot.tag == SHORT_STRING { (*text).short_length.into() } else { (*text).long_length };
        std::slice::from_raw_parts((&raw const (*text).contents).cast(), length)
    }
}

/// Where a table keeps its named fields.
#[inline]
pub unsafe fn fields(table: Slot) -> *const u8 {
    unsafe { (*table.payload.object.cast::<Table>()).fields.cast() }
}

/// A table's value for a short string, of which Lua keeps only one with each text.
#[inline(always)]
pub unsafe fn field(table: Slot, name: Slot) -> Slot {
    unsafe {
        let (table, name) = (table.payload.object.cast::<Table>(), name.payload.object);
        let place = (*name.cast::<Text>()).hash as usize & ((1 << (*table).log_of_fields) - 1);
        let mut field = (*table).fields.add(place);
        while (*field).key_tag != SHORT_STRING || (*field).key.object != name {
            match (*field).next {
                0 => return Slot::NIL,
                next => field = field.offset(next as isize),
            }
        }
        if (*field).tag & 15 == NIL { Slot::NIL } else { Slot { payload: (*field).value, tag: (*field).tag } }
    }
}

/// The keys of a table that are not in its list part. The table must not change while they are used.
pub unsafe fn field_keys(table: Slot) -> impl Iterator<Item = Slot> {
    let fields = unsafe {
        let table = table.payload.object.cast::<Table>();
        std::slice::from_raw_parts((*table).fields, 1 << (*table).log_of_fields)
    };
    fields
        .iter()
        .filter(|field| field.tag & 15 != NIL)
        .map(|field| Slot { payload: field.key, tag: field.key_tag })
}

/// An upvalue of the C closure that is running, from 0. It must have that many.
#[inline]
pub unsafe fn upvalue(state: State, index: usize) -> Slot {
    unsafe {
        let function = *(*(*state.cast::<Coroutine>()).call).function;
        *(&raw const (*function.payload.object.cast::<Closure>()).first_upvalue).add(index)
    }
}

/// The start of the allocation that holds a collectable value.
#[inline]
pub unsafe fn block(slot: Slot) -> *mut u8 {
    unsafe { slot.payload.object.sub(if slot.tag == THREAD { size_of::<*mut c_void>() } else { 0 }) }
}

/// `block` is a state's first allocation, after Lua has filled it in and before it has made any string.
pub unsafe fn fix_seed(block: *mut u8) {
    unsafe { (*(*block.add(size_of::<*mut c_void>()).cast::<Coroutine>()).global).seed = 0x7265_7461 }
}
