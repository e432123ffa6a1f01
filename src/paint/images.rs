//! The textures of a game's images, which are loaded when they are first drawn.

use std::rc::Rc;

use egui::epaint::ImageDelta;
use egui::{Color32, ColorImage, TextureId, TextureOptions};
use rustc_hash::FxHashMap;

use crate::content::{Image, Source, pixels};

#[derive(Default)]
pub struct Images {
    /// An image can have two textures: the image itself, and with `true` its white silhouette.
    textures: FxHashMap<(Image, bool), TextureId>,
    /// The last lookup is cached, because most quads show the same image as the quad before.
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

/// A placeholder for an image that a take refers to, but that the game's folder lacks.
fn checkerboard() -> ColorImage {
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
            self.uploads.push((next, read(key, source).unwrap_or_else(checkerboard)));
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

    /// Returns the pixels that have not been uploaded to the graphics card yet.
    pub fn uploads(&mut self) -> impl Iterator<Item = (TextureId, ImageDelta)> {
        self.uploads
            .drain(..)
            .map(|(id, pixels)| (id, ImageDelta::full(pixels, TextureOptions::NEAREST_REPEAT)))
    }
}
