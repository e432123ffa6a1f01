//! Draws dialogue in the built-in looks.

mod menu;
mod placement;
mod speech;

use glam::{BVec2, DVec2};

use super::batches::Batches;
use super::text::{TextBlock, TextPlacement};
use super::{Interpolation, Painter};
use crate::content::{Color, RichText, Source};
use crate::motion::Transform;
use crate::space::Bounds;
use crate::world::dialogue::frame;
use crate::world::picture::Quad;
use crate::world::{Background, Style};
use placement::BubbleLayout;

const OFF_WHITE: Color = Color([0.99, 0.98, 0.95, 1.0]);
const DARK_TEXT: Color = Color([0.1, 0.11, 0.16, 1.0]);
const DARK_BACKGROUND: Color = Color([0.08, 0.09, 0.13, 1.0]);
const SHADOW: Color = Color([0.0, 0.0, 0.0, 0.28]);
const ACCENT_ON_DARK: Color = Color([1.0, 0.8, 0.36, 1.0]);
const ACCENT_ON_LIGHT: Color = Color([0.66, 0.3, 0.12, 1.0]);

/// The colours of one line or menu, from its style and the defaults of its look.
struct Colors {
    background: Color,
    text: Color,
    accent: Color,
}

impl Colors {
    fn of(style: &Style, default_background: Color) -> Colors {
        let background =
            if let Some(Background::Color(color)) = style.background { color } else { default_background };
        let text = style.color.unwrap_or(if background.is_light() { DARK_TEXT } else { OFF_WHITE });
        Colors { background, text, accent: if text.is_light() { ACCENT_ON_DARK } else { ACCENT_ON_LIGHT } }
    }
}

/// Draws on the game's screen.
struct DialoguePainter<'a> {
    painter: &'a mut Painter,
    batches: &'a mut Batches,
    source: &'a dyn Source,
    screen: &'a Transform,
}

impl DialoguePainter<'_> {
    fn lay_out(&mut self, text: &RichText, style: &Style, size: f64, width: f64) -> TextBlock {
        self.painter.text.lay_out(text, &style.fonts, size, width, self.source)
    }

    fn text(&mut self, block: &TextBlock, placement: TextPlacement) {
        self.painter.text.draw(block, placement, self.screen, self.batches);
    }

    /// Draws an arrow that points down, or up if `em` is negative.
    fn arrow(&mut self, tip: DVec2, em: f64, color: Color) {
        let corners = [DVec2::new(-0.28, -0.36), DVec2::new(0.28, -0.36), DVec2::ZERO];
        self.batches.convex(self.screen, corners.map(|corner| tip + corner * em), color);
    }

    fn rounded(&mut self, rect: Bounds, radius: f64, color: Color) {
        self.batches.rounded(self.screen, rect, radius, color);
    }

    fn quads(&mut self, quads: &[Quad]) {
        self.batches.quads(self.screen, quads, (Color::WHITE, false), &mut self.painter.images, self.source);
    }

    /// Fills a rectangle with a style's image. Returns whether the style has an image.
    fn image(&mut self, style: &Style, rect: Bounds) -> bool {
        let Some(Background::Image(sheet)) = &style.background else { return false };
        self.quads(&Quad::nine_slice(sheet, 0, rect, BVec2::FALSE, style.border));
        true
    }

    /// Draws a style's image, or else a rounded box with a border.
    fn panel(&mut self, style: &Style, rect: Bounds, radius: f64, [background, border]: [Color; 2]) {
        if !self.image(style, rect) {
            self.rounded(rect, radius, background);
            self.batches.rounded_border(self.screen, rect, radius, radius / 6.0, border);
        }
    }
}

pub fn draw(
    interpolation: &Interpolation,
    screen: &Transform,
    painter: &mut Painter,
    source: &dyn Source,
    batches: &mut Batches,
) {
    let picture = interpolation.now;
    let mut dialogue = DialoguePainter { painter, batches, source, screen };
    let em = frame::default_text_size(picture.size);
    let full_screen = Bounds::sized(DVec2::ZERO, picture.size);
    let options = picture.menu.iter().flat_map(|menu| menu.choice.boxes()).map(|(_, rect)| rect);
    let taken = options.reduce(|all, next| all.union(next)).into_iter().collect();
    let mut layout = BubbleLayout {
        screen: full_screen,
        within: full_screen.grown(-em / 2.0),
        taken,
        faces: &picture.faces,
    };

    let mut bottom_area = layout.within;
    bottom_area.max.y = frame::bottom_edge(picture.size);
    let at_bottom = Vec::from_iter(picture.speeches.iter().filter(|speech| speech.speaker.is_none()));
    for speech in &at_bottom[at_bottom.len().saturating_sub(if picture.menu.is_some() { 1 } else { 3 })..] {
        let rect = dialogue.line_at_bottom(speech, bottom_area);
        bottom_area.max.y = rect.min.y - em / 3.0;
        layout.taken.push(rect);
    }
    for speech in picture.speeches.iter().take(1000) {
        if let Some((_, body)) = speech.speaker {
            let rect = dialogue.bubble(speech, body.shifted(interpolation.speaker_offset(speech)), &layout);
            layout.taken.push(rect);
        }
    }
    if let Some(menu) = &picture.menu {
        dialogue.menu(menu);
    }
}
