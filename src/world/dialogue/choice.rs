//! A choice in a dialogue, and the layout of its options.

use std::rc::Rc;

use glam::DVec2;

use super::{LocalizedText, Style};
use crate::content::FontStack;
use crate::space::Bounds;
use crate::world::{EntityId, World, overlaps, picture};

/// The size of an option's text, as a fraction of the height of a box with one line.
const TEXT_SIZE_FRACTION: f64 = 0.5;

#[derive(Clone)]
pub struct ChoiceOption {
    pub position: u32,
    pub content: LocalizedText,
    /// The option's box on the screen, if Retake draws the choice.
    pub rect: Bounds,
    /// The entities that pick the option when clicked, if the game draws the choice.
    pub entities: Vec<EntityId>,
}

#[derive(Clone)]
pub struct Choice {
    pub options: Vec<ChoiceOption>,
    pub prompt: u32,
    pub style: Rc<Style>,
    pub is_drawn_by_game: bool,
    /// Whether the options are moved up, so that a line fits at the bottom of the screen.
    pub leaves_room_for_line: bool,
    pub text_size: f64,
    /// The index of the option that the arrow keys have selected. It starts as `None`, so that a player who
    /// hurries through lines does not pick an option by accident.
    pub selected: Option<usize>,
}

impl Choice {
    /// Returns the part of an option's box that holds its text.
    pub fn text_rect(rect: Bounds, text_size: f64) -> Bounds {
        let height = text_size / TEXT_SIZE_FRACTION;
        Bounds { min: rect.min + DVec2::X * height * 1.1, max: rect.max - DVec2::X * height * 0.3 }
    }

    /// Gives each option a box that fits its text. All the options shrink if the screen is too small.
    pub fn lay_out(&mut self, screen: DVec2, fonts: &FontStack) {
        let bottom = screen.y * if self.leaves_room_for_line { 0.67 } else { 0.9 };
        let width = screen.x * 0.6;
        let available = bottom - screen.y * 0.04;
        let default_row =
            self.style.text_size.map_or(screen.y * 0.074, |size| size / TEXT_SIZE_FRACTION / 0.88);
        let mut row = default_row.min(available / self.options.len() as f64);
        let rows = loop {
            self.text_size = row * 0.88 * TEXT_SIZE_FRACTION;
            let max_width =
                Choice::text_rect(Bounds::sized(DVec2::ZERO, DVec2::X * width), self.text_size).size().x;
            let height = |text: &str| fonts.measure(text, self.text_size, max_width).y;
            let rows: Vec<f64> =
                self.options.iter().map(|it| row + height(&it.content.text) - height("")).collect();
            if rows.iter().sum::<f64>() <= available + 1e-6 || row < 1.0 {
                break rows;
            }
            row *= 0.9;
        };
        let mut top = bottom - rows.iter().sum::<f64>();
        for (option, height) in self.options.iter_mut().zip(rows) {
            option.rect =
                Bounds::sized(DVec2::new(screen.x * 0.2, top), DVec2::new(width, height - 0.12 * row));
            top += height;
        }
    }

    /// Returns the index of the option at a point on the screen.
    pub(super) fn option_at(&self, world: &World, screen: DVec2) -> Option<usize> {
        if !self.is_drawn_by_game {
            return self.options.iter().position(|option| option.rect.contains(screen));
        }
        let point = |id| {
            if world.entities.is_hud(id) { screen } else { world.view().inverse_transform_point(screen) }
        };
        let bound = self
            .options
            .iter()
            .enumerate()
            .flat_map(|(index, it)| it.entities.iter().map(move |id| (index, *id)));
        let hit = bound.filter(|(_, id)| {
            world.entities.is_alive(*id)
                && picture::is_shown(&world.entities, *id)
                && overlaps::covers_point(&world.entities, *id, point(*id))
        });
        hit.max_by_key(|(_, id)| picture::draw_order(&world.entities, *id)).map(|(index, _)| index)
    }

    /// Returns the selected option, or else the option under the mouse.
    pub fn highlighted(&self, world: &World) -> Option<&ChoiceOption> {
        self.options.get(self.selected.or_else(|| self.option_at(world, world.controls.mouse()))?)
    }
}
