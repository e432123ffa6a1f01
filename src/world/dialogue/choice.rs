//! A choice in a dialogue, and the layout of its options.

use std::ops::Range;
use std::rc::Rc;

use glam::DVec2;

use super::frame::{self, CHOICE_ABOVE_LINE};
use super::{Frame, Line, LocalizedText, Style};
use crate::content::{Assets, FontStack};
use crate::space::Bounds;
use crate::world::{EntityId, World, overlaps, picture};

/// The size of an option's text, as a fraction of the height of a box with one line.
const TEXT_SIZE_FRACTION: f64 = 0.5;

#[derive(Clone)]
pub struct ChoiceOption {
    pub position: u32,
    pub content: LocalizedText,
    /// Whether the option is hidden for good once it has been picked.
    pub is_once: bool,
    /// The height of the option's box with the gap below it, if Retake draws the choice.
    pub height: f64,
    /// The entities that pick the option when clicked, if the game draws the choice.
    pub entities: Vec<EntityId>,
}

#[derive(Clone)]
pub struct Choice {
    pub options: Vec<ChoiceOption>,
    pub prompt: u32,
    pub style: Rc<Style>,
    pub is_drawn_by_game: bool,
    /// The part of the screen that the options may fill.
    pub area: Bounds,
    /// The index of the first option in view. A choice that does not fit scrolls.
    pub first_shown: usize,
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

    /// Returns the part of the screen for a choice. It leaves room for a line at the bottom.
    pub fn area_above(line: Option<&Line>, screen: DVec2, assets: &mut Assets) -> Bounds {
        let bottom = line.map_or(0.9 * screen.y, |line| {
            let frame = Frame::of(line, screen);
            let height = frame.height(line, &assets.font_stack_for_layout(&line.style.fonts));
            (frame::bottom_edge(screen) - height - frame.em / 3.0).min(CHOICE_ABOVE_LINE * screen.y)
        });
        Bounds { min: screen * DVec2::new(0.2, 0.04), max: DVec2::new(0.8 * screen.x, bottom) }
    }

    /// Returns the height of an option with one row of text, with the gap below it.
    fn row_height(&self) -> f64 {
        self.text_size / TEXT_SIZE_FRACTION / 0.88
    }

    /// Gives each option a height that fits its text.
    pub fn lay_out(&mut self, screen: DVec2, fonts: &FontStack) {
        self.text_size = self.style.text_size.unwrap_or(screen.y * 0.074 * 0.88 * TEXT_SIZE_FRACTION);
        let width = Choice::text_rect(self.area, self.text_size).size().x.max(self.text_size);
        let margin = self.row_height() - fonts.line_height(self.text_size);
        for option in &mut self.options {
            option.height = fonts.lay_out(&option.content.rich, self.text_size, width).size().y + margin;
        }
    }

    fn scrolls(&self) -> bool {
        self.options.iter().map(|option| option.height).sum::<f64>() > self.area.size().y + 1e-6
    }

    /// Returns the part of `area` that the arrows of a choice that scrolls leave for its options.
    fn list_area(&self) -> Bounds {
        let arrow = DVec2::Y * if self.scrolls() { 0.6 * self.row_height() } else { 0.0 };
        Bounds { min: self.area.min + arrow, max: self.area.max - arrow }
    }

    /// Returns the indices of the options in view. There is at least one.
    fn shown(&self) -> Range<usize> {
        let mut room = self.list_area().size().y + 1e-6;
        let fitting = self.options[self.first_shown..].iter().take_while(|option| {
            room -= option.height;
            room >= 0.0
        });
        self.first_shown..self.first_shown + fitting.count().max(1)
    }

    /// Returns the index and the box of each option in view.
    pub fn boxes(&self) -> impl Iterator<Item = (usize, Bounds)> {
        let area = self.list_area();
        let mut top =
            (area.max.y - self.options[self.shown()].iter().map(|it| it.height).sum::<f64>()).max(area.min.y);
        self.shown().map(move |index| {
            let height = self.options[index].height;
            top += height;
            (
                index,
                Bounds::sized(
                    area.min.with_y(top - height),
                    area.size().with_y(height - 0.12 * self.row_height()),
                ),
            )
        })
    }

    /// Returns the box of each arrow that leads to more options, with its direction: -1 for up, and 1 for down.
    pub fn arrows(&self) -> impl Iterator<Item = (isize, Bounds)> {
        let size = self.area.size().with_y(0.6 * self.row_height());
        let top = self.boxes().next().map_or(self.area.min, |(_, rect)| rect.min);
        let up = (self.first_shown > 0).then(|| (-1, Bounds::sized(top - DVec2::Y * size.y, size)));
        up.into_iter().chain(
            (self.shown().end < self.options.len()).then(|| (1, Bounds::sized(self.area.max - size, size))),
        )
    }

    /// Scrolls by one option, and keeps the selection in view.
    pub(super) fn scroll(&mut self, direction: isize) {
        if self.arrows().any(|(arrow, _)| arrow == direction) {
            self.first_shown = self.first_shown.saturating_add_signed(direction);
            self.selected = self.selected.map(|index| index.clamp(self.first_shown, self.shown().end - 1));
        }
    }

    /// Selects an option, and scrolls it into view.
    pub(super) fn select(&mut self, index: usize) {
        self.selected = Some(index);
        self.first_shown = self.first_shown.min(index);
        while self.shown().end <= index {
            self.first_shown += 1;
        }
    }

    /// Returns the index of the option at a point on the screen.
    pub(super) fn option_at(&self, world: &World, screen: DVec2) -> Option<usize> {
        if !self.is_drawn_by_game {
            return self.boxes().find(|(_, rect)| rect.contains(screen)).map(|(index, _)| index);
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
