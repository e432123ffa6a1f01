//! Draws the visible part of tile layers and parallax layers.

use std::rc::Rc;

use glam::{BVec2, DVec2};
use smallvec::{SmallVec, smallvec};

use super::{DrawItem, Drawable, Quad, drawables};
use crate::content::{Sheet, Tiles};
use crate::motion::Transform;
use crate::space::Bounds;
use crate::world::{Entity, EntityId, Parallax, ParallaxImage, Time, World};

/// The most copies of one layer along each side of the screen.
const MAX_COPIES: f64 = 256.0;

pub fn tiles_in(time: &Time, tiles: &Tiles, origin: DVec2, visible: &Bounds) -> Option<Drawable> {
    let visible = visible.shifted(-origin);
    let mut shown = Vec::new();
    tiles.for_each_near(&visible, |cell, tile| shown.push((tiles.grid.corner(cell), tile)));
    shown.retain(|(corner, tile)| tile.drawn_bounds().shifted(*corner).intersects(&visible));
    if !tiles.grid.is_square() || tiles.draws_reversed.any() {
        let order = DVec2::select(
            tiles.draws_reversed & BVec2::splat(tiles.grid.is_square()),
            DVec2::NEG_ONE,
            DVec2::ONE,
        );
        shown.sort_by_key(|(corner, _)| {
            (super::sortable_bits(corner.y * order.y), super::sortable_bits(corner.x * order.x))
        });
    }
    let quads = shown.into_iter().map(|(corner, tile)| {
        let rect = tile.rect.shifted(corner + origin);
        let quad = tile.sprite.as_ref().map_or(Quad::plain(rect), |sheet| {
            Quad::of(sheet, sheet.frame_at(0..sheet.frames.len(), time.now()), rect, tile.flip)
        });
        let pieces = (tile.sprite.is_none() && !tile.shapes.is_empty()).then(|| Rc::new(tile.shapes.clone()));
        Quad {
            pieces,
            transposed: quad.transposed || tile.transposed,
            sixths: tile.sixths,
            color: tile.color,
            ..quad
        }
    });
    Some(quads.collect::<SmallVec<_>>()).filter(|quads| !quads.is_empty()).map(Drawable::Quads)
}

/// Repeats a sprite across the screen. A sprite that is a whole image takes only one quad, however small it
/// is.
pub fn repeated_sprite(world: &World, sheet: &Sheet, transform: &Transform, repeats: BVec2) -> Drawable {
    let tile = Bounds::sized(DVec2::ZERO, sheet.size);
    let visible = drawables::visible_area(world, transform);
    let frame = sheet.frame_at(0..sheet.frames.len(), world.time.now());
    let image = &sheet.frames[frame].image;
    if sheet.frames[frame].source_rect == image.bounds()
        && tile == image.bounds()
        && !sheet.frames[frame].is_rotated
    {
        let (first, count) = copies(&tile, &visible, repeats);
        let source = Some((image.clone(), Bounds::sized(DVec2::ZERO, count * sheet.size)));
        return Drawable::Quads(smallvec![Quad {
            source,
            ..Quad::plain(Bounds::sized(first * sheet.size, count * sheet.size))
        }]);
    }
    let quad = |copy: DVec2| Quad::of(sheet, frame, tile.shifted(copy * sheet.size), BVec2::FALSE);
    Drawable::Quads(each_copy(&tile, &visible, repeats).map(quad).collect())
}

/// Returns the copies of `tile` that cover `visible`: the column and row of the first copy, and the counts.
fn copies(tile: &Bounds, visible: &Bounds, repeats: BVec2) -> (DVec2, DVec2) {
    let size = tile.size().max(DVec2::ONE);
    let first = ((visible.min - tile.min) / size).floor();
    let count = ((visible.max - tile.min) / size).ceil() - first;
    (DVec2::select(repeats, first, DVec2::ZERO), DVec2::select(repeats, count, DVec2::ONE))
}

fn each_copy(tile: &Bounds, visible: &Bounds, repeats: BVec2) -> impl Iterator<Item = DVec2> + use<> {
    let (first, count) = copies(tile, visible, repeats);
    let count = count.min(DVec2::splat(MAX_COPIES)).as_uvec2();
    (0..count.y)
        .flat_map(move |row| (0..count.x).map(move |column| first + DVec2::new(column.into(), row.into())))
}

pub fn draw_parallax(
    world: &World,
    entity: &Entity,
    parallax: &Parallax,
    view: &Transform,
    alpha: f64,
    items: &mut Vec<DrawItem>,
) {
    let own = world.entities.transform(entity.id);
    let panned = world.entities.world_pos(EntityId::CAMERA) - world.size / 2.0;
    for (index, layer) in parallax.layers.iter().enumerate().rev() {
        let origin = own.origin
            + layer.offset
            + DVec2::Y * layer.y.unwrap_or(0.0)
            + panned * (1.0 - layer.camera_factor);
        let transform = view.compose(Transform { origin, ..own });
        let repeats = |size: DVec2| layer.repeats(parallax.direction, size * own.scale, world.size);
        match layer.image {
            ParallaxImage::Sprite(ref sheet) => {
                let drawable = repeated_sprite(world, sheet, &transform, repeats(sheet.size));
                items.push(DrawItem {
                    is_silhouette: false,
                    blend: entity.art.blend,
                    key: (entity.id, index as u64),
                    transform,
                    color: entity.appearance.color.faded(alpha),
                    drawable,
                });
            }
            ParallaxImage::Entity(id) if world.entities.is_alive(id) && world.entities[id].visible => {
                let image = &world.entities[id];
                let transform = transform.compose(world.entities.transform(id));
                let area = image.local_bounds();
                for copy in
                    each_copy(&area, &drawables::visible_area(world, &transform), repeats(area.size()))
                {
                    let transform =
                        transform.compose(Transform { origin: copy * area.size(), ..Transform::IDENTITY });
                    let key = (copy.x as i64 as u64) << 32 ^ copy.y as i64 as u64;
                    drawables::draw_at(world, image, transform, alpha * image.appearance.alpha, key, items);
                }
            }
            ParallaxImage::Entity(_) => {}
        }
    }
}
