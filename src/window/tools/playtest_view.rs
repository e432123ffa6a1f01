//! A playtest in the window, with the tools round it.

use std::rc::Rc;

use egui::CursorIcon;
use ggez::winit::event::WindowEvent;

use super::Tools;
use super::hands::Hands;
use crate::game::Game;
use crate::motion::Transform;
use crate::playtest::Playtest;
use crate::window::app::View;
use crate::window::gpu::{Gpu, Surroundings};
use crate::world::UserInput;
use crate::world::picture::Picture;

pub struct PlaytestView<'a> {
    playtest: &'a mut Playtest,
    tools: Tools,
    hands: Hands,
}

impl PlaytestView<'_> {
    pub fn new(playtest: &mut Playtest) -> PlaytestView<'_> {
        PlaytestView { playtest, tools: Tools::new(), hands: Hands::default() }
    }
}

impl View for PlaytestView<'_> {
    fn game(&self) -> &Game {
        self.playtest.game()
    }

    fn hear(&mut self, event: &WindowEvent) {
        self.hands.route(event, &mut self.tools, self.playtest);
    }

    fn user_input(&mut self, user_input: UserInput) {
        self.playtest.user_input(user_input);
    }

    fn frame(&mut self, seconds: f64) -> Vec<String> {
        self.playtest.frame(seconds);
        std::mem::take(&mut self.playtest.disk.media)
    }

    fn speed(&self) -> Option<f64> {
        self.playtest.is_audible().then(|| self.playtest.pace.speed)
    }

    fn pictures(&mut self) -> (Rc<Picture>, Rc<Picture>, f64) {
        self.tools.pictures(self.playtest)
    }

    fn surround(&mut self, view: Transform, density: f64, gpu: &mut Gpu) -> (Surroundings, CursorIcon) {
        (self.tools.show(self.playtest, view, density, gpu), self.tools.cursor)
    }

    fn is_over(&self) -> bool {
        self.playtest.is_over(true)
    }
}
