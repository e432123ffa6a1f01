//! Lua's allocator. It keeps the limit, and stamps each block with its kind and a serial.

use std::cell::{Cell, RefCell};
use std::ffi::c_void;
use std::sync::Arc;

use libmimalloc_sys::{mi_free, mi_malloc, mi_realloc};

use super::watchdog::Watch;
use super::{Kind, layout};

pub const MEMORY_LIMIT: usize = 512 << 20;
/// A stamp is a `Kind` above this many bits of serial. An entity's serial is its id.
pub const SERIAL_BITS: u32 = 60;
const HEADER: usize = size_of::<u64>();

pub struct Memory {
    pub used: Cell<usize>,
    /// Whether Lua code is running, and may be refused. Rust code may not.
    pub in_lua: Cell<bool>,
    pub collected: RefCell<Vec<u64>>,
    serial: Cell<u64>,
    first_block: Cell<*mut u8>,
    watch: Arc<Watch>,
}

impl Memory {
    pub fn new(watch: Arc<Watch>) -> Memory {
        let (used, in_lua, collected, serial) = Default::default();
        Memory { used, in_lua, collected, serial, first_block: Cell::new(std::ptr::null_mut()), watch }
    }
}

/// `block` must have come from `allocate`.
#[inline]
pub unsafe fn stamp(block: *mut u8) -> *mut u64 {
    // SAFETY: every block has a header before it.
    unsafe { block.sub(HEADER).cast() }
}

pub unsafe extern "C" fn allocate(
    data: *mut c_void,
    block: *mut c_void,
    old: usize,
    new: usize,
) -> *mut c_void {
    // SAFETY: Lua passes back the `Memory` that it was given, and only blocks from this function.
    unsafe {
        let (memory, block) = (&*data.cast::<Memory>(), block.cast::<u8>());
        let _no_arming = memory.watch.keep_out();
        let old = if block.is_null() { 0 } else { old };
        let used = (memory.used.get() - old).saturating_add(new);
        if new == 0 {
            if !block.is_null() {
                let mark = stamp(block).read();
                if mark >> SERIAL_BITS == Kind::Entity as u64 {
                    memory.collected.borrow_mut().push(mark & ((1 << SERIAL_BITS) - 1));
                }
                mi_free(stamp(block).cast());
            }
            memory.used.set(used);
            return std::ptr::null_mut();
        }
        if new > old && used > MEMORY_LIMIT && memory.in_lua.get() {
            return std::ptr::null_mut();
        }
        let header = if block.is_null() {
            mi_malloc(new + HEADER)
        } else {
            mi_realloc(stamp(block).cast(), new + HEADER)
        };
        if header.is_null() {
            return header;
        }
        memory.used.set(used);
        if block.is_null() {
            memory.serial.set(memory.serial.get() + 1);
            header.cast::<u64>().write(memory.serial.get());
            match memory.serial.get() {
                1 => memory.first_block.set(header.add(HEADER).cast()),
                2 => layout::fix_seed(memory.first_block.get()),
                _ => {}
            }
        }
        header.add(HEADER)
    }
}
