//! A playtest in the window, with the tools around it.

use std::rc::Rc;

use egui::CursorIcon;
use ggez::winit::event::WindowEvent;

use super::Tools;
use super::input_router::InputRouter;
use crate::game::Game;
use crate::motion::Transform;
use crate::playtest::Playtest;
use crate::window::app::View;
use crate::window::gpu::{Gpu, UiFrame};
use crate::world::UserInput;
use crate::world::picture::Picture;

pub struct PlaytestView<'a> {
    playtest: &'a mut Playtest,
    after_frame: &'a mut dyn FnMut(&mut Playtest),
    tools: Tools,
    input_router: InputRouter,
}

impl<'a> PlaytestView<'a> {
    pub fn new(
        playtest: &'a mut Playtest,
        after_frame: &'a mut dyn FnMut(&mut Playtest),
    ) -> PlaytestView<'a> {
        PlaytestView { playtest, after_frame, tools: Tools::new(), input_router: InputRouter::default() }
    }
}

impl View for PlaytestView<'_> {
    fn game(&self) -> &Game {
        self.playtest.game()
    }

    fn handle_event(&mut self, event: &WindowEvent) {
        self.input_router.route(event, &mut self.tools, self.playtest);
    }

    fn user_input(&mut self, user_input: UserInput) {
        self.playtest.user_input(user_input);
    }

    fn frame(&mut self, seconds: f64) -> Vec<String> {
        self.playtest.frame(seconds);
        (self.after_frame)(self.playtest);
        std::mem::take(&mut self.playtest.disk.changed_media)
    }

    fn speed(&self) -> Option<f64> {
        self.playtest.is_audible().then_some(self.playtest.pacing.speed)
    }

    fn pictures(&mut self) -> (Rc<Picture>, Rc<Picture>, f64) {
        self.tools.pictures(self.playtest)
    }

    fn draw_ui(&mut self, view: Transform, pixels_per_point: f64, gpu: &mut Gpu) -> (UiFrame, CursorIcon) {
        (self.tools.show(self.playtest, view, pixels_per_point, gpu), self.tools.cursor)
    }

    fn is_over(&self) -> bool {
        self.playtest.is_over(true)
    }
}
