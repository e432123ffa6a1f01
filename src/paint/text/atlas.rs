//! The texture that holds the glyphs. Its corner is white, for shapes of flat colour.

use egui::epaint::ImageDelta;
use egui::{Color32, ColorImage, TextureOptions};
use glam::UVec2;

const MIN_SIDE: u32 = 512;
const MAX_SIDE: u32 = 4096;
const WHITE_SIDE: u32 = 2;

/// Glyphs are packed from left to right on shelves, with a clear texel between them.
pub struct Atlas {
    image: ColorImage,
    next: UVec2,
    shelf_height: u32,
    /// The first row that has changed since the last upload, and whether the texture itself is new.
    changed_from: Option<(u32, bool)>,
    is_full: bool,
}

impl Default for Atlas {
    fn default() -> Atlas {
        Atlas::new(MIN_SIDE)
    }
}

impl Atlas {
    fn new(side: u32) -> Atlas {
        let image = ColorImage::filled([side as usize; 2], Color32::TRANSPARENT);
        let mut atlas = Atlas {
            image,
            next: UVec2::ZERO,
            shelf_height: 0,
            changed_from: Some((0, true)),
            is_full: false,
        };
        atlas.add(UVec2::splat(WHITE_SIDE), &[255; 4 * (WHITE_SIDE * WHITE_SIDE) as usize]);
        atlas
    }

    pub fn side(&self) -> u32 {
        self.image.width() as u32
    }

    /// Adds premultiplied RGBA pixels, and returns their corner. Returns `None` if there is no room.
    pub fn add(&mut self, size: UVec2, pixels: &[u8]) -> Option<UVec2> {
        if self.next.x + size.x >= self.side() {
            self.next = UVec2::new(0, self.next.y + std::mem::take(&mut self.shelf_height) + 1);
        }
        let corner = self.next;
        self.is_full |= (corner + size).max_element() >= self.side();
        if self.is_full {
            return None;
        }
        for (index, &[red, green, blue, alpha]) in (0..).zip(pixels.as_chunks().0) {
            let at = (corner + UVec2::new(index % size.x, index / size.x)).as_usizevec2();
            self.image[(at.x, at.y)] = Color32::from_rgba_premultiplied(red, green, blue, alpha);
        }
        self.next.x += size.x + 1;
        self.shelf_height = self.shelf_height.max(size.y);
        self.changed_from.get_or_insert((corner.y, false));
        Some(corner)
    }

    /// Empties an atlas that has run out of room, and makes it larger if it can be. Returns whether it did so.
    pub fn clear_if_full(&mut self) -> bool {
        self.is_full.then(|| *self = Atlas::new((2 * self.side()).min(MAX_SIDE))).is_some()
    }

    /// Returns the rows that have not been uploaded to the graphics card yet.
    pub fn upload(&mut self) -> Option<ImageDelta> {
        let (top, is_new) = self.changed_from.take()?;
        if is_new {
            return Some(ImageDelta::full(self.image.clone(), TextureOptions::LINEAR));
        }
        let bottom = (self.next.y + self.shelf_height).min(self.side());
        let rows =
            self.image.region_by_pixels([0, top as usize], [self.image.width(), (bottom - top) as usize]);
        Some(ImageDelta::partial([0, top as usize], rows, TextureOptions::LINEAR))
    }
}
