//! The Rust functions that `config.h` makes Lua's C code call.

use std::ffi::{c_int, c_void};

use super::{Machine, RUNNING, State, hook, layout};

macro_rules! from_libm {
    ($($ours:ident = $libm:ident($($argument:ident),*);)*) => {$(
        #[unsafe(no_mangle)]
        extern "C" fn $ours($($argument: f64),*) -> f64 {
            libm::$libm($($argument),*)
        }
    )*};
}

from_libm! {
    retake_sin = sin(x);
    retake_cos = cos(x);
    retake_tan = tan(x);
    retake_asin = asin(x);
    retake_acos = acos(x);
    retake_sinh = sinh(x);
    retake_cosh = cosh(x);
    retake_tanh = tanh(x);
    retake_exp = exp(x);
    retake_log = log(x);
    retake_log2 = log2(x);
    retake_log10 = log10(x);
    retake_atan2 = atan2(y, x);
    retake_pow = pow(x, y);
}

#[unsafe(no_mangle)]
unsafe extern "C" fn retake_check_layout(machine: *mut c_void, offsets: *const usize, count: usize) {
    // SAFETY: the allocator's data is the `Machine`, and the header passes an array with its length.
    let (machine, offsets) =
        unsafe { (&*machine.cast::<Machine>(), std::slice::from_raw_parts(offsets, count)) };
    machine.has_known_layout.set(offsets == layout::OFFSETS);
}

#[unsafe(no_mangle)]
unsafe extern "C" fn retake_is_weak_now(machine: *mut c_void, metatable: *mut u8) -> c_int {
    // SAFETY: the allocator's data is the `Machine`.
    unsafe { &*machine.cast::<Machine>() }.collector.is_weak_now(metatable).into()
}

#[unsafe(no_mangle)]
unsafe extern "C" fn retake_poll(state: State) {
    // SAFETY: the state is running.
    unsafe {
        let machine = &*Machine::of(state);
        machine.poll();
        if machine.is_halted() {
            hook::arm(state);
        }
    }
}

#[unsafe(no_mangle)]
unsafe extern "C-unwind" fn retake_spend_in_library() {
    let state = RUNNING.get();
    // SAFETY: library functions run only inside `resume`, which has set the state. They can handle an error wherever
    // the header calls this function, and this frame owns nothing.
    unsafe {
        let machine = &*Machine::of(state);
        machine.spend(1);
        if machine.vm.fuel.get() == 0 {
            machine.poll();
            if machine.is_halted() {
                hook::unwind(state);
            }
        }
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn retake_note_run(state: State, function: *mut layout::Proto) {
    // SAFETY: the state is running that function.
    unsafe {
        let machine = &*Machine::of(state);
        machine.note_run(function);
        if machine.is_watching() && !machine.is_halted() {
            hook::follow_call(state, function);
        }
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn retake_note_error(machine: *mut c_void) {
    // SAFETY: the allocator's data is the `Machine`.
    let machine = unsafe { &*machine.cast::<Machine>() };
    if !machine.is_halted() {
        machine.note_lines_seen();
    }
}
