//! A choice, and where its options lie.

use std::rc::Rc;

use glam::DVec2;

use super::{LocalizedText, Style};
use crate::content::FontStack;
use crate::space::Bounds;
use crate::world::{EntityId, World, overlaps, picture};

/// The size of an option's text, as a share of the height of a box with one line.
const LETTERS: f64 = 0.5;

#[derive(Clone)]
pub struct ChoiceOption {
    pub position: u32,
    pub words: LocalizedText,
    /// Its box on the screen, if Retake draws it.
    pub place: Bounds,
    /// What picks it, if the game draws it.
    pub entities: Vec<EntityId>,
}

#[derive(Clone)]
pub struct Choice {
    pub options: Vec<ChoiceOption>,
    pub prompt: u32,
    pub style: Rc<Style>,
    /// Whether the game draws it.
    pub is_drawn: bool,
    /// Whether it leaves the foot of the screen to a line.
    pub is_lifted: bool,
    pub text_size: f64,
    /// The place among the options that the arrows have marked. None is at first, so hurrying through lines picks none.
    pub marked: Option<usize>,
}

impl Choice {
    /// The part of an option's box that its text is set in.
    pub fn room_for_text(place: Bounds, text_size: f64) -> Bounds {
        let height = text_size / LETTERS;
        Bounds { min: place.min + DVec2::X * height * 1.1, max: place.max - DVec2::X * height * 0.3 }
    }

    /// Gives each option a box that its text fits in. All shrink if the screen has no room for them.
    pub fn lay_out(&mut self, screen: DVec2, typefaces: &FontStack) {
        let (foot, width) = (screen.y * if self.is_lifted { 0.67 } else { 0.9 }, screen.x * 0.6);
        let room = foot - screen.y * 0.04;
        let usual = self.style.text_size.map_or(screen.y * 0.074, |size| size / LETTERS / 0.88);
        let mut row = usual.min(room / self.options.len() as f64);
        let rows = loop {
            self.text_size = row * 0.88 * LETTERS;
            let widest =
                Choice::room_for_text(Bounds::sized(DVec2::ZERO, DVec2::X * width), self.text_size).size().x;
            let height = |text: &str| typefaces.measure(text, self.text_size, widest).y;
            let rows: Vec<f64> =
                self.options.iter().map(|it| row + height(&it.words.text) - height("")).collect();
            if rows.iter().sum::<f64>() <= room + 1e-6 || row < 1.0 {
                break rows;
            }
            row *= 0.9;
        };
        let mut top = foot - rows.iter().sum::<f64>();
        for (option, height) in self.options.iter_mut().zip(rows) {
            option.place =
                Bounds::sized(DVec2::new(screen.x * 0.2, top), DVec2::new(width, height - 0.12 * row));
            top += height;
        }
    }

    /// The place of the option that is at a point of the screen.
    pub(super) fn option_at(&self, world: &World, screen: DVec2) -> Option<usize> {
        if !self.is_drawn {
            return self.options.iter().position(|option| option.place.contains(screen));
        }
        let point = |id| {
            if world.entities.is_hud(id) { screen } else { world.view().inverse_transform_point(screen) }
        };
        let bound = self
            .options
            .iter()
            .enumerate()
            .flat_map(|(place, it)| it.entities.iter().map(move |id| (place, *id)));
        let hit = bound.filter(|(_, id)| {
            world.entities.is_alive(*id)
                && picture::is_shown(&world.entities, *id)
                && overlaps::covers_point(&world.entities, *id, point(*id))
        });
        hit.max_by_key(|(_, id)| picture::draw_order(&world.entities, *id)).map(|(place, _)| place)
    }

    /// The option that the arrows have marked, or else the one that the mouse is on.
    pub fn highlighted(&self, world: &World) -> Option<&ChoiceOption> {
        self.options.get(self.marked.or_else(|| self.option_at(world, world.controls.mouse()))?)
    }
}
