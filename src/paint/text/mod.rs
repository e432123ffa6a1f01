//! Draws text in a game's fonts, with glyphs of the size that the text has in the window.

mod atlas;
mod color_layers;
mod raster;

use std::rc::Rc;

use egui::TextureId;
use egui::epaint::{ImageDelta, Vertex};
use glam::DVec2;
use rustc_hash::FxHashMap;

use super::batches::{Batches, pos, premultiplied};
use super::shapes::{add_quad, snapped};
use crate::content::text::{BUILT_IN_FONT, Font, Glyph, GlyphStyle, Layout, TextStyle};
use crate::content::{Color, FontStack, RichText, Source};
use crate::motion::Transform;
use crate::space::Bounds;
use crate::world::Stream;
use atlas::Atlas;

pub const ATLAS: TextureId = TextureId::User(0);

/// In pixels. Larger glyphs are stretched from this size.
const MAX_GLYPH_SIZE: f64 = 256.0;
/// At most this many bytes of one text are drawn.
const MAX_TEXT_LENGTH: usize = 20_000;
/// A glyph is drawn at one of this many positions within a pixel.
const SUBPIXEL_STEPS: f64 = 4.0;

/// A list of fonts: their tables for layout, and in the same order their whole files.
struct LoadedFonts {
    stack: Rc<FontStack>,
    files: Vec<Rc<[u8]>>,
}

#[derive(PartialEq, Eq, Hash)]
struct GlyphKey {
    /// The address of the font's file.
    file: *const u8,
    id: u32,
    style: Rc<GlyphStyle>,
    half_pixels: u32,
    subpixel: u8,
}

#[derive(Clone, Copy)]
struct AtlasGlyph {
    /// In pixels, from the glyph's origin.
    rect: Bounds,
    texels: Bounds,
    is_colored: bool,
}

type FontFile = (Font, Rc<[u8]>);

#[derive(Default)]
pub struct TextPainter {
    /// Every font file that was requested. A file that cannot be read is `None`, and is left out of its lists.
    files: FxHashMap<Rc<str>, Option<FontFile>>,
    lists: FxHashMap<Vec<Rc<str>>, Rc<LoadedFonts>>,
    atlas: Atlas,
    glyphs: FxHashMap<GlyphKey, Option<AtlasGlyph>>,
}

/// Text that is ready to draw.
pub struct TextBlock {
    pub layout: Rc<Layout>,
    rich: RichText,
    fonts: Rc<LoadedFonts>,
    size: f64,
}

/// Where and how a `TextBlock` is drawn.
#[derive(Clone, Copy)]
pub struct TextPlacement {
    pub rect: Bounds,
    /// 0 is at the left or top of `rect`, and 1 at its right or bottom.
    pub align: DVec2,
    /// Whether `align.x` counts from the right in a right-to-left row.
    pub follows_direction: bool,
    pub color: Color,
    /// Each letter is drawn where it is in the whole text, but only the letters before this byte.
    pub visible_bytes: usize,
    /// The time that moves the letters which wave or shake.
    pub time: f64,
}

impl TextPlacement {
    pub fn new(rect: Bounds, align: DVec2, color: Color) -> TextPlacement {
        TextPlacement { rect, align, follows_direction: false, color, visible_bytes: usize::MAX, time: 0.0 }
    }
}

fn read(file: &str, source: &dyn Source) -> Option<(Font, Rc<[u8]>)> {
    let bytes = source.bytes(file).ok()?;
    Some((Font::read(&bytes).ok()?, bytes.into()))
}

/// Returns how far a letter is from its place, in ems.
fn movement(style: &TextStyle, x_in_ems: f64, byte: usize, time: f64) -> DVec2 {
    let wave = if style.waves { 0.12 * (7.0 * time - 1.3 * x_in_ems).sin() } else { 0.0 };
    if !style.shakes {
        return DVec2::Y * wave;
    }
    let mut noise = Stream::new(((time * 20.0) as u64) << 32 | byte as u64);
    DVec2::new(noise.between((-0.06, 0.06)), wave + noise.between((-0.06, 0.06)))
}

impl TextPainter {
    pub fn reload(&mut self, file: &str, source: &dyn Source) {
        if let Some(known) = self.files.get_mut(file)
            && let Some(font) = read(file, source)
        {
            *known = Some(font);
            self.lists.clear();
            self.glyphs.clear();
        }
    }

    /// If glyphs were left out for lack of room, makes room and returns true. The frame must then be made again.
    pub fn make_room(&mut self) -> bool {
        self.atlas.clear_if_full().then(|| self.glyphs.clear()).is_some()
    }

    pub fn atlas_size(&self) -> egui::Vec2 {
        egui::Vec2::splat(self.atlas.side() as f32)
    }

    /// Returns the glyphs that have not been uploaded to the graphics card yet.
    pub fn upload(&mut self) -> Option<(TextureId, ImageDelta)> {
        self.atlas.upload().map(|pixels| (ATLAS, pixels))
    }

