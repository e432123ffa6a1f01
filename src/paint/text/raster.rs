//! Turns a glyph into pixels: from its colour layers, its bitmap or its outline.

use glam::IVec2;
use skrifa::bitmap::{BitmapData, Origin};
use skrifa::instance::{LocationRef, NormalizedCoord, Size};
use skrifa::outline::{DrawSettings, OutlinePen};
use skrifa::{FontRef, GlyphId, MetadataProvider};
use tiny_skia::{
    FillRule, FilterQuality, IntRect, IntSize, LineJoin, Paint, Path, PathBuilder, Pixmap, PixmapPaint, Rect,
    Stroke, Transform,
};

use super::color_layers;
use crate::content::pixels;
use crate::content::text::GlyphStyle;

/// For a font that has no bold or italic of its own: the added thickness in ems, and the slope.
const EMBOLDENING: f32 = 0.05;
const SLANT: f32 = 0.22;
/// A glyph that is larger than this many pixels is not drawn.
const MAX_SIDE: f32 = 2000.0;

pub struct Raster {
    pub pixmap: Pixmap,
    /// The top left corner, from the glyph's origin on the baseline.
    pub corner: IVec2,
    /// Whether the glyph has its own colours. Any other glyph is white.
    pub is_colored: bool,
}

/// A glyph in a font, at one position on the font's axes.
pub struct FontGlyph<'a> {
    pub font: &'a FontRef<'a>,
    pub location: LocationRef<'a>,
    pub id: GlyphId,
}

struct Pen(PathBuilder);

impl OutlinePen for Pen {
    fn move_to(&mut self, x: f32, y: f32) {
        self.0.move_to(x, y);
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.0.line_to(x, y);
    }

    fn quad_to(&mut self, x1: f32, y1: f32, x: f32, y: f32) {
        self.0.quad_to(x1, y1, x, y);
    }

    fn curve_to(&mut self, x1: f32, y1: f32, x2: f32, y2: f32, x: f32, y: f32) {
        self.0.cubic_to(x1, y1, x2, y2, x, y);
    }

    fn close(&mut self) {
        self.0.close();
    }
}

impl Raster {
    /// Returns a clear raster that covers `bounds`, and the transform that moves those bounds into it.
    pub fn covering(bounds: Rect, is_colored: bool) -> Option<(Raster, Transform)> {
        // `Rect::round_out` rounds the size and not the far edges, and so may cut off a column.
        let [left, top] = [bounds.left(), bounds.top()].map(|it| it.floor() as i32);
        let [right, bottom] = [bounds.right(), bounds.bottom()].map(|it| it.ceil() as i32);
        let area = IntRect::from_ltrb(left, top, right, bottom)
            .filter(|_| bounds.width().max(bounds.height()) <= MAX_SIDE)?;
        let raster = Raster {
            pixmap: Pixmap::new(area.width(), area.height())?,
            corner: IVec2::new(area.x(), area.y()),
            is_colored,
        };
        Some((raster, Transform::from_translate(-area.x() as f32, -area.y() as f32)))
    }
}

