//! Lays out text in a game's fonts, at the size that the text has in the window.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::sync::Arc;

use egui::epaint::text::{FontData, FontDefinitions, Fonts, LayoutJob, TextOptions};
use egui::epaint::{ImageDelta, Vertex};
use egui::{Align, Color32, FontFamily, FontId, Galley, TextureId};
use glam::DVec2;

use super::batches::{Batches, pos, premultiplied};
use super::shapes::snapped;
use crate::content::{BUILT_IN_FONT, Color, File, Source, may_break_after};
use crate::motion::Transform;
use crate::space::Bounds;
use crate::world::picture::{Drawable, Picture};

pub const ATLAS: TextureId = TextureId::User(0);

/// In pixels. Larger glyphs are stretched from this size.
const MAX_GLYPH_SIZE: f64 = 256.0;
/// At most this many bytes of one text are drawn.
const MAX_TEXT_LENGTH: usize = 20_000;

pub struct TextLayout {
    fonts: Fonts,
    /// Every font file that was requested. A file that cannot be read is `None`, and the built-in font
    /// replaces it.
    files: BTreeMap<String, Option<Arc<FontData>>>,
    /// Every list of font files that was requested.
    lists: BTreeSet<Vec<Rc<str>>>,
    files_changed: bool,
}

/// Text that is ready to draw.
pub struct TextBlock {
    galley: Arc<Galley>,
    /// The size of one of the galley's pixels, in the text's local space.
    unit: f64,
}

fn options() -> TextOptions {
    TextOptions { max_texture_side: 4096, ..TextOptions::default() }
}

fn family(fonts: &[Rc<str>]) -> FontFamily {
    if fonts.is_empty() { FontFamily::Proportional } else { FontFamily::Name(fonts.join("\n").into()) }
}

fn read(file: &str, source: &dyn Source) -> Option<Arc<FontData>> {
    let bytes = source.bytes(file).ok()?;
    matches!(File::of(file, bytes.clone()), File::Font(_)).then(|| Arc::new(FontData::from_owned(bytes)))
}

/// Returns Manrope, and egui's own fonts for code and for the characters that Manrope lacks.
pub fn built_in_fonts() -> FontDefinitions {
    let mut fonts = FontDefinitions::default();
    let manrope = FontData::from_static(BUILT_IN_FONT);
    fonts.font_data.insert("Manrope".to_owned(), Arc::new(manrope));
    fonts.families.entry(FontFamily::Proportional).or_default().insert(0, "Manrope".to_owned());
    fonts
}

impl Default for TextLayout {
    fn default() -> TextLayout {
        TextLayout {
            fonts: Fonts::new(options(), built_in_fonts()),
            files: BTreeMap::new(),
            lists: BTreeSet::new(),
            files_changed: false,
        }
    }
}

impl TextLayout {
    pub fn reload(&mut self, file: &str, source: &dyn Source) {
        if let Some(known) = self.files.get_mut(file)
            && let Some(font) = read(file, source)
        {
            *known = Some(font);
            self.files_changed = true;
        }
    }

    /// Loads the fonts that a picture needs. Loading a font clears the atlas, so this must happen before any
    /// text is laid out.
    pub fn begin(&mut self, picture: &Picture, source: &dyn Source) {
        let labels = picture.items.iter().filter_map(|item| match &item.drawable {
            Drawable::Text { label, .. } => Some(label.fonts()),
            _ => None,
        });
        let styles =
            picture.speeches.iter().map(|it| &it.style).chain(picture.menu.iter().map(|it| &it.choice.style));
        for list in labels.chain(styles.map(|style| &style.fonts[..])).filter(|list| !list.is_empty()) {
            if !self.lists.contains(list) {
                self.files_changed = self.lists.insert(list.to_vec());
                for file in list {
                    self.files.entry(file.to_string()).or_insert_with(|| read(file, source));
                }
            }
        }
        if std::mem::take(&mut self.files_changed) {
            let mut all = built_in_fonts();
            all.font_data
                .extend(self.files.iter().filter_map(|(file, font)| Some((file.clone(), font.clone()?))));
            for list in &self.lists {
                let own =
                    list.iter().map(|file| file.to_string()).filter(|file| all.font_data.contains_key(file));
                let fonts = own.chain(all.families[&FontFamily::Proportional].clone()).collect();
                all.families.insert(family(list), fonts);
            }
            self.fonts = Fonts::new(options(), all);
        }
        self.fonts.begin_pass(options());
    }

