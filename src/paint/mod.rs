//! Turns a picture into triangles and textures, for the window, `retake render` and embedders.

mod batches;
mod dialogue;
mod images;
mod interpolation;
mod particles;
mod shapes;
mod text;

use egui::epaint::{ImageDelta, TextureId};
use glam::{DVec2, FloatExt};

pub use batches::Batch;
pub use interpolation::{Interpolation, slide_bars};

use crate::content::{Color, Source};
use crate::game::Game;
use crate::motion::Transform;
use crate::space::Bounds;
use crate::world::Blend;
use crate::world::dialogue::frame::BAR_HEIGHT;
use crate::world::picture::{DrawItem, Drawable};
use batches::Batches;
use images::Images;
use text::{TextPainter, TextPlacement};

/// How often a frame is made again because the atlas of glyphs was full.
const MAX_ATLAS_RETRIES: usize = 3;

/// Fits a game's screen into a viewport: as large as possible, centred, and starting on a whole pixel.
pub fn letterbox(game: DVec2, viewport: Bounds) -> Transform {
    let scale = (viewport.size().max(DVec2::ONE) / game).min_element();
    Transform { origin: (viewport.centre() - game * scale / 2.0).round(), angle: 0.0, scale }
}

/// Converts pictures to triangles, and caches the images and fonts that they need.
#[derive(Default)]
pub struct Painter {
    images: Images,
    text: TextPainter,
}

impl Painter {
    /// Reloads a changed image or font. If the new file is damaged, the old version stays in use.
    pub(crate) fn reload(&mut self, file: &str, source: &dyn Source) {
        self.images.reload(file, source);
        self.text.reload(file, source);
    }

    /// Returns the textures that are new or have changed since the last call. Call this after `triangles`.
    pub(crate) fn uploads(&mut self) -> impl Iterator<Item = (TextureId, ImageDelta)> {
        self.images.uploads().chain(self.text.upload())
    }

    /// Returns the triangles that draw the picture in `viewport`, in the render target's pixels.
    pub(crate) fn triangles(
        &mut self,
        interpolation: &Interpolation,
        source: &dyn Source,
        viewport: Bounds,
    ) -> Vec<Batch> {
        let mut batches = self.tessellate(interpolation, source, viewport);
        for _ in 0..MAX_ATLAS_RETRIES {
            if self.text.make_room() {
                batches = self.tessellate(interpolation, source, viewport);
            }
        }
        batches
    }

    fn tessellate(
        &mut self,
        interpolation: &Interpolation,
        source: &dyn Source,
        viewport: Bounds,
    ) -> Vec<Batch> {
        let picture = interpolation.now;
        let screen = letterbox(picture.size, viewport);
        let full_screen = Bounds::sized(DVec2::ZERO, picture.size);
        let mut batches = Batches::default();

        batches.rectangle(&screen, full_screen, picture.background);
        let clip = Bounds::around(full_screen.corners().map(|corner| screen.transform_point(corner).round()));
        let mut items =
            interpolation.items().map(|(item, transform, before)| (item, screen.compose(transform), before));
        let mut add = |painter: &mut Painter, count: usize, batches: &mut Batches| {
            painter.add(items.by_ref().take(count), interpolation.fraction, clip, source, batches);
        };
        add(self, picture.beneath_hud, &mut batches);
        if picture.fade_is_behind_hud {
            batches.rectangle(&screen, full_screen, interpolation.fade_color());
        }
        add(self, picture.beneath_dialogue - picture.beneath_hud, &mut batches);
        let bar = picture.size.with_y(picture.size.y * BAR_HEIGHT * interpolation.bars);
        for corner in [DVec2::ZERO, picture.size - bar] {
            batches.rectangle(&screen, Bounds::sized(corner, bar), Color([0.0, 0.0, 0.0, 1.0]));
        }
        if !picture.fade_is_behind_hud {
            batches.rectangle(&screen, full_screen, interpolation.fade_color());
        }
        add(self, usize::MAX, &mut batches);
        dialogue::draw(interpolation, &screen, self, source, &mut batches);
        batches.finish(clip, self.text.atlas_size())
    }

    /// Makes a frame of a game, as the window does before it draws. Returns the number of triangles.
    pub fn count_triangles(&mut self, game: &Game) -> usize {
        let picture = game.picture();
        let viewport = Bounds::sized(DVec2::ZERO, picture.size);
        let batches = self.triangles(&Interpolation::of(&picture), game.source(), viewport);
        batches.iter().map(|batch| batch.mesh.indices.len() / 3).sum()
    }

    fn add<'a>(
        &mut self,
        items: impl Iterator<Item = (&'a DrawItem, Transform, Option<&'a DrawItem>)>,
        fraction: f64,
        clip: Bounds,
        source: &dyn Source,
        batches: &mut Batches,
    ) {
        for (item, transform, before) in items {
            if batches.is_full() {
                break;
            }
            batches.set_blend(item.blend);
            match &item.drawable {
                Drawable::Particles { particles, time } => {
                    let time = match before.map(|item| &item.drawable) {
                        Some(Drawable::Particles { time: earlier, .. }) => earlier.lerp(*time, fraction),
                        _ => *time,
                    };
                    batches.particles(&transform, (particles, time), clip, &mut self.images, source);
                }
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
                    let width = width.unwrap_or(f64::INFINITY);
                    let block =
                        self.text.lay_out(&(&**text).into(), label.fonts(), label.size, width, source);
                    self.text.draw(
                        &block,
                        TextPlacement::new(*rect, *align, item.color),
                        &transform,
                        batches,
                    );
                }
            }
        }
        batches.set_blend(Blend::Normal);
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
