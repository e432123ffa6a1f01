//! Drawing tile layers and parallax layers: only what is in view.

use std::rc::Rc;

use glam::{BVec2, DVec2};
use smallvec::{SmallVec, smallvec};

use super::{Figure, Item, Quad, figures};
use crate::content::{Sheet, Tiles};
use crate::motion::Transform;
use crate::space::Bounds;
use crate::world::{Entity, EntityId, Parallax, Strip, Time, World};

/// Copies of one layer along each side of the screen.
const MOST_COPIES: f64 = 256.0;

/// The whole copies of `tile` that cover `seen`: the first one's column and row, and how many.
fn copies(tile: &Bounds, seen: &Bounds, repeats: BVec2) -> (DVec2, DVec2) {
    let size = tile.size().max(DVec2::ONE);
    let first = ((seen.min - tile.min) / size).floor();
    let count = ((seen.max - tile.min) / size).ceil() - first;
    (DVec2::select(repeats, first, DVec2::ZERO), DVec2::select(repeats, count, DVec2::ONE))
}

fn each_copy(tile: &Bounds, seen: &Bounds, repeats: BVec2) -> impl Iterator<Item = DVec2> + use<> {
    let (first, count) = copies(tile, seen, repeats);
    let count = count.min(DVec2::splat(MOST_COPIES)).as_uvec2();
    (0..count.y)
        .flat_map(move |row| (0..count.x).map(move |column| first + DVec2::new(column.into(), row.into())))
}

pub fn tiles_in(time: &Time, tiles: &Tiles, origin: DVec2, seen: &Bounds) -> Option<Figure> {
    let seen = seen.shifted(-origin);
    let mut shown = Vec::new();
    tiles.for_each_near(&seen, |cell, tile| shown.push((tiles.grid.corner(cell), tile)));
    shown.retain(|(corner, tile)| tile.drawn_bounds().shifted(*corner).intersects(&seen));
    if !tiles.grid.is_square() || tiles.draws_reversed.any() {
        let way = DVec2::select(
            tiles.draws_reversed & BVec2::splat(tiles.grid.is_square()),
            DVec2::NEG_ONE,
            DVec2::ONE,
        );
        shown.sort_by_key(|(corner, _)| (super::ordered(corner.y * way.y), super::ordered(corner.x * way.x)));
    }
    let quads = shown.into_iter().map(|(corner, tile)| {
        let place = tile.rect.shifted(corner + origin);
        let quad = tile.sprite.as_ref().map_or(Quad::plain(place), |sheet| {
            Quad::of(sheet, sheet.frame_at(0..sheet.frames.len(), time.now()), place, tile.flip)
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
    Some(quads.collect::<SmallVec<_>>()).filter(|quads| !quads.is_empty()).map(Figure::Quads)
}

/// A sprite again and again across the screen. A whole image takes one quad, however small it is.
pub fn repeated_sprite(world: &World, sheet: &Sheet, frame: &Transform, repeats: BVec2) -> Figure {
    let (tile, seen) = (Bounds::sized(DVec2::ZERO, sheet.size), figures::seen_in(world, frame));
    let shown = sheet.frame_at(0..sheet.frames.len(), world.time.now());
    let image = &sheet.frames[shown].image;
    if sheet.frames[shown].source_rect == image.bounds()
        && tile == image.bounds()
        && !sheet.frames[shown].is_rotated
    {
        let (first, count) = copies(&tile, &seen, repeats);
        let cut = Some((image.clone(), Bounds::sized(DVec2::ZERO, count * sheet.size)));
        return Figure::Quads(smallvec![Quad {
            cut,
            ..Quad::plain(Bounds::sized(first * sheet.size, count * sheet.size))
        }]);
    }
    let quad = |copy: DVec2| Quad::of(sheet, shown, tile.shifted(copy * sheet.size), BVec2::FALSE);
    Figure::Quads(each_copy(&tile, &seen, repeats).map(quad).collect())
}

pub fn draw_parallax(
    world: &World,
    whole: &Entity,
    parallax: &Parallax,
    view: &Transform,
    alpha: f64,
    items: &mut Vec<Item>,
) {
    let (own, panned) =
        (world.entities.frame(whole.id), world.entities.world_pos(EntityId::CAMERA) - world.size / 2.0);
    for (index, layer) in parallax.layers.iter().enumerate().rev() {
        let origin =
            own.origin + layer.offset + DVec2::Y * layer.y.unwrap_or(0.0) + panned * (1.0 - layer.camera);
        let frame = view.compose(Transform { origin, ..own });
        let repeats = |size: DVec2| layer.repeats(parallax.direction, size * own.scale, world.size);
        match layer.strip {
            Strip::Sprite(ref sheet) => {
                let figure = repeated_sprite(world, sheet, &frame, repeats(sheet.size));
                items.push(Item {
                    is_silhouette: false,
                    key: (whole.id, index as u64),
                    frame,
                    color: whole.looks.color.faded(alpha),
                    figure,
                });
            }
            Strip::Entity(id) if world.entities.is_alive(id) && world.entities[id].visible => {
                let (strip, frame) = (&world.entities[id], frame.compose(world.entities.frame(id)));
                let area = strip.area();
                for copy in each_copy(&area, &figures::seen_in(world, &frame), repeats(area.size())) {
                    let frame =
                        frame.compose(Transform { origin: copy * area.size(), ..Transform::IDENTITY });
                    let key = (copy.x as i64 as u64) << 32 ^ copy.y as i64 as u64;
                    figures::draw_at(world, strip, frame, alpha * strip.looks.alpha, key, items);
                }
            }
            Strip::Entity(_) => {}
        }
    }
}
