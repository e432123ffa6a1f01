//! Drawing dialogue in the built-in looks.

mod menu;
mod placing;
mod speech;

use glam::{BVec2, DVec2};

use super::batches::Batches;
use super::lettering::Block;
use super::{BAR, Blend, Painter};
use crate::content::{Color, Source};
use crate::motion::Transform;
use crate::space::Bounds;
use crate::world::picture::Quad;
use crate::world::{Background, Style};
use placing::Room;

const PAPER: Color = Color([0.99, 0.98, 0.95, 1.0]);
const INK: Color = Color([0.1, 0.11, 0.16, 1.0]);
const NIGHT: Color = Color([0.08, 0.09, 0.13, 1.0]);
const SHADOW: Color = Color([0.0, 0.0, 0.0, 0.28]);
const GOLD: Color = Color([1.0, 0.8, 0.36, 1.0]);
const RUST: Color = Color([0.66, 0.3, 0.12, 1.0]);

/// The colours of one thing, from its style and what its look has otherwise.
struct Palette {
    ground: Color,
    ink: Color,
    accent: Color,
}

impl Palette {
    fn of(style: &Style, usual: Color) -> Palette {
        let ground = if let Some(Background::Color(color)) = style.background { color } else { usual };
        let ink = style.color.unwrap_or(if ground.is_light() { INK } else { PAPER });
        Palette { ground, ink, accent: if ink.is_light() { GOLD } else { RUST } }
    }
}

/// Draws on the game's screen.
struct Pen<'a> {
    painter: &'a mut Painter,
    batches: &'a mut Batches,
    source: &'a dyn Source,
    screen: &'a Transform,
}

impl Pen<'_> {
    fn set(&mut self, text: &str, style: &Style, size: f64, width: f64, align: f64) -> Block {
        self.painter.lettering.set(text, &style.fonts, size, Some(width.max(size)), align, self.screen.scale)
    }

    fn rounded(&mut self, place: Bounds, radius: f64, color: Color) {
        self.batches.rounded(self.screen, place, radius, color);
    }

    fn quads(&mut self, quads: &[Quad]) {
        self.batches.quads(self.screen, quads, (Color::WHITE, false), &mut self.painter.images, self.source);
    }

    /// Fills a place with a style's image. Returns whether it has one.
    fn image(&mut self, style: &Style, place: Bounds) -> bool {
        let Some(Background::Image(sheet)) = &style.background else { return false };
        self.quads(&Quad::nine_slice(sheet, 0, place, BVec2::FALSE, style.border));
        true
    }

    /// A style's image, or else a rounded box with a rim.
    fn panel(&mut self, style: &Style, place: Bounds, radius: f64, [ground, rim]: [Color; 2]) {
        if !self.image(style, place) {
            self.rounded(place, radius, ground);
            self.batches.rim(self.screen, place, radius, radius / 6.0, rim);
        }
    }
}

pub fn draw(
    blend: &Blend,
    screen: &Transform,
    painter: &mut Painter,
    source: &dyn Source,
    batches: &mut Batches,
) {
    let (picture, mut pen) = (blend.now, Pen { painter, batches, source, screen });
    // Lengths are multiples of the height of a letter, so dialogue suits a game of any size.
    let em = (picture.size.y / 30.0).min(picture.size.x / 24.0);
    let whole = Bounds::sized(DVec2::ZERO, picture.size);
    let options = picture.menu.iter().flat_map(|menu| &menu.choice.options).map(|option| option.rect);
    let taken = options.reduce(|all, next| all.union(next)).into_iter().collect();
    let mut room = Room { screen: whole, within: whole.grown(-em / 2.0), taken, faces: &picture.faces };

    let mut foot = room.within;
    foot.max.y -= picture.size.y * BAR;
    let at_the_foot = Vec::from_iter(picture.speeches.iter().filter(|speech| speech.speaker.is_none()));
    for speech in &at_the_foot[at_the_foot.len().saturating_sub(if picture.menu.is_some() { 1 } else { 3 })..]
    {
        let place = pen.line_at_the_foot(speech, em, foot, &room);
        foot.max.y = place.min.y - em / 3.0;
        room.taken.push(place);
    }
    for speech in picture.speeches.iter().take(1000) {
        if let Some((_, body)) = speech.speaker {
            let place = pen.bubble(speech, em, body.shifted(blend.lag(speech)), &room);
            room.taken.push(place);
        }
    }
    if let Some(menu) = &picture.menu {
        pen.menu(menu);
    }
}
