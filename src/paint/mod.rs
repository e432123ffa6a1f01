//! Turns a picture into triangles and textures, for the window, `retake render` and embedders.

mod batches;
mod dialogue;
mod images;
mod interpolation;
mod shapes;
mod text;

use egui::epaint::{ClippedPrimitive, ImageDelta, TextureId};
use glam::DVec2;

pub use interpolation::Interpolation;
pub use text::built_in_fonts;

use crate::content::{Color, Source};
use crate::motion::Transform;
use crate::space::Bounds;
use crate::world::picture::{DrawItem, Drawable};
use batches::Batches;
use images::Images;
use text::TextLayout;

/// The fraction of the screen's height that each bar covers during a cutscene.
const BAR_HEIGHT: f64 = 0.07;

/// Fits a game's screen into a viewport: as large as possible, centred, and starting on a whole pixel.
pub fn letterbox(game: DVec2, viewport: Bounds) -> Transform {
    let scale = (viewport.size().max(DVec2::ONE) / game).min_element();
    Transform { origin: (viewport.centre() - game * scale / 2.0).round(), angle: 0.0, scale }
}

/// Converts pictures to triangles, and caches the images and fonts that they need.
#[derive(Default)]
pub struct Painter {
    images: Images,
    text_layout: TextLayout,
}

impl Painter {
    /// Reloads a changed image or font. If the new file is damaged, the old version stays in use.
    pub fn reload(&mut self, file: &str, source: &dyn Source) {
        self.images.reload(file, source);
        self.text_layout.reload(file, source);
    }

    /// Returns the textures that are new or have changed since the last call. Call this after `triangles`.
    pub fn uploads(&mut self) -> impl Iterator<Item = (TextureId, ImageDelta)> {
        self.images.uploads().chain(self.text_layout.upload())
    }

    /// Returns the triangles that draw the picture in `viewport`, in the render target's pixels.
    pub fn triangles(
        &mut self,
        interpolation: &Interpolation,
        source: &dyn Source,
        viewport: Bounds,
    ) -> Vec<ClippedPrimitive> {
        let picture = interpolation.now;
        let screen = letterbox(picture.size, viewport);
        let full_screen = Bounds::sized(DVec2::ZERO, picture.size);
        let mut batches = Batches::default();
        self.text_layout.begin(picture, source);

        batches.rectangle(&screen, full_screen, picture.background);
        let mut items = interpolation.items().map(|(item, transform)| (item, screen.compose(transform)));
        self.add(items.by_ref().take(picture.beneath_hud), source, &mut batches);
        if picture.fade_is_behind_hud {
            batches.rectangle(&screen, full_screen, interpolation.fade_color());
        }
        self.add(items.by_ref().take(picture.beneath_dialogue - picture.beneath_hud), source, &mut batches);
        let bar = picture.size.with_y(picture.size.y * BAR_HEIGHT * interpolation.bars);
        for corner in [DVec2::ZERO, picture.size - bar] {
            batches.rectangle(&screen, Bounds::sized(corner, bar), Color([0.0, 0.0, 0.0, 1.0]));
        }
        if !picture.fade_is_behind_hud {
            batches.rectangle(&screen, full_screen, interpolation.fade_color());
        }
        self.add(items, source, &mut batches);
        dialogue::draw(interpolation, &screen, self, source, &mut batches);

        let clip = Bounds::around(full_screen.corners().map(|corner| screen.transform_point(corner).round()));
        batches.finish(clip, self.text_layout.atlas_size())
    }

    fn add<'a>(
        &mut self,
        items: impl Iterator<Item = (&'a DrawItem, Transform)>,
        source: &dyn Source,
        batches: &mut Batches,
    ) {
        for (item, transform) in items {
            if batches.is_full() {
                break;
            }
            match &item.drawable {
                Drawable::Quads(quads) => batches.quads(
                    &transform,
                    quads,
                    (item.color, item.is_silhouette),
                    &mut self.images,
                    source,
                ),
                Drawable::Ellipse(rect) => batches.ellipse(&transform, *rect, item.color),
                Drawable::Polygon(outline) => batches.polygon(&transform, outline, item.color),
                Drawable::Text { text, label, rect, align } => {
                    let width = Some(rect.size().x).filter(|width| label.wraps && *width > 0.0);
                    let block = self.text_layout.layout(
                        text,
                        label.fonts(),
                        label.size,
                        width,
                        align.x,
                        transform.scale,
                    );
                    block.draw(batches, &transform, *rect, *align, item.color);
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::rc::Rc;

    use super::*;
    use crate::content::{Image, Sheet};
    use crate::world::{Held, World, animation};

    #[test]
    fn a_wide_window_gets_bars_at_its_sides() {
        let screen =
            letterbox(DVec2::new(400.0, 300.0), Bounds::sized(DVec2::ZERO, DVec2::new(1000.0, 600.0)));
        assert_eq!((screen.origin, screen.scale), (DVec2::new(100.0, 0.0), 2.0));
    }

    #[test]
    fn ten_thousand_sprites_of_one_sheet_take_one_batch_above_the_background() {
        let mut world = World::new(DVec2::new(960.0, 540.0), 60.0, 0, Held::default());
        let image = Rc::new(Image { file: "spark.png".to_owned(), size: [8, 8], key: None });
        let sheet = Rc::new(Sheet::still(image.clone(), image.bounds()));
        for index in 0..10_000 {
            let id = world.spawn().unwrap();
            world.entities.set_pos(id, DVec2::new(f64::from(index % 900), f64::from(index % 500)));
            animation::set_sprite(
                &mut world.entities,
                &world.time,
                &world.crowd,
                id,
                Some((None, sheet.clone())),
            );
        }
        let picture = world.picture();
        let source = crate::system::Folder::open(".".as_ref()).unwrap();
        let batches = Painter::default().triangles(
            &Interpolation::of(&picture),
            &source,
            Bounds::sized(DVec2::ZERO, picture.size),
        );
        assert_eq!((picture.items.len(), batches.len()), (10_000, 2));
    }
}
