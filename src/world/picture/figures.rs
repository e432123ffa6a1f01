//! What one entity looks like.

use std::rc::Rc;

use glam::{BVec2, DVec2, Vec2Swizzles};
use smallvec::{SmallVec, smallvec};

use super::{Figure, Item, Quad, scenery};
use crate::content::{Color, Sheet, SpriteFrame};
use crate::motion::Transform;
use crate::space::Bounds;
use crate::world::{CueKind, Entity, EntityId, Shape, World, animation, picture};

/// Pixels beyond the screen that are still drawn, since the window draws between two ticks.
const MARGIN: f64 = 48.0;

impl Quad {
    pub(super) fn plain(place: Bounds) -> Quad {
        Quad {
            place,
            cut: None,
            flip: BVec2::FALSE,
            transposed: false,
            sixths: 0,
            pieces: None,
            color: Color::WHITE,
        }
    }

    /// A part of a frame, from the corner of its cut.
    fn showing(frame: &SpriteFrame, part: Bounds, place: Bounds, flip: BVec2) -> Quad {
        let turned = || {
            Bounds::sized(DVec2::new(frame.source_rect.size().y - part.max.y, part.min.x), part.size().yx())
        };
        let cut = if frame.is_rotated { turned() } else { part }.shifted(frame.source_rect.min);
        let flip = BVec2::new(flip.x, flip.y != frame.is_rotated);
        Quad {
            cut: Some((frame.image.clone(), cut)),
            flip,
            transposed: frame.is_rotated,
            ..Quad::plain(place)
        }
    }

    /// A frame of a sheet, whose untrimmed whole fills `place`.
    pub(super) fn of(sheet: &Sheet, frame: usize, place: Bounds, flip: BVec2) -> Quad {
        let frame = &sheet.frames[frame];
        let corner = |at: DVec2| {
            let share = at / sheet.size.max(DVec2::ONE);
            place.min + DVec2::select(flip, 1.0 - share, share) * place.size()
        };
        let place = Bounds::around([frame.offset, frame.offset + frame.source_rect.size()].map(corner));
        Quad::showing(frame, Bounds::sized(DVec2::ZERO, frame.source_rect.size()), place, flip)
    }

    /// The same in nine parts, so that so many pixels at each edge do not stretch.
    pub fn sliced(
        sheet: &Sheet,
        frame: usize,
        place: Bounds,
        flip: BVec2,
        border: f64,
    ) -> SmallVec<[Quad; 1]> {
        if border == 0.0 {
            return smallvec![Quad::of(sheet, frame, place, flip)];
        }
        // A middle of at least one pixel is left to stretch.
        let border = ((sheet.size - 1.0) / 2.0).floor().clamp(DVec2::ZERO, DVec2::splat(border));
        let stops = |size: DVec2, border: DVec2| [DVec2::ZERO, border, size - border, size];
        let (from, to) = (stops(sheet.size, border), stops(place.size(), border.min(place.size() / 2.0)));
        let frame = &sheet.frames[frame];
        let parts = (0..9).filter_map(|part| {
            let (column, row) = (part % 3, part / 3);
            let cell = |at: [DVec2; 4]| Bounds {
                min: at[column].with_y(at[row].y),
                max: at[column + 1].with_y(at[row + 1].y),
            };
            let (from, to) = (cell(from), cell(to));
            let kept = Bounds {
                min: from.min.max(frame.offset),
                max: from.max.min(frame.offset + frame.source_rect.size()),
            };
            let corner = |at: DVec2| {
                let own = to.min + (at - from.min) / from.size() * to.size();
                DVec2::select(flip, place.max - own, place.min + own)
            };
            let place = || Bounds::around([kept.min, kept.max].map(corner));
            kept.min
                .cmplt(kept.max)
                .all()
                .then(|| Quad::showing(frame, kept.shifted(-frame.offset), place(), flip))
        });
        parts.collect()
    }
}

/// What the screen shows of the space inside `frame`.
pub fn seen_in(world: &World, frame: &Transform) -> Bounds {
    Bounds::around(
        Bounds::sized(DVec2::ZERO, world.size)
            .grown(MARGIN)
            .corners()
            .map(|corner| frame.inverse_transform_point(corner)),
    )
}

