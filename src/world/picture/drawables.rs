//! Converts one entity to the things to draw.

use std::rc::Rc;

use glam::{BVec2, DVec2, Vec2Swizzles};
use smallvec::{SmallVec, smallvec};

use super::{DrawItem, Drawable, Quad, scenery};
use crate::content::{Color, Sheet, SpriteFrame};
use crate::motion::Transform;
use crate::space::{Bounds, Convex};
use crate::world::{Blend, CueKind, Entity, EntityId, Outline, Shape, World, animation, picture};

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
    pub fn of(sheet: &Sheet, frame: usize, rect: Bounds, flip: BVec2) -> Quad {
        let frame = &sheet.frames[frame];
        let corner = |at: DVec2| {
            let fraction = at / sheet.size.max(DVec2::ONE);
            rect.min + DVec2::select(flip, 1.0 - fraction, fraction) * rect.size()
        };
        let rect = Bounds::around([frame.offset, frame.offset + frame.source_rect.size()].map(corner));
        Quad::from_frame_part(frame, Bounds::sized(DVec2::ZERO, frame.source_rect.size()), rect, flip)
    }

    /// Like `of`, but in nine slices, so that `border` pixels at each edge do not stretch. With no border,
    /// the centre of one of the sheet's slices is the part that stretches.
    pub fn nine_slice(
        sheet: &Sheet,
        frame: usize,
        rect: Bounds,
        flip: BVec2,
        border: f64,
    ) -> SmallVec<[Quad; 1]> {
        let centre = || sheet.slices.iter().find_map(|slice| slice.centre_at(frame));
        let [before, after] = if border > 0.0 {
            // A middle of at least one pixel is left to stretch.
            [((sheet.size - 1.0) / 2.0).floor().clamp(DVec2::ZERO, DVec2::splat(border)); 2]
        } else if let Some(centre) = centre().filter(|_| rect.size() != sheet.size) {
            [centre.min, sheet.size - centre.max].map(|edge| edge.clamp(DVec2::ZERO, sheet.size))
        } else {
            return smallvec![Quad::of(sheet, frame, rect, flip)];
        };
        let stops = |size: DVec2| {
            let fit = (size / (before + after).max(DVec2::ONE)).min(DVec2::ONE);
            [DVec2::ZERO, before * fit, size - after * fit, size]
        };
        let from = stops(sheet.size);
        let to = stops(rect.size());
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

pub fn inherited_alpha(world: &World, id: EntityId) -> f64 {
    world.entities.self_and_ancestors(id).map(|ancestor| ancestor.appearance.alpha.clamp(0.0, 1.0)).product()
}

/// Returns the factors by which a squash stretches an entity's picture. They swing back to 1 like a damped spring.
fn squash_factor(world: &World, entity: &Entity) -> Option<DVec2> {
    let cue = world.cues.get(entity.art.squash?)?;
    let CueKind::Squash { factor, .. } = cue.kind else { return None };
    let left = 1.0 - cue.progress();
    let swing = left * left * libm::cos(2.5 * std::f64::consts::PI * cue.progress());
    Some((DVec2::ONE + (factor - 1.0) * swing).max(DVec2::ZERO))
}

/// Stretches a drawable about its origin. Text keeps the shape of its letters.
fn stretch(drawable: &mut Drawable, factor: DVec2) {
    let stretched = |rect: Bounds| Bounds { min: rect.min * factor, max: rect.max * factor };
    match drawable {
        Drawable::Quads(quads) => quads.iter_mut().for_each(|quad| quad.rect = stretched(quad.rect)),
        Drawable::Ellipse(rect) => *rect = stretched(*rect),
        Drawable::Polygon(outline) => {
            let piece = |piece: &Convex| Convex::hull(piece.corners().iter().map(|corner| corner * factor));
            *outline = Rc::new(Outline {
                points: outline.points.iter().map(|point| point * factor).collect(),
                pieces: outline.pieces.iter().map(piece).collect(),
                bounds: stretched(outline.bounds),
            });
        }
        Drawable::Text { .. } | Drawable::Particles { .. } => {}
    }
}

pub fn draw_entity(world: &World, entity: &Entity, view: &Transform, items: &mut Vec<DrawItem>) {
    let mut transform = picture::screen_transform(&world.entities, entity.id, view);
    let alpha = inherited_alpha(world, entity.id);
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
                blend: entity.art.blend,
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
    draw_within(world, entity, transform, alpha, copy, Some(visible_area(world, &transform)), items);
}

/// Like `draw_at`, and leaves out what is outside `visible`, which is in the entity's local space.
pub fn draw_within(
    world: &World,
    entity: &Entity,
    transform: Transform,
    alpha: f64,
    copy: u64,
    visible: Option<Bounds>,
    items: &mut Vec<DrawItem>,
) {
    let area = entity.local_bounds();
    let squash = squash_factor(world, entity);
    let visible = visible.filter(|_| squash.is_none() || entity.extras.tiles.is_some()).unwrap_or(area);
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
            blend: if is_silhouette { Blend::Normal } else { entity.art.blend },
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
    if let Some(mut drawable) = drawable {
        squash.inspect(|factor| stretch(&mut drawable, *factor));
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
