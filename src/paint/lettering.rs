//! Setting text in a game's fonts, at the size that it has in the window.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::sync::Arc;

use egui::epaint::text::{FontData, FontDefinitions, Fonts, LayoutJob, TextOptions};
use egui::epaint::{ImageDelta, Vertex};
use egui::{Align, Color32, FontFamily, FontId, Galley, TextureId};
use glam::DVec2;

use super::batches::{Batches, pos, premultiplied};
use super::figures::snapped;
use crate::content::{BUILT_IN_FONT, Color, File, Source, may_break_after};
use crate::motion::Transform;
use crate::space::Bounds;
use crate::world::picture::{Drawable, Picture};

pub const ATLAS: TextureId = TextureId::User(0);

/// Pixels. Larger letters are stretched from this size.
const LARGEST_GLYPH: f64 = 256.0;
/// Characters of one text that are drawn.
const LONGEST_TEXT: usize = 20_000;

pub struct Lettering {
    fonts: Fonts,
    /// Every font file that was asked for. One that cannot be read is `None`, and the built-in font serves.
    files: BTreeMap<String, Option<Arc<FontData>>>,
    /// Every list of them that was.
    lists: BTreeSet<Vec<Rc<str>>>,
    files_changed: bool,
}

/// Text that is ready to draw.
pub struct Block {
    galley: Arc<Galley>,
    /// The size of one of the galley's pixels, in the text's own space.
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

/// Manrope, and egui's own fonts for code and for the signs that it lacks.
pub fn built_in_fonts() -> FontDefinitions {
    let mut fonts = FontDefinitions::default();
    let manrope = FontData::from_static(BUILT_IN_FONT);
    fonts.font_data.insert("Manrope".to_owned(), Arc::new(manrope));
    fonts.families.entry(FontFamily::Proportional).or_default().insert(0, "Manrope".to_owned());
    fonts
}

impl Default for Lettering {
    fn default() -> Lettering {
        Lettering {
            fonts: Fonts::new(options(), built_in_fonts()),
            files: BTreeMap::new(),
            lists: BTreeSet::new(),
            files_changed: false,
        }
    }
}

impl Lettering {
    pub fn reload(&mut self, file: &str, source: &dyn Source) {
        if let Some(known) = self.files.get_mut(file)
            && let Some(font) = read(file, source)
        {
            (*known, self.files_changed) = (Some(font), true);
        }
    }

    /// Loads the fonts that a picture needs. That empties the atlas, so it cannot wait until they are met.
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

    /// `size` and `width` are in the text's own space, which the window shows `scale` times as large.
    pub fn set(
        &mut self,
        text: &str,
        fonts: &[Rc<str>],
        size: f64,
        width: Option<f64>,
        align: f64,
        scale: f64,
    ) -> Block {
        // Whole sizes only, or a zooming camera would fill the atlas with new letters on every frame.
        let pixels = (size * scale).abs().round().clamp(4.0, LARGEST_GLYPH);
        let unit = size.abs().max(f64::EPSILON) / pixels;
        let text = text[..text.floor_char_boundary(LONGEST_TEXT)].to_owned();
        let width = width.map_or(f32::INFINITY, |width| (width / unit) as f32);
        let mut job =
            LayoutJob::simple(text, FontId::new(pixels as f32, family(fonts)), Color32::WHITE, width);
        job.halign =
            [Align::LEFT, Align::Center, Align::RIGHT][(align * 2.0).round().clamp(0.0, 2.0) as usize];
        Block { galley: self.fonts.with_pixels_per_point(1.0).layout_job(job), unit }
    }

    pub fn atlas_size(&self) -> egui::Vec2 {
        self.fonts.font_image_size().map(|side| side as f32).into()
    }

    /// The letters that the graphics card has yet to get.
    pub fn upload(&mut self) -> Option<(TextureId, ImageDelta)> {
        self.fonts.font_image_delta().map(|pixels| (ATLAS, pixels))
    }
}

fn point(place: egui::Pos2) -> DVec2 {
    DVec2::new(place.x.into(), place.y.into())
}

impl Block {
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

    /// `align` is 0 at the left or top of `place`, and 1 at its right or bottom.
    pub fn draw(&self, batches: &mut Batches, frame: &Transform, place: Bounds, align: DVec2, color: Color) {
        self.draw_first(usize::MAX, batches, frame, (place, align), color);
    }

    /// Draws so many of its characters, each where it is in the whole.
    pub fn draw_first(
        &self,
        mut count: usize,
        batches: &mut Batches,
        frame: &Transform,
        (place, align): (Bounds, DVec2),
        color: Color,
    ) {
        let corner = place.min + (place.size() - self.size()) * align;
        let origin = corner - point(self.galley.rect.min) * self.unit;
        let mut frame = frame.compose(Transform { origin, angle: 0.0, scale: self.unit });
        // Letters are sharp only when their texels lie on pixels, which is worth being a little off in size.
        if frame.angle == 0.0 && (frame.scale - 1.0).abs() < 0.05 {
            let anchor = point(self.galley.rect.min) + point(self.galley.size().to_pos2()) * align;
            frame =
                Transform { origin: snapped(frame.transform_point(anchor) - anchor), ..Transform::IDENTITY };
        }
        let (mesh, color) = (batches.plain(), premultiplied(color));
        for row in &self.galley.rows {
            let (letters, first) = (&row.visuals.mesh, mesh.vertices.len() as u32);
            let end = row.glyphs.get(count).map_or(u32::MAX, |hidden| hidden.first_vertex);
            let shown = letters.indices.chunks(3).filter(|triangle| triangle[0] < end);
            mesh.indices.extend(shown.flatten().map(|index| first + index));
            count = count.saturating_sub(row.glyphs.len() + usize::from(row.ends_with_newline));
            mesh.vertices.extend(letters.vertices.iter().map(|vertex| Vertex {
                pos: pos(frame.transform_point(point(row.pos).round() + point(vertex.pos))),
                uv: vertex.uv,
                color,
            }));
        }
    }
}
