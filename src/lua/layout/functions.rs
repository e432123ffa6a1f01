//! Direct access to closures and to their compiled code.

use std::ffi::c_int;

use super::{ABSLINEINFO, C_CLOSURE, CClosure, LClosure, LocVar, Proto, TValue, UpVal, Upvaldesc, slice};

// SAFETY, for this whole file: callers pass a live state, or a value that is on a live stack.

/// Returns a C closure's upvalue at the zero-based `index`, which must exist.
#[inline]
pub unsafe fn upvalue(closure: TValue, index: usize) -> TValue {
    unsafe { *(&raw const (*closure.value_.gc.cast::<CClosure>()).upvalue).add(index) }
}

/// Returns the number of upvalues of a C closure, or 0 for any other value.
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

/// Returns all upvalue slots of a Lua function. Slots that its code does not use may be null.
pub unsafe fn upvalue_slots<'a>(function: TValue) -> &'a mut [*mut UpVal] {
    unsafe {
        let closure = function.value_.gc.cast::<LClosure>();
        std::slice::from_raw_parts_mut((&raw mut (*closure).upvals).cast(), (*closure).nupvalues.into())
    }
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
