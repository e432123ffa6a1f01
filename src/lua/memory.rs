//! Lua's allocator. It enforces the memory limit, and puts a 64-bit header, called the stamp, before each block.
//!
//! From the high bits down, an object's stamp holds its `Kind`, its serial number, and `LOW_BITS` further bits. The low
//! bits are the object's hash as a table key, or flags if the object is code. In a table with an id, the id replaces
//! the serial and the low bits. `config.h` reads stamps too.

use std::alloc::Layout;
use std::any::Any;
use std::cell::{Cell, RefCell, UnsafeCell};
use std::ffi::c_void;
use std::ptr::null_mut;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::arena::{Arena, Image};
use super::calls::SourceFiles;
use super::{Kind, Machine};

pub const MEMORY_LIMIT: usize = 512 << 20;
/// A stamp has its `Kind` above this many bits.
pub const SERIAL_BITS: u32 = 60;
pub const LOW_BITS: u32 = 20;
pub const LOW_MASK: u64 = (1 << LOW_BITS) - 1;
/// Allocating a block of this size may be slow, so the timeout is checked afterwards.
const LARGE: usize = 1 << 20;
const HEADER: usize = size_of::<u64>();

/// Data that belongs to objects in the arena, but is stored outside the arena.
#[derive(Clone, Default)]
pub struct ExternalData {
    /// The Rust value behind each shared userdata and the bytes that it counts for, by stamp.
    pub shared: FxHashMap<u64, (Rc<dyn Any>, usize)>,
    /// The ids of the tables that have been collected.
    pub collected: Vec<u64>,
    /// When each tracked function first ran, by its serial.
    pub first_runs: FxHashMap<u64, u64>,
    pub lines_seen_at: Option<u64>,
    pub source_files: SourceFiles,
}

pub struct Memory {
    pub used: Cell<usize>,
    /// Whether Lua code is running. Only then may an allocation fail at the memory limit.
    pub in_lua: Cell<bool>,
    pub external: RefCell<ExternalData>,
    serial: Cell<u64>,
    /// No code that borrows the arena calls other code, so two borrows never overlap.
    arena: UnsafeCell<Arena>,
}

/// A copy of a `Memory`, for a snapshot.
pub struct SavedMemory {
    pub image: Image,
    used: usize,
    serial: u64,
    external: ExternalData,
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
    // SAFETY: Lua passes back the `Machine` that it was given, and only blocks from this function.
    unsafe {
        let machine = &*data.cast::<Machine>();
        match new {
            0 if block.is_null() => null_mut(),
            0 => machine.memory.free(block.cast(), old).cast(),
            _ => allocate_or_resize(machine, block.cast(), old, new).cast(),
        }
    }
}

/// This is a function of its own, so that freeing a block saves no registers.
#[inline(never)]
unsafe fn allocate_or_resize(machine: &Machine, block: *mut u8, old: usize, new: usize) -> *mut u8 {
    if new >= LARGE {
        machine.vm.fuel.set(0);
    }
    let changed = match block.is_null() {
        // For a new block, `old` is the type of the object. Only tables and the types after them need a serial.
        true => machine.memory.new_block(new, (5..=10).contains(&old)),
        // SAFETY: the caller passes a block from `allocate`, with its size.
        false => unsafe { machine.memory.resize(block, old, new) },
    };
    // Lua would raise an error here, and its `longjmp` would skip the Rust code that called Lua.
    if changed.is_null() && !machine.memory.in_lua.get() {
        std::alloc::handle_alloc_error(Layout::array::<u8>(new).unwrap_or(Layout::new::<u8>()));
    }
    changed
}

/// Returns the part of a stamp that identifies the object.
#[inline(always)]
pub fn identity(stamp: u64) -> u64 {
    if stamp >> SERIAL_BITS == Kind::WITH_ID.number() { stamp } else { stamp & !LOW_MASK }
}

// SAFETY, for the methods below: a block is null or comes from `allocate`, and `old` is then its size.
impl Memory {
    pub fn new() -> Memory {
        Memory {
            used: Cell::new(0),
            in_lua: Cell::new(false),
            external: RefCell::default(),
            serial: Cell::new(0),
            arena: UnsafeCell::new(Arena::new()),
        }
    }

    /// The serial of the latest object.
    pub fn serial(&self) -> u64 {
        self.serial.get()
    }

    pub fn arena_size(&self) -> usize {
        unsafe { &*self.arena.get() }.size()
    }

    pub fn save(&self) -> SavedMemory {
        SavedMemory {
            image: unsafe { &*self.arena.get() }.image(),
            used: self.used.get(),
            serial: self.serial.get(),
            external: self.external.borrow().clone(),
        }
    }

    /// `saved` must come from this memory, and Lua must not be running.
    pub unsafe fn restore(&self, saved: &SavedMemory) {
        unsafe { (*self.arena.get()).restore(&saved.image) };
        self.used.set(saved.used);
        self.serial.set(saved.serial);
        self.external.replace(saved.external.clone());
    }

    #[inline(always)]
    fn exceeds_limit(&self, more: usize) -> bool {
        self.used.get().saturating_add(more) > MEMORY_LIMIT && self.in_lua.get()
    }

    /// Returns null at the memory limit.
    #[inline(always)]
    pub fn new_block(&self, size: usize, is_object: bool) -> *mut u8 {
        unsafe {
            let header = if self.exceeds_limit(size) {
                null_mut()
            } else {
                (*self.arena.get()).allocate(size + HEADER)
            };
            if header.is_null() {
                return header;
            }
            self.serial
                .update(|serial| (serial + u64::from(is_object)) & ((1 << (SERIAL_BITS - LOW_BITS)) - 1));
            self.used.update(|used| used + size);
            header.cast::<u64>().write(self.serial.get() << LOW_BITS);
            header.add(HEADER)
        }
    }

    #[inline(always)]
    unsafe fn free(&self, block: *mut u8, size: usize) -> *mut u8 {
        self.used.update(|used| used - size);
        let stamped = unsafe { stamp(block).read() };
        unsafe { (*self.arena.get()).free(stamp(block).cast(), size + HEADER) };
        if Kind::has_external_data(stamped >> SERIAL_BITS) {
            self.note_collected(identity(stamped));
        }
        null_mut()
    }

    #[cold]
    fn note_collected(&self, stamped: u64) {
        let mut external = self.external.borrow_mut();
        match external.shared.remove(&stamped) {
            Some((_, bytes)) => self.used.update(|used| used - bytes),
            None => external.collected.push(stamped & ((1 << SERIAL_BITS) - 1)),
        }
    }

    #[inline(never)]
    unsafe fn resize(&self, block: *mut u8, old: usize, new: usize) -> *mut u8 {
        if new > old && self.exceeds_limit(new - old) {
            return null_mut();
        }
        unsafe {
            let arena = &mut *self.arena.get();
            let mut header = stamp(block).cast::<u8>();
            if !Arena::is_same_block(old + HEADER, new + HEADER) {
                let moved = arena.allocate(new + HEADER);
                if moved.is_null() {
                    return moved;
                }
                header.copy_to_nonoverlapping(moved, old.min(new) + HEADER);
                arena.free(std::mem::replace(&mut header, moved), old + HEADER);
            }
            self.used.update(|used| used - old + new);
            header.add(HEADER)
        }
    }
}
