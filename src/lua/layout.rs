//! The beginnings of Lua 5.4.9's own structs, under Lua's own names. Reading the stack directly saves a call for each
//! value. Each new state checks the fields that are used here against the C compiler's account of them.
#![allow(non_camel_case_types, non_snake_case)]

use std::ffi::{c_int, c_uint, c_void};
use std::mem::offset_of;

use super::State;

pub const NIL: u8 = 0;
pub const FALSE: u8 = 1;
pub const TRUE: u8 = 17;
pub const LIGHT_USERDATA: u8 = 2;
pub const INTEGER: u8 = 3;
pub const FLOAT: u8 = 19;
pub const LIGHT_FUNCTION: u8 = 22;
/// Set in the tag of a value that is an object, and not in the object's own.
pub const COLLECTABLE: u8 = 64;
pub const SHORT_STRING: u8 = 4 | COLLECTABLE;
pub const LONG_STRING: u8 = 20 | COLLECTABLE;
pub const TABLE: u8 = 5 | COLLECTABLE;
pub const LUA_FUNCTION: u8 = 6 | COLLECTABLE;
pub const C_CLOSURE: u8 = 38 | COLLECTABLE;
pub const UPVALUE: u8 = 9 | COLLECTABLE;
pub const PROTOTYPE: u8 = 10 | COLLECTABLE;
pub const USERDATA: u8 = 7 | COLLECTABLE;
pub const THREAD: u8 = 8 | COLLECTABLE;
/// Set in a table's flags when its array is as long as the next power of two from `alimit`.
const BITRAS: u8 = 128;
/// The spare bit of those flags.
const SAME_KEYS: u8 = 64;
/// Set in the status of a call of a C function.
const CIST_C: u16 = 2;
/// Stops every kind of collection but that of an emergency.
const GCSTPGC: u8 = 2;
/// In place of a line's distance from the last, says that the line is in the list of absolute ones.
const ABSLINEINFO: i8 = -0x80;
const LUA_EXTRASPACE: usize = size_of::<*mut c_void>();

/// Lua calls it `Value`.
#[derive(Clone, Copy)]
#[repr(C)]
pub union Payload {
    pub gc: *mut u8,
    pub i: i64,
    pub n: f64,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct TValue {
    pub value_: Payload,
    pub tt_: u8,
}

impl TValue {
    pub const NIL: TValue = TValue { value_: Payload { i: 0 }, tt_: NIL };