pub fn draw_entity(world: &World, entity: &Entity, view: &Transform, items: &mut Vec<Item>) {
    let mut frame = picture::on_screen(&world.entities, entity.id, view);
    let alpha = world.entities.lineage(entity.id).map(|above| above.looks.alpha.clamp(0.0, 1.0)).product();
    if alpha == 0.0 || frame.scale == 0.0 {
        return;
    }
    if let Some(parallax) = &entity.extras.parallax {
        return scenery::draw_parallax(world, entity, parallax, view, alpha, items);
    }
    if let Some(backdrop) = &entity.extras.backdrop {
        frame.origin += view.transform_vector(
            (world.entities.world_pos(EntityId::CAMERA) - backdrop.origin) * (1.0 - backdrop.share),
        );
        if let Some(sheet) = entity.sheet().filter(|_| backdrop.repeats.any()) {
            let figure = scenery::repeated_sprite(world, sheet, &frame, backdrop.repeats);
            return items.push(Item {
                key: (entity.id, 0),
                frame,
                color: entity.looks.color.faded(alpha),
                figure,
                is_silhouette: false,
            });
        }
    }
    draw_at(world, entity, frame, alpha, 0, items);
}

/// Adds an entity's own figures in `frame`. `copy` tells apart the places that a parallax repeats it in.
pub fn draw_at(
    world: &World,
    entity: &Entity,
    frame: Transform,
    alpha: f64,
    copy: u64,
    items: &mut Vec<Item>,
) {
    let (area, seen) = (entity.area(), seen_in(world, &frame));
    let flash = entity.art.flash.and_then(|cue| match world.cues.get(cue)?.show {
        CueKind::Flash { color, .. } => Some(color),
        _ => None,
    });
    let mut add = |color: Color, figure| {
        let item = |color: Color, figure, is_silhouette| Item {
            key: (entity.id, copy),
            frame,
            color: color.faded(alpha),
            figure,
            is_silhouette,
        };
        let flash = flash.map(|color| item(color, Figure::clone(&figure), true));
        items.push(item(color, figure, false));
        items.extend(flash);
    };
    let is_label = entity.text().is_some() && entity.art.shape.is_none();
    let figure = match (&entity.extras.tiles, entity.sheet(), &entity.art.shape) {
        (Some(tiles), ..) => scenery::tiles_in(&world.time, tiles, entity.tiles_origin(), &seen),
        _ if !area.intersects(&seen) => None,
        (_, Some(sheet), _) => {
            let (shown, mirrored) = animation::frame_shown(&world.entities, &world.time, &world.cues, entity);
            let flip = BVec2::new(entity.flip.x != mirrored, entity.flip.y);
            let place = entity.anchored(entity.size());
            Some(Figure::Quads(Quad::sliced(sheet, shown, place, flip, entity.art.border)))
        }
        _ if entity.bare || is_label => None,
        (.., Some(Shape::Circle)) => Some(Figure::Ellipse(area)),
        (.., Some(Shape::Polygon(outline))) => Some(Figure::Polygon(outline.clone())),
        _ => Some(Figure::Quads(smallvec![Quad::plain(area)])),
    };
    if let Some(figure) = figure {
        add(entity.looks.color, figure);
    }

    let Some((text, label)) =
        entity.text().filter(|_| area.grown(area.size().max_element()).intersects(&seen))
    else {
        return;
    };
    // On its own shape, text takes whichever of dark and light can be read.
    let ink = match is_label || entity.art.sprite.is_some() {
        true => entity.looks.color,
        false if entity.looks.color.is_light() => Color([0.08, 0.09, 0.12, 1.0]),
        false => Color::WHITE,
    };
    let unaligned = if entity.art.shape.is_some() {
        DVec2::splat(0.5)
    } else {
        entity.art.anchor.clamp(DVec2::ZERO, DVec2::ONE)
    };
    let align = DVec2::new(label.align.unwrap_or(unaligned.x), label.align_down.unwrap_or(unaligned.y));
    let place = if entity.is_boxed() { area } else { Bounds::default() };
    add(ink, Figure::Text { text: text.clone(), label: Rc::new(label.clone()), place, align });
}
