//! Mirrors the leading fields of Lua 5.4.9's structs, under Lua's own names. Direct access saves a C call for each
//! value. Each new state checks the offsets that are used here against the C compiler's offsets.
#![allow(non_camel_case_types, non_snake_case)]

mod functions;
mod objects;
mod stack;
mod tables;

use std::ffi::{c_int, c_uint, c_void};
use std::mem::offset_of;

pub use functions::*;
pub use objects::*;
pub use stack::*;
pub use tables::*;

use super::State;

pub const NIL: u8 = 0;
pub const FALSE: u8 = 1;
pub const TRUE: u8 = 17;
pub const LIGHT_USERDATA: u8 = 2;
pub const INTEGER: u8 = 3;
pub const FLOAT: u8 = 19;
pub const LIGHT_FUNCTION: u8 = 22;
/// Set in the tag of a value that refers to an object. The object's own tag does not have this bit.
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
/// The unused bit of a table's flags. See `mark_keys`.
const SAME_KEYS: u8 = 64;
/// Set in the status of a call of a C function.
const CIST_C: u16 = 2;
/// Set in the status of a call that has replaced its caller.
const CIST_TAIL: u16 = 32;
/// Stops all collections except emergency collections.
const GCSTPGC: u8 = 2;
/// A marker that replaces a line delta when the line is stored in `abslineinfo`.
const ABSLINEINFO: i8 = -0x80;
/// The bits that mark an object as not yet visited by the collector.
const WHITEBITS: u8 = 24;
/// How many metamethods Lua knows.
pub const TM_N: usize = 25;
const LUA_EXTRASPACE: usize = size_of::<*mut c_void>();

/// The metamethods that can have a fast path, under Lua's numbers.
#[derive(Clone, Copy)]
pub enum Metamethod {
    Index = 0,
    NewIndex = 1,
    Add = 6,
    Subtract = 7,
    Multiply = 8,
    Divide = 11,
}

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
    /// From `openupval` to `errorJmp`.
    links: [*mut c_void; 5],
    base_ci: CallInfo,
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
    currentwhite: u8,
    gcstate: u8,
    gckind: u8,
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
    pub name: *mut u8,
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
    pub lastlinedefined: c_int,
    pub k: *mut TValue,
    pub code: *const u32,
    p: *const *mut Proto,
    upvalues: *const Upvaldesc,
    lineinfo: *const i8,
    abslineinfo: *const AbsLineInfo,
    locvars: *const LocVar,
    pub source: *mut u8,
}

/// The sizes and offsets to check, in the same order as in `config.h`.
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
    offset_of!(CallInfo, previous), offset_of!(CallInfo, savedpc), offset_of!(CallInfo, callstatus), CIST_C as usize, CIST_TAIL as usize,
    offset_of!(global_State, gcstopem), offset_of!(global_State, gcstp), GCSTPGC as usize,
    offset_of!(Proto, numparams), offset_of!(Proto, sizeupvalues), offset_of!(Proto, linedefined),
    offset_of!(Proto, k), offset_of!(Proto, locvars), offset_of!(Proto, source),
    size_of::<Upvaldesc>(), offset_of!(Upvaldesc, idx), size_of::<LocVar>(), size_of::<AbsLineInfo>(),
    offset_of!(lua_State, base_ci), offset_of!(CallInfo, next),
    offset_of!(CallInfo, nresults), offset_of!(global_State, currentwhite), WHITEBITS as usize,
    offset_of!(Udata0, marked), offset_of!(Udata0, nuvalue), offset_of!(Udata0, len),
    Metamethod::Index as usize, Metamethod::NewIndex as usize, Metamethod::Add as usize,
    Metamethod::Subtract as usize, Metamethod::Multiply as usize, Metamethod::Divide as usize, TM_N,
];

/// Lua has a null pointer for an empty array.
#[inline]
unsafe fn slice<'a, T>(start: *const T, length: c_int) -> &'a [T] {
    // SAFETY: callers pass an array of a live object, with its length.
    if length == 0 { &[] } else { unsafe { std::slice::from_raw_parts(start, length as usize) } }
}
