//! Converts one entity to the things to draw.

use std::rc::Rc;

use glam::{BVec2, DVec2, Vec2Swizzles};
use smallvec::{SmallVec, smallvec};

use super::{DrawItem, Drawable, Quad, scenery};
use crate::content::{Color, Sheet, SpriteFrame};
use crate::motion::Transform;
use crate::space::Bounds;
use crate::world::{CueKind, Entity, EntityId, Shape, World, animation, picture};

/// The pixels beyond the screen's edge that are still drawn, because the window interpolates between two
/// ticks.
const MARGIN: f64 = 48.0;

impl Quad {
    pub(super) fn plain(rect: Bounds) -> Quad {
        Quad {
            rect,
            source: None,
            flip: BVec2::FALSE,
            transposed: false,
            sixths: 0,
            pieces: None,
            color: Color::WHITE,
        }
    }

    /// Returns a quad that shows a part of a frame. `part` is relative to the frame's `source_rect`.
    fn from_frame_part(frame: &SpriteFrame, part: Bounds, rect: Bounds, flip: BVec2) -> Quad {
        let rotated = || {
            Bounds::sized(DVec2::new(frame.source_rect.size().y - part.max.y, part.min.x), part.size().yx())
        };
        let source = if frame.is_rotated { rotated() } else { part }.shifted(frame.source_rect.min);
        let flip = BVec2::new(flip.x, flip.y != frame.is_rotated);
        Quad {
            source: Some((frame.image.clone(), source)),
            flip,
            transposed: frame.is_rotated,
            ..Quad::plain(rect)
        }
    }

    /// Returns a quad that shows a frame of a sheet. The untrimmed frame fills `rect`.
    pub(super) fn of(sheet: &Sheet, frame: usize, rect: Bounds, flip: BVec2) -> Quad {
        let frame = &sheet.frames[frame];
        let corner = |at: DVec2| {
            let fraction = at / sheet.size.max(DVec2::ONE);
            rect.min + DVec2::select(flip, 1.0 - fraction, fraction) * rect.size()
        };
        let rect = Bounds::around([frame.offset, frame.offset + frame.source_rect.size()].map(corner));
        Quad::from_frame_part(frame, Bounds::sized(DVec2::ZERO, frame.source_rect.size()), rect, flip)
    }

    /// Like `of`, but in nine slices, so that `border` pixels at each edge do not stretch.
    pub fn nine_slice(
        sheet: &Sheet,
        frame: usize,
        rect: Bounds,
        flip: BVec2,
        border: f64,
    ) -> SmallVec<[Quad; 1]> {
        if border == 0.0 {
            return smallvec![Quad::of(sheet, frame, rect, flip)];
        }
        // A middle of at least one pixel is left to stretch.
        let border = ((sheet.size - 1.0) / 2.0).floor().clamp(DVec2::ZERO, DVec2::splat(border));
        let stops = |size: DVec2, border: DVec2| [DVec2::ZERO, border, size - border, size];
        let from = stops(sheet.size, border);
        let to = stops(rect.size(), border.min(rect.size() / 2.0));
        let frame = &sheet.frames[frame];
        let parts = (0..9).filter_map(|part| {
            let column = part % 3;
            let row = part / 3;
            let cell = |at: [DVec2; 4]| Bounds {
                min: at[column].with_y(at[row].y),
                max: at[column + 1].with_y(at[row + 1].y),
            };
            let (from, to) = (cell(from), cell(to));
            let trimmed = Bounds {
                min: from.min.max(frame.offset),
                max: from.max.min(frame.offset + frame.source_rect.size()),
            };
            let corner = |at: DVec2| {
                let own = to.min + (at - from.min) / from.size() * to.size();
                DVec2::select(flip, rect.max - own, rect.min + own)
            };
            let part_rect = || Bounds::around([trimmed.min, trimmed.max].map(corner));
            trimmed
                .min
                .cmplt(trimmed.max)
                .all()
                .then(|| Quad::from_frame_part(frame, trimmed.shifted(-frame.offset), part_rect(), flip))
        });
        parts.collect()
    }
}

/// Returns the part of the local space of `transform` that the screen shows.
pub fn visible_area(world: &World, transform: &Transform) -> Bounds {
    let screen = Bounds::sized(DVec2::ZERO, world.size).grown(MARGIN);
    Bounds::around(screen.corners().map(|corner| transform.inverse_transform_point(corner)))
}