    fn is_empty(&self) -> bool {
        self.tt_ & 15 == NIL
    }
}

#[repr(C)]
struct GCObject {
    next: *mut GCObject,
    tt: u8,
}

#[repr(C)]
pub struct CallInfo {
    pub func: *mut TValue,
    top: *mut TValue,
    previous: *mut CallInfo,
    next: *mut CallInfo,
    pub savedpc: *const u32,
    /// The rest of the union that `savedpc` begins.
    rest: [usize; 2],
    u2: c_int,
    nresults: i16,
    callstatus: u16,
}

#[repr(C)]
struct lua_State {
    next: *mut GCObject,
    tt: u8,
    marked: u8,
    status: u8,
    allowhook: u8,
    nci: u16,
    top: *mut TValue,
    l_G: *mut global_State,
    ci: *mut CallInfo,
    stack_last: *mut TValue,
    stack: *mut TValue,
}

#[repr(C)]
struct stringtable {
    hash: *mut *mut TString,
    nuse: c_int,
    size: c_int,
}

#[repr(C)]
struct global_State {
    frealloc: *mut c_void,
    ud: *mut c_void,
    totalbytes: isize,
    GCdebt: isize,
    GCestimate: usize,
    lastatomic: usize,
    strt: stringtable,
    l_registry: TValue,
    nilvalue: TValue,
    seed: c_uint,
    /// From `currentwhite` to `gckind`.
    gc_state: [u8; 3],
    gcstopem: u8,
    genmul: [u8; 2],
    gcstp: u8,
    /// From `gcemergency` to `gcstepsize`.
    gc_settings: [u8; 4],
    allgc: *mut GCObject,
}

#[repr(C)]
struct TString {
    next: *mut GCObject,
    tt: u8,
    marked: u8,
    extra: u8,
    shrlen: u8,
    hash: c_uint,
    lnglen: usize,
    contents: [u8; 0],
}

#[repr(C)]
struct Table {
    next: *mut GCObject,
    tt: u8,
    marked: u8,
    flags: u8,
    lsizenode: u8,
    alimit: c_uint,
    array: *mut TValue,
    node: *const Node,
    lastfree: *const Node,
    metatable: *mut u8,
}

#[repr(C)]
struct Udata0 {
    next: *mut GCObject,
    tt: u8,
    marked: u8,
    nuvalue: u16,
    len: usize,
    metatable: *mut u8,
}

#[repr(C)]
struct Node {
    value_: Payload,
    tt_: u8,
    key_tt: u8,
    next: c_int,
    key_val: Payload,
}

#[repr(C)]
struct CClosure {
    next: *mut GCObject,
    tt: u8,
    marked: u8,
    nupvalues: u8,
    gclist: *mut GCObject,
    f: *mut c_void,
    upvalue: TValue,
}

#[repr(C)]
struct LClosure {
    next: *mut GCObject,
    tt: u8,
    marked: u8,
    nupvalues: u8,
    gclist: *mut GCObject,
    p: *mut Proto,
    upvals: [*mut UpVal; 0],
}

#[repr(C)]
pub struct UpVal {
    next: *mut GCObject,
    tt: u8,
    marked: u8,
    pub v: *mut TValue,
}

#[repr(C)]
pub struct Upvaldesc {
    name: *mut u8,
    pub instack: u8,
    pub idx: u8,
    kind: u8,
}

#[repr(C)]
pub struct LocVar {
    pub varname: *mut u8,
    pub startpc: c_int,
    pub endpc: c_int,
}

#[repr(C)]
struct AbsLineInfo {
    pc: c_int,
    line: c_int,
}

#[repr(C)]
pub struct Proto {
    next: *mut GCObject,
    tt: u8,
    marked: u8,
    pub numparams: u8,
    pub is_vararg: u8,
    pub maxstacksize: u8,
    sizeupvalues: c_int,
    sizek: c_int,
    sizecode: c_int,
    sizelineinfo: c_int,
    sizep: c_int,
    sizelocvars: c_int,
    sizeabslineinfo: c_int,
    pub linedefined: c_int,
    lastlinedefined: c_int,
    pub k: *mut TValue,
    pub code: *const u32,
    p: *const *mut Proto,
    upvalues: *const Upvaldesc,
    lineinfo: *const i8,
    abslineinfo: *const AbsLineInfo,
    locvars: *const LocVar,
    pub source: *mut u8,
}

/// In the order that `config.h` gives them.
#[rustfmt::skip]
pub const OFFSETS: &[usize] = &[
    size_of::<TValue>(), size_of::<TValue>(), offset_of!(TValue, tt_), offset_of!(GCObject, tt), LUA_EXTRASPACE,
    offset_of!(CallInfo, func), offset_of!(CallInfo, top),
    offset_of!(lua_State, status), offset_of!(lua_State, allowhook), offset_of!(lua_State, top),
    offset_of!(lua_State, l_G), offset_of!(lua_State, ci), offset_of!(lua_State, stack),
    offset_of!(global_State, GCdebt), offset_of!(global_State, GCestimate), offset_of!(global_State, allgc),
    offset_of!(TString, shrlen), offset_of!(TString, hash), offset_of!(TString, lnglen), offset_of!(TString, contents),
    offset_of!(Table, flags), offset_of!(Table, lsizenode), offset_of!(Table, alimit), offset_of!(Table, array),
    offset_of!(Table, node), offset_of!(Table, metatable),
    offset_of!(Udata0, metatable), size_of::<Udata0>(),
    size_of::<Node>(), offset_of!(Node, key_tt), offset_of!(Node, next), offset_of!(Node, key_val),
    offset_of!(CClosure, nupvalues), offset_of!(CClosure, f), offset_of!(CClosure, upvalue),
    offset_of!(LClosure, nupvalues), offset_of!(LClosure, p), offset_of!(LClosure, upvals), offset_of!(UpVal, v),
    offset_of!(CallInfo, previous), offset_of!(CallInfo, savedpc), offset_of!(CallInfo, callstatus), CIST_C as usize,
    offset_of!(global_State, gcstopem), offset_of!(global_State, gcstp), GCSTPGC as usize,
    offset_of!(Proto, numparams), offset_of!(Proto, sizeupvalues), offset_of!(Proto, linedefined),
    offset_of!(Proto, k), offset_of!(Proto, locvars), offset_of!(Proto, source),
    size_of::<Upvaldesc>(), offset_of!(Upvaldesc, idx), size_of::<LocVar>(), size_of::<AbsLineInfo>(),
];

// SAFETY, for the rest of this file: callers pass a live state, or a value that is on a live stack.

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

/// Whether a coroutine holds nothing, and has neither yielded nor failed.
#[inline]
pub unsafe fn is_empty(state: State) -> bool {
    unsafe { (*state.cast::<lua_State>()).status == 0 && depth(state) == 1 }
}

#[inline(always)]
pub unsafe fn has_room(state: State, slots: c_int) -> bool {
    let state = state.cast::<lua_State>();
    unsafe { (*state).top.wrapping_offset(slots as isize) <= (*(*state).ci).top }
}

/// Nil outside the frame.
#[inline(always)]
pub unsafe fn read(state: State, index: i32) -> TValue {
    unsafe {
        if index >= 1 { read_at(state, frame(state).wrapping_offset(index as isize)) } else { TValue::NIL }
    }
}

/// Nil from the top of the stack up.
#[inline(always)]
pub unsafe fn read_at(state: State, slot: *mut TValue) -> TValue {
    unsafe { if slot < (*state.cast::<lua_State>()).top { *slot } else { TValue::NIL } }
}

/// Lua keeps other things in what is padding here.
#[inline(always)]
pub unsafe fn write(slot: *mut TValue, value: TValue) {
    unsafe {
        (*slot).value_ = value.value_;
        (*slot).tt_ = value.tt_;
    }
}

/// There must be room.
#[inline]
pub unsafe fn push(state: State, value: TValue) {
    let state = state.cast::<lua_State>();
    unsafe {
        write((*state).top, value);
        (*state).top = (*state).top.add(1);
    }
}

/// The frame must have so many values, none of them to be closed.
#[inline]
pub unsafe fn pop(state: State, count: i32) {
    let state = state.cast::<lua_State>();
    unsafe { (*state).top = (*state).top.sub(count as usize) }
}

/// Moves values from the top of one stack to another, which must have room.
#[inline(always)]
pub unsafe fn hand_over(from: State, to: State, count: i32) {
    unsafe {
        pop(from, count);
        let first = (*from.cast::<lua_State>()).top;
        (0..count as usize).for_each(|index| push(to, *first.add(index)));
    }
}

/// Lets hooks fire again inside a hook.
pub unsafe fn allow_hooks(state: State) {
    unsafe { (*state.cast::<lua_State>()).allowhook = 1 }
}

/// What the collector's last cycle found to be in use.
pub unsafe fn living_bytes(state: State) -> usize {
    unsafe { (*(*state.cast::<lua_State>()).l_G).GCestimate }
}

/// Whether the collector is due to take a step.
#[inline]
pub unsafe fn is_in_debt(state: State) -> bool {
    unsafe { (*(*state.cast::<lua_State>()).l_G).GCdebt > 0 }
}

/// Every object that has not been freed. Nothing may be allocated while they are used.
pub unsafe fn objects(state: State) -> impl Iterator<Item = TValue> {
    let first = unsafe { (*(*state.cast::<lua_State>()).l_G).allgc };
    let given = |object: *mut GCObject| (!object.is_null()).then_some(object);
    std::iter::successors(given(first), move |it| given(unsafe { (**it).next }))
        .map(|it| unsafe { object(it.cast()) })
}

/// An object as a value.
pub unsafe fn object(object: *mut u8) -> TValue {
    TValue { value_: Payload { gc: object }, tt_: unsafe { (*object.cast::<GCObject>()).tt } | COLLECTABLE }
}

/// Stops all collection, or lets it go on. No cycle may be under way.
pub unsafe fn pause_collector(state: State, is_paused: bool) {
    let global = unsafe { &mut *(*state.cast::<lua_State>()).l_G };
    global.gcstp = if is_paused { GCSTPGC } else { 0 };
    global.gcstopem = is_paused.into();
}

/// The calls of Lua functions in a coroutine, innermost first.
pub unsafe fn lua_calls(state: State) -> impl Iterator<Item = *mut CallInfo> {
    let outer = |call: &*mut CallInfo| Some(unsafe { (**call).previous }).filter(|call| !call.is_null());
    std::iter::successors(Some(unsafe { (*state.cast::<lua_State>()).ci }), outer)
        .filter(|call| unsafe { (**call).callstatus } & CIST_C == 0)
}

/// The value must be a table or a userdata. The metatable must have no `__gc`, and be kept alive for good.
#[inline]
pub unsafe fn set_metatable(value: TValue, metatable: *mut u8) {
    unsafe {
        match value.tt_ {
            TABLE => (*value.value_.gc.cast::<Table>()).metatable = metatable,
            _ => (*value.value_.gc.cast::<Udata0>()).metatable = metatable,
        }
    }
}

/// The contents of a userdata that holds no Lua value.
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

/// Where a table keeps its named fields.
#[inline]
pub unsafe fn fields(table: TValue) -> *const u8 {
    unsafe { (*table.value_.gc.cast::<Table>()).node.cast() }
}

/// A table's value for a short string, of which Lua keeps only one with each text.
#[inline(always)]
pub unsafe fn field(table: TValue, name: TValue) -> TValue {
    unsafe {
        let table = table.value_.gc.cast::<Table>();
        let name = name.value_.gc;
        let place = (*name.cast::<TString>()).hash as usize & ((1 << (*table).lsizenode) - 1);
        let mut node = (*table).node.add(place);
        while (*node).key_tt != SHORT_STRING || (*node).key_val.gc != name {
            match (*node).next {
                0 => return TValue::NIL,
                next => node = node.offset(next as isize),
            }
        }
        let value = TValue { value_: (*node).value_, tt_: (*node).tt_ };
        if value.is_empty() { TValue::NIL } else { value }
    }
}

/// The start of a table's array, or nothing if it has a metatable. It must not change while that is used.
#[inline(always)]
pub unsafe fn bare_array<'a>(table: TValue) -> &'a [TValue] {
    unsafe {
        let Table { alimit, array, metatable, .. } = *table.value_.gc.cast::<Table>();
        if alimit == 0 || !metatable.is_null() {
            &[]
        } else {
            std::slice::from_raw_parts(array, alimit as usize)
        }
    }
}

/// The keys of a table that are not in its array. The table must not change while they are used.
pub unsafe fn field_keys(table: TValue) -> impl Iterator<Item = TValue> {
    let nodes = unsafe {
        let table = table.value_.gc.cast::<Table>();
        std::slice::from_raw_parts((*table).node, 1 << (*table).lsizenode)
    };
    nodes
        .iter()
        .filter(|node| node.tt_ & 15 != NIL)
        .map(|node| TValue { value_: node.key_val, tt_: node.key_tt })
}

/// About how many keys a table has room for.
pub unsafe fn capacity(table: TValue) -> usize {
    let Table { alimit, lsizenode, .. } = unsafe { &*table.value_.gc.cast::<Table>() };
    *alimit as usize + (1 << lsizenode)
}

/// Returns whether it was marked before, and scripts have given it no key since.
pub unsafe fn mark_keys(table: TValue) -> bool {
    let flags = unsafe { &mut (*table.value_.gc.cast::<Table>()).flags };
    std::mem::replace(flags, *flags | SAME_KEYS) & SAME_KEYS != 0
}

#[inline]
unsafe fn array<'a>(table: TValue) -> &'a [TValue] {
    let Table { flags, alimit, array, .. } = unsafe { &*table.value_.gc.cast::<Table>() };
    let length = if flags & BITRAS == 0 || *alimit == 0 { *alimit } else { alimit.next_power_of_two() };
    unsafe { slice(*array, length as c_int) }
}

/// How many keys a table has.
pub unsafe fn key_count(table: TValue) -> usize {
    unsafe { array(table).iter().filter(|item| !item.is_empty()).count() + field_keys(table).count() }
}

/// The first key and value that a table has from this place on, with the place after. Places count through its array
/// and then through its other slots.
#[inline]
pub unsafe fn entry_from(table: TValue, place: usize) -> Option<(TValue, TValue, usize)> {
    let (array, whole) = unsafe { (array(table), &*table.value_.gc.cast::<Table>()) };
    if let Some(index) = (place..array.len()).find(|index| !array[*index].is_empty()) {
        return Some((
            TValue { value_: Payload { i: index as i64 + 1 }, tt_: INTEGER },
            array[index],
            index + 1,
        ));
    }
    let nodes = unsafe { std::slice::from_raw_parts(whole.node, 1 << whole.lsizenode) };
    let index =
        (place.saturating_sub(array.len())..nodes.len()).find(|index| nodes[*index].tt_ & 15 != NIL)?;
    let Node { value_, tt_, key_tt, key_val, .. } = nodes[index];
    Some((TValue { value_: key_val, tt_: key_tt }, TValue { value_, tt_ }, array.len() + index + 1))
}

/// The slot of the function that is running.
#[inline(always)]
pub unsafe fn frame(state: State) -> *mut TValue {
    unsafe { (*(*state.cast::<lua_State>()).ci).func }
}

/// An upvalue of a C closure, from 0. It must have that many.
#[inline]
pub unsafe fn upvalue(closure: TValue, index: usize) -> TValue {
    unsafe { *(&raw const (*closure.value_.gc.cast::<CClosure>()).upvalue).add(index) }
}

/// How many upvalues a function has, if it is a C closure, and else 0.
#[inline]
pub unsafe fn c_upvalue_count(function: TValue) -> u8 {
    if function.tt_ == C_CLOSURE { unsafe { (*function.value_.gc.cast::<CClosure>()).nupvalues } } else { 0 }
}

/// The compiled code of a function that is written in Lua.
pub unsafe fn prototype(function: TValue) -> *mut Proto {
    unsafe { (*function.value_.gc.cast::<LClosure>()).p }
}

/// The function must have room for the upvalues that the code needs.
pub unsafe fn set_prototype(function: TValue, proto: *mut Proto) {
    unsafe { (*function.value_.gc.cast::<LClosure>()).p = proto }
}

/// All the room that a Lua function has for upvalues. What its code does not use may be null.
pub unsafe fn upvalue_slots<'a>(function: TValue) -> &'a mut [*mut UpVal] {
    unsafe {
        let closure = function.value_.gc.cast::<LClosure>();
        std::slice::from_raw_parts_mut((&raw mut (*closure).upvals).cast(), (*closure).nupvalues.into())
    }
}

/// Lua has a null pointer for an empty array.
#[inline]
unsafe fn slice<'a, T>(start: *const T, length: c_int) -> &'a [T] {
    if length == 0 { &[] } else { unsafe { std::slice::from_raw_parts(start, length as usize) } }
}

pub unsafe fn instructions<'a>(proto: *mut Proto) -> &'a [u32] {
    unsafe { slice((*proto).code, (*proto).sizecode) }
}

pub unsafe fn constants<'a>(proto: *mut Proto) -> &'a [TValue] {
    unsafe { slice((*proto).k, (*proto).sizek) }
}

pub unsafe fn children<'a>(proto: *mut Proto) -> &'a [*mut Proto] {
    unsafe { slice((*proto).p, (*proto).sizep) }
}

pub unsafe fn captures<'a>(proto: *mut Proto) -> &'a [Upvaldesc] {
    unsafe { slice((*proto).upvalues, (*proto).sizeupvalues) }
}

pub unsafe fn locals<'a>(proto: *mut Proto) -> &'a [LocVar] {
    unsafe { slice((*proto).locvars, (*proto).sizelocvars) }
}

/// The line of each instruction.
pub unsafe fn lines(proto: *mut Proto) -> impl Iterator<Item = u32> {
    let mut absolute = unsafe { slice((*proto).abslineinfo, (*proto).sizeabslineinfo) }.iter();
    let (steps, first) = unsafe { (slice((*proto).lineinfo, (*proto).sizelineinfo), (*proto).linedefined) };
    steps.iter().scan(first, move |line, step| {
        *line = if *step == ABSLINEINFO { absolute.next()?.line } else { *line + c_int::from(*step) };
        Some(*line as u32)
    })
}

/// The start of the allocation that holds a collectable value.
#[inline]
pub unsafe fn block(value: TValue) -> *mut u8 {
    unsafe { value.value_.gc.sub(if value.tt_ == THREAD { LUA_EXTRASPACE } else { 0 }) }
}
