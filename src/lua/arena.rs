//! The arena that holds all memory of one Lua state. It can be copied to an image, and restored to the same addresses.
//!
//! Small blocks come from pages. Each page has one block size, and lives as long as the arena. A large block is a
//! separate allocation, and an image keeps that allocation alive so that its address is not reused.

use std::alloc::{self, Layout};
use std::mem::MaybeUninit;
use std::ptr::{NonNull, null_mut};
use std::rc::Rc;

use rustc_hash::FxHashMap;

const PAGE: usize = 32 << 10;
/// Pages are cut from regions of this size, because aligning each page separately would waste up to a page of memory.
const REGION_SIZE: usize = 16 * PAGE;
/// Block sizes go up in steps of 16 bytes to this size, and then in steps of 256 to `MAX_SMALL_SIZE`.
const MAX_FINE_SIZE: usize = 1024;
const MAX_SMALL_SIZE: usize = 4096;
const CLASSES: usize = class_of(MAX_SMALL_SIZE) + 1;
const FIRST_BLOCK: u32 = size_of::<Page>().next_multiple_of(64) as u32;

#[inline(always)]
const fn class_of(size: usize) -> usize {
    if size <= MAX_FINE_SIZE {
        size.div_ceil(16)
    } else {
        MAX_FINE_SIZE / 16 + (size - MAX_FINE_SIZE).div_ceil(256)
    }
}

fn size_of_class(class: usize) -> usize {
    if class <= MAX_FINE_SIZE / 16 { class * 16 } else { MAX_FINE_SIZE + (class - MAX_FINE_SIZE / 16) * 256 }
}

/// An allocation from the system.
struct Region(NonNull<u8>, Layout);

impl Region {
    fn new(size: usize) -> Option<Region> {
        let layout = Layout::from_size_align(size, 16).ok()?;
        // SAFETY: no region is empty.
        NonNull::new(unsafe { alloc::alloc(layout) }).map(|start| Region(start, layout))
    }
}

impl Drop for Region {
    fn drop(&mut self) {
        // SAFETY: the region was allocated with this layout.
        unsafe { alloc::dealloc(self.0.as_ptr(), self.1) }
    }
}

/// The header at the start of a page.
#[repr(C)]
struct Page {
    /// The free list. Each free block holds the address of the next.
    free: *mut u8,
    block_size: u32,
    blocks_in_use: u32,
    /// The offset of the first block that has never been allocated. It is 0 in a spare page.
    top: u32,
    /// A full page is in no list.
    is_full: bool,
    previous: *mut Page,
    next: *mut Page,
}

/// The pages of one block size.
#[derive(Clone, Copy)]
struct Class {
    /// The page that new blocks come from.
    current: *mut Page,
    /// A linked list of the other pages that have room.
    with_room: *mut Page,
}

pub struct Arena {
    classes: [Class; CLASSES],
    regions: Vec<Region>,
    /// The pages of the last region that have never been used. `pages` lists every page that has been used.
    unused: Vec<*mut Page>,
    pages: Vec<*mut Page>,
    spare: Vec<*mut Page>,
    /// The large blocks, by address.
    large: FxHashMap<usize, Rc<Region>>,
}

/// A copy of an arena's contents.
pub struct Image {
    classes: [Class; CLASSES],
    large: FxHashMap<usize, Rc<Region>>,
    /// The address and length of each span in `bytes`.
    spans: Vec<(*mut u8, usize)>,
    bytes: Vec<MaybeUninit<u8>>,
}

impl Image {
    /// The image's size in bytes. It includes the large blocks, because the image may become their only owner.
    pub fn size(&self) -> usize {
        self.bytes.len() + self.large.values().map(|region| region.1.size()).sum::<usize>()
    }
}

// SAFETY, for the page pointers below: each is the start of one of `pages`, whose header has been written.
impl Arena {
    pub fn new() -> Arena {
        let classes = [Class { current: null_mut(), with_room: null_mut() }; CLASSES];
        Arena {
            classes,
            regions: Vec::new(),
            unused: Vec::new(),
            pages: Vec::new(),
            spare: Vec::new(),
            large: FxHashMap::default(),
        }
    }

    /// The bytes in used pages and in large blocks.
    pub fn size(&self) -> usize {
        self.pages.len() * PAGE + self.large.values().map(|region| region.1.size()).sum::<usize>()
    }

    /// Returns a block of at least 8 bytes, aligned to 16, or null if the system is out of memory.
    #[inline(always)]
    pub fn allocate(&mut self, size: usize) -> *mut u8 {
        if size > MAX_SMALL_SIZE {
            return self.allocate_large(size);
        }
        let class = class_of(size);
        unsafe { take_block(self.classes[class].current) }
            .unwrap_or_else(|| self.allocate_in_next_page(class))
    }

    #[cold]
    fn allocate_large(&mut self, size: usize) -> *mut u8 {
        let Some(region) = Region::new(size) else { return null_mut() };
        let block = region.0.as_ptr();
        self.large.insert(block.addr(), Rc::new(region));
        block
    }

    #[cold]
    fn allocate_in_next_page(&mut self, class: usize) -> *mut u8 {
        let Class { current, with_room } = self.classes[class];
        let page = if with_room.is_null() { self.new_page(class) } else { Some(with_room) };
        let Some(page) = page else { return null_mut() };
        unsafe {
            if page == with_room {
                self.unlink(class, page);
            }
            if !current.is_null() {
                (*current).is_full = true;
            }
            self.classes[class].current = page;
            take_block(page).expect("the page has room")
        }
    }

