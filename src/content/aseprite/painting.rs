//! Composites the layers of one frame of an Aseprite file, in the same way as the editor's export.

use std::borrow::Cow;
use std::ops::Range;

use aseprite_loader::binary::chunks::cel::{CelChunk, CelContent};
use aseprite_loader::binary::chunks::layer::{LayerChunk, LayerType};
use image::RgbaImage;

use super::blend::over;
use super::chunks::{Document, DocumentFrame, inflate};

/// A layer's flags.
const VISIBLE: u16 = 1;
const BACKGROUND: u16 = 8;
const REFERENCE: u16 = 64;
/// The file's flags.
const HAS_OPACITIES: u32 = 1;
const BLENDS_GROUPS: u32 = 2;

/// Groups that are nested deeper than this are blended as if their layers belonged to their parent.
const MAX_GROUP_DEPTH: u16 = 16;

/// Returns the bytes of a cel's pixel, or `None` if the cel has no pixel at that position.
type Sampler<'a> = Box<dyn Fn(usize, usize) -> Option<[u8; 4]> + 'a>;

impl Document<'_> {
    pub fn paint(&self, frame: usize) -> Option<RgbaImage> {
        self.paint_layers(&self.frames[frame], 0..self.layers.len())
    }

    fn paint_layers(&self, frame: &DocumentFrame, layers: Range<usize>) -> Option<RgbaImage> {
        let mut canvas = RgbaImage::new(self.header.width.into(), self.header.height.into());
        let mut shown = self.paint_order(layers);
        let z = |index: &usize| frame.cels.get(index).map_or(0, |cel| i32::from(cel.z_index));
        shown.sort_by_key(|(index, _)| (*index as i32 + z(index), z(index)));
        for (index, inside) in shown {
            let layer = &self.layers[index];
            let opacity =
                if self.header.flags & HAS_OPACITIES == 0 { 1.0 } else { f32::from(layer.opacity) / 255.0 };
            if layer.layer_type == LayerType::Group {
                let group = self.paint_layers(frame, inside)?;
                canvas
                    .pixels_mut()
                    .zip(group.pixels())
                    .for_each(|(back, front)| back.0 = over(back.0, front.0, layer.blend_mode, opacity));
            } else if let Some(cel) = frame.cels.get(&index) {
                self.paint_cel(&mut canvas, frame, layer, cel, opacity * f32::from(cel.opacity) / 255.0)?;
            }
        }
        Some(canvas)
    }

    /// Returns what to paint, in order: the visible layers, and the groups that are blended as a whole. Each
    /// comes with the range of the layers inside it.
    fn paint_order(&self, mut layers: Range<usize>) -> Vec<(usize, Range<usize>)> {
        let mut shown = Vec::new();
        while let Some(index) = layers.next() {
            let layer = &self.layers[index];
            let is_visible = layer.flags.bits() & (VISIBLE | REFERENCE) == VISIBLE;
            let is_blended_as_group =
                self.header.flags & BLENDS_GROUPS != 0 && layer.child_level < MAX_GROUP_DEPTH;
            if layer.layer_type != LayerType::Group || is_blended_as_group || !is_visible {
                let end = layers
                    .clone()
                    .find(|next| self.layers[*next].child_level <= layer.child_level)
                    .unwrap_or(layers.end);
                shown.extend(is_visible.then_some((index, layers.start..end)));
                layers.start = end;
            }
        }
        shown
    }

    fn paint_cel(
        &self,
        canvas: &mut RgbaImage,
        frame: &DocumentFrame,
        layer: &LayerChunk,
        cel: &CelChunk,
        opacity: f32,
    ) -> Option<()> {
        let content = match cel.content {
            CelContent::LinkedCel { frame_position } => {
                &self.frames.get(usize::from(frame_position))?.cels.get(&cel.layer_index.into())?.content
            }
            _ => &cel.content,
        };
        let ([width, height], sample) = self.sampler(layer, content)?;
        let within = |start: i16, size: usize, canvas_size: u32| {
            i64::from(start).max(0)..(i64::from(start) + size as i64).min(canvas_size.into())
        };
        let columns = within(cel.x, width, canvas.width());
        let rows = within(cel.y, height, canvas.height());
        let is_background = layer.flags.bits() & BACKGROUND != 0;
        for (x, y) in rows.flat_map(|y| columns.clone().map(move |x| (x, y))) {
            let front = match (
                self.bytes_per_pixel,
                sample((x - i64::from(cel.x)) as usize, (y - i64::from(cel.y)) as usize),
            ) {
                (4, Some(color)) => color,
                (2, Some([grey, alpha, ..])) => [grey, grey, grey, alpha],
                (_, Some([index, ..])) if is_background || index != self.header.transparent_index => {
                    frame.palette[usize::from(index)]
                }
                _ => continue,
            };
            let back = canvas.get_pixel_mut(x as u32, y as u32);
            back.0 = over(back.0, front, layer.blend_mode, opacity);
        }
        Some(())
    }

    /// Returns a cel's size in pixels, and a function that reads those pixels.
    fn sampler<'a>(
        &'a self,
        layer: &LayerChunk,
        content: &'a CelContent,
    ) -> Option<([usize; 2], Sampler<'a>)> {
        let bytes_per_pixel = self.bytes_per_pixel;
        match *content {
            CelContent::Image(ref image) => {
                let [width, height] = [image.width, image.height].map(usize::from);
                let pixels = if image.compressed {
                    Cow::Owned(inflate(image.data, width * height * bytes_per_pixel)?)
                } else {
                    image.data.into()
                };
                Some(([width, height], Box::new(move |x, y| nth(&pixels, y * width + x, bytes_per_pixel))))
            }
            // The parser has the names of the two flips swapped.
            CelContent::CompressedTilemap {
                width,
                height,
                bits_per_tile,
                bitmask_tile_id,
                bitmask_y_flip: flip_x,
                bitmask_x_flip: flip_y,
                bitmask_diagonal_flip,
                data,
            } => {
                let set = self.tilesets.get(&layer.tileset_index?)?;
                let [columns, rows] = [width, height].map(usize::from);
                let [width, height] = set.size;
                let size = usize::from(bits_per_tile / 8).clamp(1, 4);
                let tiles = inflate(data, columns * rows * size)?;
                let sample = move |x: usize, y: usize| {
                    let tile = u32::from_le_bytes(nth(&tiles, y / height * columns + x / width, size)?);
                    let flipped = |at: usize, side: usize, mask: u32| {
                        if tile & mask == 0 { at % side } else { side - 1 - at % side }
                    };
                    let (x, y) = (flipped(x, width, flip_x), flipped(y, height, flip_y));
                    let (x, y) = if tile & bitmask_diagonal_flip == 0 { (x, y) } else { (y, x) };
                    let first = (tile & bitmask_tile_id) as usize * width * height;
                    nth(&set.pixels, first + y * width + x, bytes_per_pixel)
                        .filter(|_| x < width && y < height)
                };
                Some(([columns * width, rows * height], Box::new(sample)))
            }
            _ => None,
        }
    }
}

/// Reads one item from an array whose items have `size` bytes each, up to four.
fn nth(bytes: &[u8], index: usize, size: usize) -> Option<[u8; 4]> {
    let mut item = [0; 4];
    item[..size].copy_from_slice(bytes.get(index.checked_mul(size)?..)?.get(..size)?);
    Some(item)
}
