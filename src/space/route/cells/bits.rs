//! A map of walls, with one bit for each cell.

use glam::{IVec2, UVec2};

/// How many cells of a row are read at once.
const WINDOW: i32 = 56;
/// How many rows make a band.
pub const BAND: i32 = 8;

/// The cells row by row. Everything outside the map is free.
pub struct BitRows {
    bytes: Vec<u8>,
    /// The bytes of a row. Each row has at least eight bytes of free cells on both sides.
    stride: usize,
    pub size: IVec2,
}

#[inline]
fn low_bits(count: i32) -> u64 {
    (1 << count.min(WINDOW)) - 1
}

impl BitRows {
    pub fn new(size: UVec2) -> BitRows {
        let stride = size.x.div_ceil(8) as usize + 17;
        BitRows { bytes: vec![0; stride * size.y as usize], stride, size: size.as_ivec2() }
    }

    #[inline]
    pub fn set(&mut self, x: u32, y: u32) {
        self.bytes[y as usize * self.stride + 8 + x as usize / 8] |= 1 << (x % 8);
    }

    /// Returns a map with one row for each band. That row has the walls of the band, and of the row on either
    /// side of it.
    pub fn bands(&self) -> BitRows {
        let mut bands = BitRows::new(IVec2::new(self.size.x, self.size.y / BAND + 1).as_uvec2());
        for (band, merged) in (0..).zip(bands.bytes.chunks_mut(self.stride)) {
            for row in (band * BAND - 1).max(0)..(band * BAND + BAND + 1).min(self.size.y) {
                let bytes = &self.bytes[row as usize * self.stride..];
                merged.iter_mut().zip(bytes).for_each(|(merged, byte)| *merged |= byte);
            }
        }
        bands
    }

    /// Returns the first cell of each group of eight that differs in another map of the same size.
    pub fn changes_from(&self, before: &BitRows) -> Vec<IVec2> {
        let rows = (0..).zip(self.bytes.chunks(self.stride).zip(before.bytes.chunks(self.stride)));
        let changed = rows.filter(|(_, (now, then))| now != then).flat_map(|(y, (now, then))| {
            let bytes = (-8..).zip(now.iter().zip(then)).filter(|(_, (now, then))| now != then);
            bytes.map(move |(byte, _)| IVec2::new(8 * byte, y))
        });
        changed.collect()
    }

    /// Returns at least `WINDOW + 1` cells of a row, from an `x` that is at most one cell outside the map.
    #[inline]
    fn window(&self, x: i32, row: i32) -> u64 {
        let bit = (x + 64) as usize;
        // A row above the map wraps round to an index that is out of range, as a row below it is.
        let bytes = self
            .bytes
            .get((row as usize).wrapping_mul(self.stride).wrapping_add(bit / 8)..)
            .and_then(<[u8]>::first_chunk);
        bytes.map_or(0, |bytes| u64::from_le_bytes(*bytes) >> (bit % 8))
    }

    /// Returns whether a row has a wall, from the cell `first` to `last`.
    #[inline]
    pub fn has_wall(&self, row: i32, first: i32, last: i32) -> bool {
        let (mut x, last) = (first.max(0), last.min(self.size.x - 1));
        while x <= last && self.window(x, row) & low_bits(last - x + 1) == 0 {
            x += WINDOW;
        }
        x <= last
    }

    /// Calls `visit` with the start and the end of each run of walls in a row, from the cell `first` to `last`.
    #[inline]
    pub fn each_run(&self, row: i32, first: i32, last: i32, mut visit: impl FnMut(i32, i32)) {
        let (mut x, last) = (first.max(0), last.min(self.size.x - 1));
        while x <= last {
            let mut walls = self.window(x, row) & low_bits(last - x + 1);
            while walls != 0 {
                let start = walls.trailing_zeros();
                let end = start + (walls >> start).trailing_ones();
                walls &= u64::MAX << end;
                visit(x + start as i32, x + end as i32);
            }
            x += WINDOW;
        }
    }

    /// Calls `visit` with the x of each convex corner from `first` to `last`, on the line above the row `line`.
    #[inline]
    pub fn each_corner(&self, line: i32, first: i32, last: i32, mut visit: impl FnMut(i32)) {
        let (mut x, last) = (first.max(0), last.min(self.size.x));
        while x <= last {
            let (above, below) = (self.window(x - 1, line - 1), self.window(x - 1, line));
            // Exactly one of the four cells around a convex corner is a wall.
            let is_odd = above ^ (above >> 1) ^ below ^ (below >> 1);
            let has_pair = (above & (above >> 1)) | (below & (below >> 1));
            let mut corners = is_odd & !has_pair & low_bits(last - x + 1);
            while corners != 0 {
                visit(x + corners.trailing_zeros() as i32);
                corners &= corners - 1;
            }
            x += WINDOW;
        }
    }
}