    fn new_page(&mut self, class: usize) -> Option<*mut Page> {
        let page = self.spare.pop().or_else(|| self.unused_page())?;
        let block_size = size_of_class(class) as u32;

        let header = Page {
            free: null_mut(),
            block_size,
            blocks_in_use: 0,
            top: FIRST_BLOCK,
            is_full: false,
            previous: null_mut(),
            next: null_mut(),
        };
        unsafe { page.write(header) };
        Some(page)
    }

    fn unused_page(&mut self) -> Option<*mut Page> {
        if self.unused.is_empty() {
            let region = Region::new(REGION_SIZE)?;
            let start = region.0.as_ptr();
            let addresses =
                (start.addr().next_multiple_of(PAGE)..=start.addr() + REGION_SIZE - PAGE).step_by(PAGE);
            self.unused.extend(addresses.map(|address| start.with_addr(address).cast()));
            self.unused.reverse();
            self.regions.push(region);
        }
        self.unused.pop().inspect(|page| self.pages.push(*page))
    }

    unsafe fn unlink(&mut self, class: usize, page: *mut Page) {
        unsafe {
            let Page { previous, next, .. } = *page;
            *previous.as_mut().map_or(&mut self.classes[class].with_room, |previous| &mut previous.next) =
                next;
            if !next.is_null() {
                (*next).previous = previous;
            }
        }
    }

    /// Whether both sizes fit the same size class, so that resizing needs no new block.
    #[inline(always)]
    pub fn is_same_block(old: usize, new: usize) -> bool {
        old.max(new) <= MAX_SMALL_SIZE && class_of(old) == class_of(new)
    }

    /// `block` must have come from `allocate` with this size.
    #[inline(always)]
    pub unsafe fn free(&mut self, block: *mut u8, size: usize) {
        if size > MAX_SMALL_SIZE {
            return self.free_large(block);
        }
        let page = block.map_addr(|address| address & !(PAGE - 1)).cast::<Page>();
        unsafe {
            // A memory checker cannot see inside a page, so debug builds poison the block to expose a use after free.
            if cfg!(debug_assertions) {
                block.write_bytes(0xdd, size);
            }
            block.cast::<*mut u8>().write((*page).free);
            (*page).free = block;
            (*page).blocks_in_use -= 1;
            if (*page).is_full || (*page).blocks_in_use == 0 {
                self.update_page_lists(class_of(size), page);
            }
        }
    }

    #[cold]
    fn free_large(&mut self, block: *mut u8) {
        self.large.remove(&block.addr());
    }

    /// Adds a page that was full to the `with_room` list, or makes an empty page a spare. A page holds several blocks,
    /// so one `free` cannot do both.
    #[cold]
    unsafe fn update_page_lists(&mut self, class: usize, page: *mut Page) {
        unsafe {
            if std::mem::take(&mut (*page).is_full) {
                let next = std::mem::replace(&mut self.classes[class].with_room, page);
                (*page).previous = null_mut();
                (*page).next = next;
                if !next.is_null() {
                    (*next).previous = page;
                }
            } else if page != self.classes[class].current {
                self.unlink(class, page);
                (*page).top = 0;
                self.spare.push(page);
            }
        }
    }

    fn headers(&self) -> impl Iterator<Item = *mut Page> + '_ {
        self.pages.iter().copied()
    }

    pub fn image(&self) -> Image {
        let pages = self.headers().map(|page| (page.cast(), unsafe { (*page).top } as usize));
        let large = self.large.values().map(|region| (region.0.as_ptr(), region.1.size()));
        let spans: Vec<(*mut u8, usize)> = pages.filter(|(_, length)| *length > 0).chain(large).collect();
        let mut bytes = Vec::with_capacity(spans.iter().map(|(_, length)| length).sum());
        for (start, length) in &spans {
            // SAFETY: each span lies inside one region.
            bytes.extend_from_slice(unsafe { std::slice::from_raw_parts(start.cast(), *length) });
        }
        Image { classes: self.classes, large: self.large.clone(), spans, bytes }
    }

    /// The image must come from this arena. Blocks that were allocated after the image was taken must not be used
    /// again.
    pub unsafe fn restore(&mut self, image: &Image) {
        unsafe {
            for page in self.headers() {
                (*page).top = 0;
            }
            let mut from = image.bytes.as_ptr();
            for (start, length) in &image.spans {
                from.copy_to_nonoverlapping(start.cast(), *length);
                from = from.add(*length);
            }
            self.spare = self.headers().filter(|page| (**page).top == 0).collect();
        }
        self.classes = image.classes;
        self.large.clone_from(&image.large);
    }
}

/// `page` must be null or in use.
#[inline(always)]
unsafe fn take_block(page: *mut Page) -> Option<*mut u8> {
    // SAFETY: a free block holds the address of the next free block, and `top` stays inside the page.
    unsafe {
        let header = page.as_mut()?;
        let mut block = header.free;
        if !block.is_null() {
            header.free = block.cast::<*mut u8>().read();
        } else if (header.top + header.block_size) as usize <= PAGE {
            block = page.cast::<u8>().add(header.top as usize);
            header.top += header.block_size;
        } else {
            return None;
        }
        header.blocks_in_use += 1;
        Some(block)
    }
}
