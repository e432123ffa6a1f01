//! Setting text in a game's fonts, at the size that it has in the window.

use std::collections::BTreeMap;
use std::sync::Arc;

use egui::epaint::text::{FontData, FontDefinitions, Fonts, LayoutJob, TextOptions};
use egui::epaint::{ImageDelta, Vertex};
use egui::{Align, Color32, FontFamily, FontId, Galley, TextureId};
use glam::DVec2;

use super::batches::{Batches, pos, premultiplied};
use super::figures::snapped;
use crate::content::{Color, File, Folder};
use crate::motion::Frame;
use crate::space::Bounds;
use crate::world::picture::{Figure, Picture};

pub const ATLAS: TextureId = TextureId::User(0);

/// Pixels. Larger letters are stretched from this size.
const LARGEST_GLYPH: f64 = 256.0;
/// Characters of one text that are drawn.
const LONGEST_TEXT: usize = 20_000;

pub struct Lettering {
    fonts: Fonts,
    /// Every font file that was asked for. One that cannot be read is `None`, and the built-in font serves.
    files: BTreeMap<String, Option<Arc<FontData>>>,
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

fn read(file: &str, folder: &Folder) -> Option<Arc<FontData>> {
    let bytes = folder.bytes(file).ok()?;
    (File::of(file, bytes.clone()) == File::Font).then(|| Arc::new(FontData::from_owned(bytes)))
}

/// Manrope, and egui's own fonts for code and for the signs that it lacks.
pub fn built_in_fonts() -> FontDefinitions {
    let mut fonts = FontDefinitions::default();
    let manrope = FontData::from_static(include_bytes!("font/Manrope-SemiBold.ttf"));
    fonts.font_data.insert("Manrope".to_owned(), Arc::new(manrope));
    fonts.families.entry(FontFamily::Proportional).or_default().insert(0, "Manrope".to_owned());
    fonts
}

impl Default for Lettering {
    fn default() -> Lettering {
        Lettering {
            fonts: Fonts::new(options(), built_in_fonts()),
            files: BTreeMap::new(),
            files_changed: false,
        }
    }
}

impl Lettering {
    pub fn reload(&mut self, file: &str, folder: &Folder) {
        if let Some(known) = self.files.get_mut(file)
            && let Some(font) = read(file, folder)
        {
            (*known, self.files_changed) = (Some(font), true);
        }
    }

    /// Loads the fonts that a picture needs. That empties the atlas, so it cannot wait until they are met.
    pub fn begin(&mut self, picture: &Picture, folder: &Folder) {
        for item in &picture.items {
            if let Figure::Text { label, .. } = &item.figure
                && let Some((_, file)) = &label.font
                && !self.files.contains_key(&**file)
            {
                self.files.insert(file.to_string(), read(file, folder));
                self.files_changed = true;
            }
        }
        if std::mem::take(&mut self.files_changed) {
            let mut all = built_in_fonts();
            for (file, font) in &self.files {
                let mut family = all.families[&FontFamily::Proportional].clone();
                if let Some(font) = font {
                    all.font_data.insert(file.clone(), font.clone());
                    family.insert(0, file.clone());
                }
                all.families.insert(FontFamily::Name(file[..].into()), family);
            }
            self.fonts = Fonts::new(options(), all);
        }
        self.fonts.begin_pass(options());
    }

    /// `size` and `width` are in the text's own space, which the window shows `scale` times as large.
    pub fn set(
        &mut self,
        text: &str,
        font: Option<&str>,
        size: f64,
        width: Option<f64>,
        align: f64,
        scale: f64,
    ) -> Block {
        // Whole sizes only, or a zooming camera would fill the atlas with new letters on every frame.
        let pixels = (size * scale).abs().round().clamp(4.0, LARGEST_GLYPH);
        let unit = size.abs().max(f64::EPSILON) / pixels;
        let family = font.map_or(FontFamily::Proportional, |file| FontFamily::Name(file.into()));
        let text = text[..text.floor_char_boundary(LONGEST_TEXT)].to_owned();
        let width = width.map_or(f32::INFINITY, |width| (width / unit) as f32);
        let mut job = LayoutJob::simple(text, FontId::new(pixels as f32, family), Color32::WHITE, width);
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

    /// `align` is 0 at the left or top of `place`, and 1 at its right or bottom.
    pub fn draw(&self, batches: &mut Batches, frame: &Frame, place: Bounds, align: DVec2, color: Color) {
        let corner = place.min + (place.size() - self.size()) * align;
        let origin = corner - point(self.galley.rect.min) * self.unit;
        let mut frame = frame.nest(Frame { origin, angle: 0.0, scale: self.unit });
        // Letters are sharp only when their texels lie on pixels, which is worth being a little off in size.
        if frame.angle == 0.0 && (frame.scale - 1.0).abs() < 0.05 {
            let anchor = point(self.galley.rect.min) + point(self.galley.size().to_pos2()) * align;
            frame = Frame { origin: snapped(frame.point_out(anchor) - anchor), ..Frame::WORLD };
        }
        let (mesh, color) = (batches.plain(), premultiplied(color));
        for row in &self.galley.rows {
            let (letters, first) = (&row.visuals.mesh, mesh.vertices.len() as u32);
            mesh.indices.extend(letters.indices.iter().map(|index| first + index));
            mesh.vertices.extend(letters.vertices.iter().map(|vertex| Vertex {
                pos: pos(frame.point_out(point(row.pos).round() + point(vertex.pos))),
                uv: vertex.uv,
                color,
            }));
        }
    }
}
