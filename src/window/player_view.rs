//! An exported game in the window. Every key goes to the game. The only UI is for a long load, a failed save
//! or a crash.

use std::rc::Rc;

use egui::{Align2, Color32, CursorIcon, Pos2, ProgressBar, RawInput, Rect, RichText, Ui};
use ggez::winit::event::WindowEvent;
use glam::DVec2;

use super::app::View;
use super::gpu::{Gpu, UiFrame};
use super::keys;
use super::theme;
use crate::content::Key;
use crate::devices::{PressedKeys, Wheel};
use crate::game::Game;
use crate::motion::Transform;
use crate::paint::letterbox;
use crate::player::{Crash, Player};
use crate::space::Bounds;

use crate::world::UserInput;
use crate::world::picture::Picture;

pub struct PlayerView<'a> {
    player: &'a mut Player,
    egui: egui::Context,
    pressed: PressedKeys,
    wheel: Wheel,
    /// Transforms the game's screen to the window's pixels.
    screen: Transform,
    is_pointer_inside: bool,
    is_dismissed: bool,
}

impl PlayerView<'_> {
    pub fn new(player: &mut Player) -> PlayerView<'_> {
        let egui = theme::context();
        let pressed = PressedKeys::default();
        PlayerView {
            player,
            egui,
            pressed,
            wheel: Wheel::default(),
            screen: Transform::IDENTITY,
            is_pointer_inside: true,
            is_dismissed: false,
        }
    }

    fn set_key(&mut self, key: Key, is_down: bool) {
        let has_stopped = self.player.crash().is_some() || self.game().has_quit();
        self.is_dismissed |= is_down && key == Key::ESCAPE && has_stopped;
        if let Some(user_input) =
            if is_down { Some(self.pressed.press(key)) } else { self.pressed.release(key) }
        {
            self.player.user_input(user_input);
        }
    }
}

fn show_crash(ui: &mut Ui, Crash { problem, take }: &Crash) {
    ui.label(RichText::new("The game has stopped because of an error.").size(18.0));
    ui.label(
        RichText::new(problem.headline().chars().take(300).collect::<String>()).monospace().color(theme::RED),
    );
    theme::backtrace(ui, problem);
    ui.add_space(6.0);
    match take {
        Some(Ok(path)) => {
            ui.label("Its author can see what happened from this file:");
            ui.label(RichText::new(path.display().to_string()).monospace().color(theme::GOLD));
        }
        Some(Err(problem)) => drop(ui.label(problem.headline())),
        None => {}
    }
    ui.add_space(6.0);
    ui.label(RichText::new("Escape closes the game.").weak());
}

fn show_failed_save(ui: &Ui, why: &str) {
    let area =
        egui::Area::new("failure".into()).anchor(Align2::CENTER_TOP, [0.0, 2.0 * theme::GAP]).fade_in(false);
    area.show(ui.ctx(), |inner| {
        theme::card(inner.ctx()).inner_margin(12).show(inner, |inner| {
            inner.set_width(420.0_f32.min(ui.max_rect().width() - 6.0 * theme::GAP).max(40.0));
            inner.label(RichText::new("Not saved").size(18.0).color(theme::RED));
            inner.label(format!("{}{}.", why[..1].to_uppercase(), &why[1..]));
        });
    });
}

/// Shows a card in the middle of the window, and covers the rest with `shade`.
fn card(ui: &Ui, width: f32, shade: Color32, contents: impl FnOnce(&mut Ui)) {
    let window_rect = ui.max_rect();
    ui.painter().rect_filled(window_rect, 0.0, shade);
    let area = egui::Area::new("card".into()).anchor(Align2::CENTER_CENTER, [0.0, 0.0]).fade_in(false);
    area.show(ui.ctx(), |ui| {
        theme::card(ui.ctx()).inner_margin(18).show(ui, |ui| {
            ui.set_width(width.min(window_rect.width() - 6.0 * theme::GAP).max(40.0));
            contents(ui);
        });
    });
}

impl View for PlayerView<'_> {
    fn game(&self) -> &Game {
        self.player.game()
    }

    fn handle_event(&mut self, event: &WindowEvent) {
        match event {
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. } if !event.repeat => {
                if let Some(key) = keys::from_event(event) {
                    self.set_key(key, event.state.is_pressed());
                }
            }
            WindowEvent::MouseInput { button, state, .. }
                if self.is_pointer_inside || !state.is_pressed() =>
            {
                if let Some((key, _)) = keys::from_button(*button) {
                    self.set_key(key, state.is_pressed());
                }
            }
            WindowEvent::CursorMoved { position, .. } => {
                let pos = self.screen.inverse_transform_point(DVec2::new(position.x, position.y));
                let inside = pos.clamp(DVec2::ZERO, self.game().world().size);
                self.is_pointer_inside = inside == pos;
                self.player.user_input(UserInput::Point(inside));
            }
            WindowEvent::MouseWheel { delta, .. } => {
                self.wheel.turn(keys::wheel_steps(*delta)).for_each(|step| self.player.user_input(step))
            }
            WindowEvent::Focused(false) => {
                self.pressed.release_all().for_each(|release| self.player.user_input(release))
            }
            _ => {}
        }
    }

    fn user_input(&mut self, user_input: UserInput) {
        self.player.user_input(user_input);
    }

    fn frame(&mut self, seconds: f64) -> Vec<String> {
        self.player.frame(seconds);
        Vec::new()
    }

    fn speed(&self) -> Option<f64> {
        self.player.is_playing().then_some(1.0)
    }

    fn pictures(&mut self) -> (Rc<Picture>, Rc<Picture>, f64) {
        self.player.pictures()
    }

    fn draw_ui(&mut self, _: Transform, pixels_per_point: f64, gpu: &mut Gpu) -> (UiFrame, CursorIcon) {
        let game_area = Bounds::sized(DVec2::ZERO, gpu.size().as_dvec2());
        self.screen = letterbox(self.game().world().size, game_area);
        let corner: Pos2 = (game_area.size() / pixels_per_point).as_vec2().to_array().into();
        let mut input =
            RawInput { screen_rect: Some(Rect::from_min_max(Pos2::ZERO, corner)), ..RawInput::default() };
        input.viewports.entry(input.viewport_id).or_default().native_pixels_per_point =
            Some(pixels_per_point as f32);
        let output = self.egui.run_ui(input, |ui| match (self.player.crash(), self.player.loading()) {
            (Some(crash), _) => card(ui, 520.0, Color32::from_black_alpha(170), |ui| show_crash(ui, crash)),
            (None, Some(fraction)) => card(ui, 260.0, Color32::BLACK, |ui| {
                ui.add(ProgressBar::new(fraction as f32).desired_height(8.0).fill(theme::GOLD));
            }),
            (None, None) => self.player.failure().into_iter().for_each(|why| show_failed_save(ui, why)),
        });
        (UiFrame::from_egui(game_area, &self.egui, output, gpu), CursorIcon::Default)
    }

    fn is_over(&self) -> bool {
        self.is_dismissed || self.player.is_over(true)
    }
}
