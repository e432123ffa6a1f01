//! Lua's allocator. It keeps the limit, and stamps each block with its kind and a serial.

use std::any::Any;
use std::cell::{Cell, RefCell, UnsafeCell};
use std::ffi::c_void;
use std::ptr::null_mut;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::Machine;
use super::arena::{Arena, Image};

pub const MEMORY_LIMIT: usize = 512 << 20;
/// A stamp is a `Kind` above this many bits of serial.
pub const SERIAL_BITS: u32 = 60;
const HEADER: usize = size_of::<u64>();

/// What belongs to objects in the arena, and lies outside it.
#[derive(Clone, Default)]
pub struct Belongings {
    /// The Rust values that userdata stand for, by their stamps, each with the bytes that it counts for.
    pub shared: FxHashMap<u64, (Rc<dyn Any>, usize)>,
    /// The ids of the tables that have been collected.
    pub collected: Vec<u64>,
}

pub struct Memory {
    pub used: Cell<usize>,
    /// Whether Lua code is running, and may be refused. Rust code may not.
    pub in_lua: Cell<bool>,
    pub belongings: RefCell<Belongings>,
    /// A bit for each `Kind` that is a table with an id, and for each that stands for a Rust value.
    pub kinds_with_ids: Cell<u16>,
    pub shared_kinds: Cell<u16>,
    serial: Cell<u64>,
    /// No use of it runs other code, so no two overlap.
    arena: UnsafeCell<Arena>,
}

/// A `Memory` at one moment.
pub struct Saved {
    pub image: Image,
    used: usize,
    serial: u64,
    belongings: Belongings,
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
        let (machine, block) = (&*data.cast::<Machine>(), block.cast::<u8>());
        if machine.watch.is_halted() {
            change_while_halted(machine, block, old, new).cast()
        } else {
            machine.memory.change(block, old, new).cast()
        }
    }
}

#[cold]
unsafe fn change_while_halted(machine: &Machine, block: *mut u8, old: usize, new: usize) -> *mut u8 {
    let _no_arming = machine.watch.keep_out();
    // SAFETY: as for `allocate`.
    unsafe { machine.memory.change(block, old, new) }
}

// SAFETY, for the methods below: a block is null or comes from `allocate`, and `old` is then its size.
impl Memory {
    pub fn new() -> Memory {
        let (used, in_lua, belongings, kinds_with_ids, shared_kinds, serial) = Default::default();
        let arena = UnsafeCell::new(Arena::new());
        Memory { used, in_lua, belongings, kinds_with_ids, shared_kinds, serial, arena }
    }

    pub fn arena_size(&self) -> usize {
        unsafe { &*self.arena.get() }.size()
    }

    pub fn save(&self) -> Saved {
        Saved {
            image: unsafe { &*self.arena.get() }.image(),
            used: self.used.get(),
            serial: self.serial.get(),
            belongings: self.belongings.borrow().clone(),
        }
    }

    /// It must have been saved from this memory, and Lua must not be running.
    pub unsafe fn restore(&self, saved: &Saved) {
        unsafe { (*self.arena.get()).restore(&saved.image) };
        self.used.set(saved.used);
        self.serial.set(saved.serial);
        self.belongings.replace(saved.belongings.clone());
    }

    #[inline(always)]
    unsafe fn change(&self, block: *mut u8, old: usize, new: usize) -> *mut u8 {
        match (block.is_null(), new) {
            (true, 0) => null_mut(),
            (true, _) => self.make(new),
            (false, 0) => unsafe { self.free(block, old) },
            (false, _) => unsafe { self.resize(block, old, new) },
        }
    }

    #[inline(always)]
    fn refuses(&self, more: usize) -> bool {
        self.used.get().saturating_add(more) > MEMORY_LIMIT && self.in_lua.get()
    }

    #[inline(always)]
    fn make(&self, size: usize) -> *mut u8 {
        unsafe {
            let header =
                if self.refuses(size) { null_mut() } else { (*self.arena.get()).allocate(size + HEADER) };
            if header.is_null() {
                return header;
            }
            self.serial.update(|serial| serial + 1);
            self.used.update(|used| used + size);
            header.cast::<u64>().write(self.serial.get());
            header.add(HEADER)
        }
    }

    #[inline(always)]
    unsafe fn free(&self, block: *mut u8, size: usize) -> *mut u8 {
        self.used.update(|used| used - size);
        let mark = unsafe { stamp(block).read() };
        unsafe { (*self.arena.get()).free(stamp(block).cast(), size + HEADER) };
        if (self.kinds_with_ids.get() | self.shared_kinds.get()) >> (mark >> SERIAL_BITS) & 1 == 1 {
            self.note_collected(mark);
        }
        null_mut()
    }

    #[cold]
    fn note_collected(&self, mark: u64) {
        let mut belongings = self.belongings.borrow_mut();
        match belongings.shared.remove(&mark) {
            Some((_, bytes)) => self.used.update(|used| used - bytes),
            None => belongings.collected.push(mark & ((1 << SERIAL_BITS) - 1)),
        }
    }

    #[inline(never)]
    unsafe fn resize(&self, block: *mut u8, old: usize, new: usize) -> *mut u8 {
        if new > old && self.refuses(new - old) {
            return null_mut();
        }
        unsafe {
            let (arena, mut header) = (&mut *self.arena.get(), stamp(block).cast::<u8>());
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
