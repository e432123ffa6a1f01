//! Turning a picture into triangles and textures. The window, `retake render` and embedders all draw through here.

mod batches;
mod blend;
mod dialogue;
mod figures;
mod images;
mod lettering;

use egui::epaint::{ClippedPrimitive, ImageDelta, TextureId};
use glam::DVec2;

pub use blend::Blend;
pub use lettering::built_in_fonts;

use crate::content::{Color, Source};
use crate::motion::Transform;
use crate::space::Bounds;
use crate::world::picture::{DrawItem, Drawable};
use batches::Batches;
use images::Images;
use lettering::Lettering;

/// The share of the screen's height that each bar covers during a cutscene.
const BAR: f64 = 0.07;

/// Where a game's screen lies in a part of a window: as large as fits, in the middle, starting on a whole pixel.
pub fn letterbox(game: DVec2, room: Bounds) -> Transform {
    let scale = (room.size().max(DVec2::ONE) / game).min_element();
    Transform { origin: (room.centre() - game * scale / 2.0).round(), angle: 0.0, scale }
}

/// Makes triangles of pictures, and keeps the images and fonts that they need.
#[derive(Default)]
pub struct Painter {
    images: Images,
    lettering: Lettering,
}

impl Painter {
    /// Reads a changed image or font again. One that is not whole leaves the old one in use.
    pub fn reload(&mut self, file: &str, source: &dyn Source) {
        self.images.reload(file, source);
        self.lettering.reload(file, source);
    }

    /// The textures that are new or have changed since the last call. Ask after `triangles`.
    pub fn uploads(&mut self) -> impl Iterator<Item = (TextureId, ImageDelta)> {
        self.images.uploads().chain(self.lettering.upload())
    }

    /// The picture as it lies in this part of the target, in the target's pixels.
    pub fn triangles(&mut self, blend: &Blend, source: &dyn Source, room: Bounds) -> Vec<ClippedPrimitive> {
        let picture = blend.now;
        let (screen, whole) = (letterbox(picture.size, room), Bounds::sized(DVec2::ZERO, picture.size));
        let mut batches = Batches::default();
        self.lettering.begin(picture, source);

        batches.rectangle(&screen, whole, picture.background);
        let mut items = blend.items().map(|(item, frame)| (item, screen.compose(frame)));
        self.add(items.by_ref().take(picture.beneath_hud), source, &mut batches);
        if picture.fade_is_behind_hud {
            batches.rectangle(&screen, whole, blend.fade_color());
        }
        self.add(items.by_ref().take(picture.beneath_dialogue - picture.beneath_hud), source, &mut batches);
        let bar = picture.size.with_y(picture.size.y * BAR * blend.bars);
        for corner in [DVec2::ZERO, picture.size - bar] {
            batches.rectangle(&screen, Bounds::sized(corner, bar), Color([0.0, 0.0, 0.0, 1.0]));
        }
        if !picture.fade_is_behind_hud {
            batches.rectangle(&screen, whole, blend.fade_color());
        }
        self.add(items, source, &mut batches);
        dialogue::draw(blend, &screen, self, source, &mut batches);

        let clip = Bounds::around(whole.corners().map(|corner| screen.transform_point(corner).round()));
        batches.finish(clip, self.lettering.atlas_size())
    }

    fn add<'a>(
        &mut self,
        items: impl Iterator<Item = (&'a DrawItem, Transform)>,
        source: &dyn Source,
        batches: &mut Batches,
    ) {
        for (item, frame) in items {
            if batches.is_full() {
                break;
            }
            match &item.drawable {
                Drawable::Quads(quads) => {
                    batches.quads(&frame, quads, (item.color, item.is_silhouette), &mut self.images, source)
                }
                Drawable::Ellipse(place) => batches.ellipse(&frame, *place, item.color),
                Drawable::Polygon(outline) => batches.polygon(&frame, outline, item.color),
                Drawable::Text { text, label, rect: place, align } => {
                    let width = Some(place.size().x).filter(|width| label.wraps && *width > 0.0);
                    let block =
                        self.lettering.set(text, label.fonts(), label.size, width, align.x, frame.scale);
                    block.draw(batches, &frame, *place, *align, item.color);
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
        let (picture, source) = (world.picture(), crate::system::Folder::open(".".as_ref()).unwrap());
        let batches = Painter::default().triangles(
            &Blend::of(&picture),
            &source,
            Bounds::sized(DVec2::ZERO, picture.size),
        );
        assert_eq!((picture.items.len(), batches.len()), (10_000, 2));
    }
}