impl FontGlyph<'_> {
    /// Returns a glyph's outline in font units, in which y points up.
    pub fn outline(&self, id: GlyphId) -> Option<Path> {
        let mut pen = Pen(PathBuilder::new());
        self.font
            .outline_glyphs()
            .get(id)?
            .draw(DrawSettings::unhinted(Size::unscaled(), self.location), &mut pen)
            .ok()?;
        pen.0.finish()
    }

    pub fn units_per_em(&self) -> f32 {
        self.font.metrics(Size::unscaled(), self.location).units_per_em.max(1).into()
    }

    fn bitmap(&self, size: f32) -> Option<Raster> {
        let bitmap = self.font.bitmap_strikes().glyph_for_size(Size::new(size), self.id)?;
        let BitmapData::Png(png) = bitmap.data else { return None };
        let mut image = pixels("glyph.png", png).ok()?;
        image.pixels_mut().for_each(|it| {
            it.0 = egui::Color32::from_rgba_unmultiplied(it[0], it[1], it[2], it[3]).to_array()
        });
        let scale = size / bitmap.ppem_y;
        let [width, height] =
            [image.width(), image.height()].map(|side| (side as f32 * scale).round().clamp(1.0, MAX_SIDE));
        // Drawing samples only the nearest pixels, so a large bitmap is averaged down first.
        let image =
            if scale < 1.0 { image::imageops::thumbnail(&image, width as u32, height as u32) } else { image };
        let source_size = IntSize::from_wh(image.width(), image.height())?;
        let source = Pixmap::from_vec(image.into_raw(), source_size)?;
        let rise = bitmap.inner_bearing_y * scale
            + if bitmap.placement_origin == Origin::BottomLeft { height } else { 0.0 };
        let bounds = Rect::from_xywh((bitmap.inner_bearing_x * scale).round(), -rise.round(), width, height)?;
        let (mut raster, _) = Raster::covering(bounds, true)?;
        let fit = Transform::from_scale(width / source.width() as f32, height / source.height() as f32);
        let paint = PixmapPaint { quality: FilterQuality::Bilinear, ..PixmapPaint::default() };
        raster.pixmap.draw_pixmap(0, 0, source.as_ref(), &paint, fit, None);
        Some(raster)
    }

    /// `thickening` is in pixels.
    fn filled_outline(&self, to_pixels: Transform, thickening: f32) -> Option<Raster> {
        let path = self.outline(self.id)?.transform(to_pixels)?;
        let (mut raster, to_raster) = Raster::covering(path.bounds().outset(thickening, thickening)?, false)?;
        let mut paint = Paint::default();
        paint.set_color(tiny_skia::Color::WHITE);
        raster.pixmap.fill_path(&path, &paint, FillRule::Winding, to_raster, None);
        let stroke = Stroke { width: thickening, line_join: LineJoin::Round, ..Stroke::default() };
        if let Some(edge) =
            Some(&path).filter(|_| thickening > 0.0).and_then(|path| path.stroke(&stroke, 1.0))
        {
            raster.pixmap.fill_path(&edge, &paint, FillRule::Winding, to_raster, None);
        }
        Some(raster)
    }
}

/// `size` is the em in pixels, and `shift` a fraction of a pixel to the right. Returns `None` for an empty glyph.
pub fn rasterize(font: &[u8], id: u32, style: &GlyphStyle, size: f32, shift: f32) -> Option<Raster> {
    let font = &FontRef::from_index(font, 0).ok()?;
    let coords: Vec<NormalizedCoord> =
        style.coords.iter().map(|bits| NormalizedCoord::from_bits(*bits)).collect();
    let glyph = FontGlyph { font, location: LocationRef::new(&coords), id: GlyphId::new(id) };
    let scale = size / glyph.units_per_em();
    let to_pixels = Transform::from_row(
        scale,
        0.0,
        if style.is_slanted { SLANT * scale } else { 0.0 },
        -scale,
        shift,
        0.0,
    );
    let has_own_bold = font.axes().get_by_tag(skrifa::Tag::new(b"wght")).is_some()
        || font.attributes().weight.value() >= 700.0;
    let thickening = if style.is_bold && !has_own_bold { EMBOLDENING * size } else { 0.0 };
    color_layers::rasterize(&glyph, to_pixels)
        .or_else(|| glyph.bitmap(size))
        .or_else(|| glyph.filled_outline(to_pixels, thickening))
}

#[test]
fn a_raster_covers_every_pixel_that_its_bounds_touch() {
    let (raster, _) = Raster::covering(Rect::from_ltrb(0.75, -2.25, 3.5, 0.5).unwrap(), false).unwrap();
    assert_eq!((raster.corner.to_array(), raster.pixmap.width(), raster.pixmap.height()), ([0, -3], 4, 4));
}