pub fn draw_entity(world: &World, entity: &Entity, view: &Transform, items: &mut Vec<DrawItem>) {
    let mut transform = picture::screen_transform(&world.entities, entity.id, view);
    let alpha = world
        .entities
        .self_and_ancestors(entity.id)
        .map(|ancestor| ancestor.appearance.alpha.clamp(0.0, 1.0))
        .product();
    if alpha == 0.0 || transform.scale == 0.0 {
        return;
    }
    if let Some(parallax) = &entity.extras.parallax {
        return scenery::draw_parallax(world, entity, parallax, view, alpha, items);
    }
    if let Some(backdrop) = &entity.extras.backdrop {
        let camera_offset = world.entities.world_pos(EntityId::CAMERA) - backdrop.origin;
        transform.origin += view.transform_vector(camera_offset * (1.0 - backdrop.scroll_factor));
        if let Some(sheet) = entity.sheet().filter(|_| backdrop.repeats.any()) {
            let drawable = scenery::repeated_sprite(world, sheet, &transform, backdrop.repeats);
            return items.push(DrawItem {
                key: (entity.id, 0),
                transform,
                color: entity.appearance.color.faded(alpha),
                drawable,
                is_silhouette: false,
            });
        }
    }
    draw_at(world, entity, transform, alpha, 0, items);
}

/// Adds an entity's own drawables at `transform`. `copy` distinguishes the copies that a parallax repeats.
pub fn draw_at(
    world: &World,
    entity: &Entity,
    transform: Transform,
    alpha: f64,
    copy: u64,
    items: &mut Vec<DrawItem>,
) {
    let area = entity.local_bounds();
    let visible = visible_area(world, &transform);
    let flash = entity.art.flash.and_then(|cue| match world.cues.get(cue)?.kind {
        CueKind::Flash { color, .. } => Some(color),
        _ => None,
    });
    let mut add = |color: Color, drawable| {
        let item = |color: Color, drawable, is_silhouette| DrawItem {
            key: (entity.id, copy),
            transform,
            color: color.faded(alpha),
            drawable,
            is_silhouette,
        };
        let flash = flash.map(|color| item(color, Drawable::clone(&drawable), true));
        items.push(item(color, drawable, false));
        items.extend(flash);
    };
    let is_label = entity.text().is_some() && entity.art.shape.is_none();
    let drawable = match (&entity.extras.tiles, entity.sheet(), &entity.art.shape) {
        (Some(tiles), ..) => scenery::tiles_in(&world.time, tiles, entity.tiles_origin(), &visible),
        _ if !area.intersects(&visible) => None,
        (_, Some(sheet), _) => {
            let (frame, mirrored) =
                animation::current_frame(&world.entities, &world.time, &world.cues, entity);
            let flip = BVec2::new(entity.flip.x != mirrored, entity.flip.y);
            let rect = entity.anchored(entity.size());
            Some(Drawable::Quads(Quad::nine_slice(sheet, frame, rect, flip, entity.art.border)))
        }
        _ if entity.hides_shape || is_label => None,
        (.., Some(Shape::Circle)) => Some(Drawable::Ellipse(area)),
        (.., Some(Shape::Polygon(outline))) => Some(Drawable::Polygon(outline.clone())),
        _ => Some(Drawable::Quads(smallvec![Quad::plain(area)])),
    };
    if let Some(drawable) = drawable {
        add(entity.appearance.color, drawable);
    }

    let Some((text, label)) =
        entity.text().filter(|_| area.grown(area.size().max_element()).intersects(&visible))
    else {
        return;
    };
    // Text on top of the entity's own shape is dark or light, whichever is readable.
    let text_color = match is_label || entity.art.sprite.is_some() {
        true => entity.appearance.color,
        false if entity.appearance.color.is_light() => Color([0.08, 0.09, 0.12, 1.0]),
        false => Color::WHITE,
    };
    let unaligned = if entity.art.shape.is_some() {
        DVec2::splat(0.5)
    } else {
        entity.art.anchor.clamp(DVec2::ZERO, DVec2::ONE)
    };
    let align = DVec2::new(label.align.unwrap_or(unaligned.x), label.vertical_align.unwrap_or(unaligned.y));
    let rect = if entity.has_text_box() { area } else { Bounds::default() };
    add(text_color, Drawable::Text { text: text.clone(), label: Rc::new(label.clone()), rect, align });
}