    /// `size` and `width` are in the text's local space, which the window magnifies by `scale`.
    pub fn layout(
        &mut self,
        text: &str,
        fonts: &[Rc<str>],
        size: f64,
        width: Option<f64>,
        align: f64,
        scale: f64,
    ) -> TextBlock {
        // Sizes are rounded, or a zooming camera would fill the atlas with new glyphs on every frame.
        let pixels = (size * scale).abs().round().clamp(4.0, MAX_GLYPH_SIZE);
        let unit = size.abs().max(f64::EPSILON) / pixels;
        let text = text[..text.floor_char_boundary(MAX_TEXT_LENGTH)].to_owned();
        let width = width.map_or(f32::INFINITY, |width| (width / unit) as f32);
        let mut job =
            LayoutJob::simple(text, FontId::new(pixels as f32, family(fonts)), Color32::WHITE, width);
        job.halign =
            [Align::LEFT, Align::Center, Align::RIGHT][(align * 2.0).round().clamp(0.0, 2.0) as usize];
        TextBlock { galley: self.fonts.with_pixels_per_point(1.0).layout_job(job), unit }
    }

    pub fn atlas_size(&self) -> egui::Vec2 {
        self.fonts.font_image_size().map(|side| side as f32).into()
    }

    /// Returns the glyphs that have not been uploaded to the graphics card yet.
    pub fn upload(&mut self) -> Option<(TextureId, ImageDelta)> {
        self.fonts.font_image_delta().map(|pixels| (ATLAS, pixels))
    }
}

fn point(pos: egui::Pos2) -> DVec2 {
    DVec2::new(pos.x.into(), pos.y.into())
}

impl TextBlock {
    pub fn size(&self) -> DVec2 {
        point(self.galley.size().to_pos2()) * self.unit
    }

    pub fn lines(&self) -> usize {
        self.galley.rows.len()
    }

    pub fn splits_a_word(&self) -> bool {
        let wrapped = self.galley.rows.iter().rev().skip(1).filter(|row| !row.ends_with_newline);
        wrapped.filter_map(|row| row.glyphs.last()).any(|last| !may_break_after(last.chr))
    }

    /// `align` is 0 at the left or top of `rect`, and 1 at its right or bottom.
    pub fn draw(
        &self,
        batches: &mut Batches,
        transform: &Transform,
        rect: Bounds,
        align: DVec2,
        color: Color,
    ) {
        self.draw_first(usize::MAX, batches, transform, (rect, align), color);
    }

    /// Draws the first `count` characters, each at the position that it has in the whole text.
    pub fn draw_first(
        &self,
        mut count: usize,
        batches: &mut Batches,
        transform: &Transform,
        (rect, align): (Bounds, DVec2),
        color: Color,
    ) {
        let corner = rect.min + (rect.size() - self.size()) * align;
        let origin = corner - point(self.galley.rect.min) * self.unit;
        let mut transform = transform.compose(Transform { origin, angle: 0.0, scale: self.unit });
        // Glyphs are sharp only when their texels lie on pixels, which is worth a slightly wrong size.
        if transform.angle == 0.0 && (transform.scale - 1.0).abs() < 0.05 {
            let anchor = point(self.galley.rect.min) + point(self.galley.size().to_pos2()) * align;
            transform = Transform {
                origin: snapped(transform.transform_point(anchor) - anchor),
                ..Transform::IDENTITY
            };
        }
        let mesh = batches.plain();
        let color = premultiplied(color);
        for row in &self.galley.rows {
            let row_mesh = &row.visuals.mesh;
            let first = mesh.vertices.len() as u32;
            let end = row.glyphs.get(count).map_or(u32::MAX, |hidden| hidden.first_vertex);
            let shown = row_mesh.indices.chunks(3).filter(|triangle| triangle[0] < end);
            mesh.indices.extend(shown.flatten().map(|index| first + index));
            count = count.saturating_sub(row.glyphs.len() + usize::from(row.ends_with_newline));
            mesh.vertices.extend(row_mesh.vertices.iter().map(|vertex| Vertex {
                pos: pos(transform.transform_point(point(row.pos).round() + point(vertex.pos))),
                uv: vertex.uv,
                color,
            }));
        }
    }
}
