//! The textures of a game's images, read when first drawn.

use std::rc::Rc;

use egui::epaint::ImageDelta;
use egui::{Color32, ColorImage, TextureId, TextureOptions};
use rustc_hash::FxHashMap;

use crate::content::{Image, Source, pixels};

#[derive(Default)]
pub struct Images {
    /// Each image as it is, and as a white silhouette.
    textures: FxHashMap<(Image, bool), TextureId>,
    /// Most quads show the same image as the one before.
    latest: Option<(Rc<Image>, bool, TextureId)>,
    uploads: Vec<(TextureId, ColorImage)>,
}

fn read((image, is_silhouette): &(Image, bool), source: &dyn Source) -> Option<ColorImage> {
    let decoded = pixels(&image.file, &source.bytes(&image.file).ok()?).ok()?;
    let colors = decoded.pixels().map(|&image::Rgba([red, green, blue, alpha])| match image.key {
        Some(key) if key == [red, green, blue] => Color32::TRANSPARENT,
        _ if *is_silhouette => Color32::from_white_alpha(alpha),
        _ => Color32::from_rgba_unmultiplied(red, green, blue, alpha),
    });
    let size = [decoded.width() as usize, decoded.height() as usize];
    (!decoded.is_empty()).then(|| ColorImage::new(size, colors.collect()))
}

/// Stands in for an image that a take names and this folder lacks.
fn chequers() -> ColorImage {
    ColorImage::new([2, 2], vec![Color32::MAGENTA, Color32::BLACK, Color32::BLACK, Color32::MAGENTA])
}

impl Images {
    pub fn texture(&mut self, image: &Rc<Image>, is_silhouette: bool, source: &dyn Source) -> TextureId {
        if let Some((latest, was_silhouette, id)) = &self.latest
            && Rc::ptr_eq(latest, image)
            && *was_silhouette == is_silhouette
        {
            return *id;
        }
        // The font atlas is number 0.
        let next = TextureId::User(self.textures.len() as u64 + 1);
        let id = *self.textures.entry((Image::clone(image), is_silhouette)).or_insert_with_key(|key| {
            self.uploads.push((next, read(key, source).unwrap_or_else(chequers)));
            next
        });
        self.latest = Some((image.clone(), is_silhouette, id));
        id
    }

    pub fn reload(&mut self, file: &str, source: &dyn Source) {
        for (key, id) in self.textures.iter().filter(|((image, _), _)| image.file == file) {
            self.uploads.extend(read(key, source).map(|pixels| (*id, pixels)));
        }
    }

    /// The pixels that the graphics card has yet to get.
    pub fn uploads(&mut self) -> impl Iterator<Item = (TextureId, ImageDelta)> {
        self.uploads
            .drain(..)
            .map(|(id, pixels)| (id, ImageDelta::full(pixels, TextureOptions::NEAREST_REPEAT)))
    }
}
