//! Hashes of what a picture shows, to tell whether an edit has changed it. No take stores them.

use super::{Figure, Item, Picture, Quad};
use crate::content::{Color, Sheet};
use crate::space::Bounds;
use crate::world::{Background, Style, WorldHasher};

fn add_bounds(hasher: &mut WorldHasher, bounds: &Bounds) {
    hasher.points(&[bounds.min, bounds.max]);
}

fn add_quad(hasher: &mut WorldHasher, quad: &Quad) {
    add_bounds(hasher, &quad.place);
    hasher.numbers(&quad.color.0);
    hasher.bytes(&[quad.flip.x.into(), quad.flip.y.into(), quad.transposed.into(), quad.sixths]);
    if let Some((image, cut)) = &quad.cut {
        hasher.bytes(image.file.as_bytes());
        hasher.bytes(image.key.as_ref().map_or(&[], |key| key));
        add_bounds(hasher, cut);
    }
    quad.pieces.iter().flat_map(|pieces| pieces.iter()).for_each(|piece| hasher.points(piece.corners()));
}

fn add_frame(hasher: &mut WorldHasher, sheet: &Sheet, frame: usize) {
    hasher.bytes(sheet.frames[frame].image.file.as_bytes());
    add_bounds(hasher, &sheet.frames[frame].cut);
}

fn add_style(hasher: &mut WorldHasher, style: &Style) {
    hasher.whole(style.look as u64);
    style.fonts.iter().for_each(|font| hasher.bytes(font.as_bytes()));
    hasher.numbers(&[style.text_size.unwrap_or(-1.0), style.border]);
    hasher.numbers(&style.color.unwrap_or(Color::CLEAR).0);
    match &style.background {
        Some(Background::Color(color)) => hasher.numbers(&color.0),
        Some(Background::Image(sheet)) => add_frame(hasher, sheet, 0),
        None => {}
    }
}

impl Item {
    pub fn add_to(&self, hasher: &mut WorldHasher) {
        hasher.points(&[self.frame.origin]);
        hasher.numbers(&[self.frame.angle, self.frame.scale, self.is_silhouette.into()]);
        hasher.numbers(&self.color.0);
        match &self.figure {
            Figure::Quads(quads) => quads.iter().for_each(|quad| add_quad(hasher, quad)),
            Figure::Ellipse(bounds) => add_bounds(hasher, bounds),
            Figure::Polygon(outline) => hasher.points(&outline.points),
            Figure::Text { text, label, place, align } => {
                hasher.bytes(text.as_bytes());
                label.fonts().iter().for_each(|font| hasher.bytes(font.as_bytes()));
                hasher.numbers(&[label.size, label.wraps.into(), align.x, align.y]);
                add_bounds(hasher, place);
            }
        }
    }
}

impl Picture {
    /// A hash of each part of it but its items, with what that part is called.
    pub fn part_hashes(&self) -> [(&'static str, u64); 5] {
        let hash = |add: &dyn Fn(&mut WorldHasher)| {
            let mut hasher = WorldHasher::default();
            add(&mut hasher);
            hasher.finish()
        };
        let view = [self.view.origin.x, self.view.origin.y, self.view.angle, self.view.scale];
        [
            ("the background", hash(&|hasher| hasher.numbers(&self.background.0))),
            ("the camera", hash(&|hasher| hasher.numbers(&view))),
            (
                "the fade",
                hash(&|hasher| {
                    hasher.numbers(&[&self.fade_color.0[..], &[self.fade_is_behind_hud.into()]].concat())
                }),
            ),
            ("the cutscene's bars", self.has_bars.into()),
            ("the look of the dialogue", hash(&|hasher| self.add_dialogue_to(hasher))),
        ]
    }

    fn add_dialogue_to(&self, hasher: &mut WorldHasher) {
        for speech in &self.speeches {
            hasher.bytes(speech.name.as_deref().unwrap_or_default().as_bytes());
            hasher.whole(speech.waits.into());
            speech.portrait.iter().for_each(|(sheet, frame)| add_frame(hasher, sheet, *frame));
            add_style(hasher, &speech.style);
        }
        if let Some(menu) = &self.menu {
            hasher.numbers(&[menu.time_left.unwrap_or(-1.0), menu.highlighted.unwrap_or(0).into()]);
            menu.choice.options.iter().for_each(|option| add_bounds(hasher, &option.place));
            add_style(hasher, &menu.choice.style);
        }
    }
}
