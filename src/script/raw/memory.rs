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
        if memory.watch.is_halted() {
            memory.change_while_halted(block, old, new)
        } else {
            memory.change(block, old, new)
        }
    }
}

// SAFETY, for the methods below: a block is null or comes from `allocate`, and `old` is then its size.
impl Memory {
    #[cold]
    unsafe fn change_while_halted(&self, block: *mut u8, old: usize, new: usize) -> *mut c_void {
        let _no_arming = self.watch.keep_out();
        unsafe { self.change(block, old, new) }
    }

    #[inline(always)]
    unsafe fn change(&self, block: *mut u8, old: usize, new: usize) -> *mut c_void {
        match (block.is_null(), new) {
            (true, 0) => std::ptr::null_mut(),
            (true, _) => unsafe { self.make(new) },
            (false, 0) => unsafe { self.free(block, old) },
            (false, _) => unsafe { self.resize(block, old, new) },
        }
    }

    #[inline(always)]
    fn refuses(&self, more: usize) -> bool {
        self.used.get().saturating_add(more) > MEMORY_LIMIT && self.in_lua.get()
    }

    #[inline(never)]
    unsafe fn make(&self, size: usize) -> *mut c_void {
        unsafe {
            let header = if self.refuses(size) { std::ptr::null_mut() } else { mi_malloc(size + HEADER) };
            if header.is_null() {
                return header;
            }
            let serial = self.serial.get() + 1;
            self.serial.set(serial);
            self.used.update(|used| used + size);
            header.cast::<u64>().write(serial);
            match serial {
                3.. => {}
                2 => layout::fix_seed(self.first_block.get()),
                _ => self.first_block.set(header.add(HEADER).cast()),
            }
            header.add(HEADER)
        }
    }

    #[inline(never)]
    unsafe fn free(&self, block: *mut u8, size: usize) -> *mut c_void {
        self.used.update(|used| used - size);
        unsafe {
            let mark = stamp(block).read();
            mi_free(stamp(block).cast());
            if mark >> SERIAL_BITS == Kind::Entity as u64 {
                self.note_collected(mark & ((1 << SERIAL_BITS) - 1));
            }
        }
        std::ptr::null_mut()
    }

    #[cold]
    fn note_collected(&self, entity: u64) {
        self.collected.borrow_mut().push(entity);
    }

    #[inline(never)]
    unsafe fn resize(&self, block: *mut u8, old: usize, new: usize) -> *mut c_void {
        if new > old && self.refuses(new - old) {
            return std::ptr::null_mut();
        }
        unsafe {
            let header = mi_realloc(stamp(block).cast(), new + HEADER);
            if header.is_null() {
                return header;
            }
            self.used.update(|used| used - old + new);
            header.add(HEADER)
        }
    }
}
