//! Hashes of what a picture shows, to tell whether an edit has changed it. No take stores them.

use super::{DrawItem, Drawable, Picture, Quad};
use crate::content::text::Span;
use crate::content::{Color, RichText, Sheet};
use crate::space::Bounds;
use crate::world::effects::{Emission, Particles};
use crate::world::{Background, Style, WorldHasher};

fn add_bounds(hasher: &mut WorldHasher, bounds: &Bounds) {
    hasher.points(&[bounds.min, bounds.max]);
}

fn add_quad(hasher: &mut WorldHasher, quad: &Quad) {
    add_bounds(hasher, &quad.rect);
    hasher.numbers(&quad.color.0);
    hasher.bytes(&[quad.flip.x.into(), quad.flip.y.into(), quad.transposed.into(), quad.sixths]);
    if let Some((image, rect)) = &quad.source {
        hasher.bytes(image.file.as_bytes());
        hasher.bytes(image.key.as_ref().map_or(&[], |key| key));
        add_bounds(hasher, rect);
    }
    quad.pieces.iter().flat_map(|pieces| pieces.iter()).for_each(|piece| hasher.points(piece.corners()));
}

fn add_frame(hasher: &mut WorldHasher, sheet: &Sheet, frame: usize) {
    hasher.bytes(sheet.frames[frame].image.file.as_bytes());
    add_bounds(hasher, &sheet.frames[frame].source_rect);
}

fn add_particles(hasher: &mut WorldHasher, particles: &Particles, time: f64) {
    let options = &particles.options;
    options.colors.iter().for_each(|color| hasher.numbers(&color.0));
    options.sprite.iter().for_each(|sheet| add_frame(hasher, sheet, 0));
    hasher.points(&[options.speed, options.life, options.size].map(Into::into));
    hasher.numbers(&[
        options.angle,
        options.spread,
        options.drag,
        options.gravity.x,
        options.gravity.y,
        time,
    ]);
    hasher.integer(particles.seed);
    for Emission { first, count, from, to } in &particles.emissions {
        hasher.numbers(&[*first as f64, (*count).into(), from.0, to.0]);
        hasher.points(&[from.1, to.1]);
    }
}

fn add_rich_text(hasher: &mut WorldHasher, rich: &RichText) {
    hasher.bytes(rich.text.as_bytes());
    for Span { bytes, style, .. } in rich.spans.iter() {
        hasher.integer(bytes.end as u64);
        hasher.bytes(&[style.is_bold, style.is_italic, style.waves, style.shakes].map(u8::from));
        hasher.numbers(&style.color.unwrap_or(Color::CLEAR).0);
    }
}

fn add_style(hasher: &mut WorldHasher, style: &Style) {
    hasher.integer(style.look as u64);
    style.fonts.iter().for_each(|font| hasher.bytes(font.as_bytes()));
    hasher.numbers(&[style.text_size.unwrap_or(-1.0), style.border]);
    hasher.numbers(&style.color.unwrap_or(Color::CLEAR).0);
    match &style.background {
        Some(Background::Color(color)) => hasher.numbers(&color.0),
        Some(Background::Image(sheet)) => add_frame(hasher, sheet, 0),
        None => {}
    }
}

impl DrawItem {
    pub fn add_to(&self, hasher: &mut WorldHasher) {
        hasher.points(&[self.transform.origin]);
        hasher.numbers(&[self.transform.angle, self.transform.scale, self.is_silhouette.into()]);
        hasher.integer(self.blend as u64);
        hasher.numbers(&self.color.0);
        match &self.drawable {
            Drawable::Quads(quads) => quads.iter().for_each(|quad| add_quad(hasher, quad)),
            Drawable::Ellipse(bounds) => add_bounds(hasher, bounds),
            Drawable::Polygon(outline) => hasher.points(&outline.points),
            Drawable::Particles { particles, time } => add_particles(hasher, particles, *time),
            Drawable::Text { text, label, rect, align } => {
                hasher.bytes(text.as_bytes());
                label.fonts().iter().for_each(|font| hasher.bytes(font.as_bytes()));
                hasher.numbers(&[label.size, label.wraps.into(), align.x, align.y]);
                add_bounds(hasher, rect);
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
            speech.name.iter().chain([&speech.text]).for_each(|text| add_rich_text(hasher, text));
            hasher.integer(speech.waits.into());
            speech.portrait.iter().for_each(|(sheet, frame)| add_frame(hasher, sheet, *frame));
            add_style(hasher, &speech.style);
        }
        if let Some(menu) = &self.menu {
            hasher.numbers(&[menu.time_left.unwrap_or(-1.0), menu.highlighted.unwrap_or(0).into()]);
            for (index, rect) in menu.choice.boxes() {
                add_bounds(hasher, &rect);
                add_rich_text(hasher, &menu.choice.options[index].content.rich);
            }
            add_style(hasher, &menu.choice.style);
        }
    }
}