    fn fonts(&mut self, list: &[Rc<str>], source: &dyn Source) -> Rc<LoadedFonts> {
        if let Some(fonts) = self.lists.get(list) {
            return fonts.clone();
        }
        let loaded = list
            .iter()
            .filter_map(|file| self.files.entry(file.clone()).or_insert_with(|| read(file, source)).clone());
        let (fonts, files): (Vec<_>, Vec<_>) = loaded.unzip();
        self.lists
            .entry(list.to_vec())
            .or_insert(Rc::new(LoadedFonts { stack: FontStack::of(&fonts), files }))
            .clone()
    }

    /// `size` and `width` are in the text's local space.
    pub fn lay_out(
        &mut self,
        rich: &RichText,
        fonts: &[Rc<str>],
        size: f64,
        width: f64,
        source: &dyn Source,
    ) -> TextBlock {
        let rich = rich.slice(0..rich.text.floor_char_boundary(MAX_TEXT_LENGTH));
        let fonts = self.fonts(fonts, source);
        TextBlock { layout: fonts.stack.lay_out(&rich, size, width), rich, fonts, size }
    }

    fn atlas_glyph(
        &mut self,
        fonts: &LoadedFonts,
        glyph: &Glyph,
        pixels: f64,
        subpixel: f64,
    ) -> Option<AtlasGlyph> {
        let file = fonts.files.get(glyph.style.font).map_or(BUILT_IN_FONT, |file| file);
        let style = glyph.style.clone();
        let key = GlyphKey {
            file: file.as_ptr(),
            id: glyph.id,
            style,
            half_pixels: (2.0 * pixels) as u32,
            subpixel: subpixel as u8,
        };
        *self.glyphs.entry(key).or_insert_with(|| {
            let raster = raster::rasterize(
                file,
                glyph.id,
                &glyph.style,
                pixels as f32,
                (subpixel / SUBPIXEL_STEPS) as f32,
            )?;
            let size = glam::UVec2::new(raster.pixmap.width(), raster.pixmap.height());
            let texels =
                Bounds::sized(self.atlas.add(size, raster.pixmap.data())?.as_dvec2(), size.as_dvec2());
            Some(AtlasGlyph {
                rect: Bounds::sized(raster.corner.as_dvec2(), size.as_dvec2()),
                texels,
                is_colored: raster.is_colored,
            })
        })
    }

    pub fn draw(
        &mut self,
        block: &TextBlock,
        placement: TextPlacement,
        transform: &Transform,
        batches: &mut Batches,
    ) {
        let TextPlacement { rect, align, follows_direction, color, visible_bytes, time } = placement;
        let Layout { rows, row_height, baseline } = &*block.layout;
        // Sizes are rounded, or a zooming camera would fill the atlas with new glyphs on every frame.
        let exact = block.size * transform.scale;
        let step = if exact.abs() < 24.0 { 0.5 } else { 1.0 };
        let pixels = ((exact.abs() / step).round() * step).clamp(4.0, MAX_GLYPH_SIZE);
        // Glyphs are sharp only when their texels lie on pixels, which is worth a slightly wrong size.
        let is_sharp = transform.angle == 0.0 && (exact / pixels - 1.0).abs() < 0.05;
        let top = rect.min.y + (rect.size().y - block.layout.size().y) * align.y;
        let mesh = batches.plain();
        for (index, row) in rows.iter().enumerate() {
            let along = if follows_direction && row.is_right_to_left { 1.0 - align.x } else { align.x };
            let start = DVec2::new(
                rect.min.x + (rect.size().x - row.width) * along,
                top + index as f64 * row_height + baseline,
            );
            let origin = transform.transform_point(start);
            let origin = if is_sharp { snapped(origin) } else { origin };
            for glyph in row.glyphs.iter().filter(|glyph| glyph.byte < visible_bytes) {
                let style = block.rich.style_at(glyph.byte);
                let moved =
                    movement(&style, f64::from(glyph.pos.x) / block.size, glyph.byte, time) * block.size;
                let at = origin + transform.transform_vector(glyph.pos.as_dvec2() + moved);
                let x = (at.x * SUBPIXEL_STEPS).round() / SUBPIXEL_STEPS;
                let (to_target, subpixel) = match is_sharp {
                    true => (
                        Transform { origin: DVec2::new(x.floor(), at.y.round()), ..Transform::IDENTITY },
                        (x - x.floor()) * SUBPIXEL_STEPS,
                    ),
                    false => (Transform { origin: at, angle: transform.angle, scale: exact / pixels }, 0.0),
                };
                let Some(found) = self.atlas_glyph(&block.fonts, glyph, pixels, subpixel) else { continue };
                let own = if found.is_colored { Some(Color::WHITE) } else { style.color };
                let color = premultiplied(own.map_or(color, |own| own.faded(color.0[3])));
                let (corners, texels) = (found.rect.corners(), found.texels.corners());
                let vertex = |corner: usize| Vertex {
                    pos: pos(to_target.transform_point(corners[corner])),
                    uv: pos(texels[corner]),
                    color,
                };
                add_quad(mesh, std::array::from_fn(vertex));
            }
        }
    }
}
