//! Deciding whether a key or a click is meant for the tools or for the game. Neither hears the other's.

use egui::{Event, Modifiers, MouseWheelUnit};
use ggez::winit::event::{KeyEvent, MouseButton, MouseScrollDelta, WindowEvent};
use glam::DVec2;

use super::{Stage, Tools, Touch};
use crate::content::Key;
use crate::playtest::Playtest;
use crate::window::keys::{self, Pressed};
use crate::world::UserInput;

#[derive(Default)]
pub struct Hands {
    /// In the window's pixels.
    pointer: DVec2,
    /// The keys and buttons whose press went to the game, so that their release must.
    playing: Pressed,
    /// The buttons whose press went to the tools, which keep the pointer until all are let go.
    working: Vec<Key>,
}

impl Hands {
    pub fn route(&mut self, event: &WindowEvent, tools: &mut Tools, playtest: &mut Playtest) {
        let stage = &{ tools.stage };
        match event {
            // Keys that were already down when the window got the focus were pressed for another program.
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. } => self.key(event, tools, playtest),
            WindowEvent::MouseInput { button, state, .. } => {
                self.button(*button, state.is_pressed(), stage, tools, playtest)
            }
            WindowEvent::CursorMoved { position, .. } => {
                self.pointer = DVec2::new(position.x, position.y);
                tools.input.events.push(Event::PointerMoved(stage.point(self.pointer)));
                tools.touch(Touch::Move, self.pointer, playtest);
                if self.working.is_empty() && !tools.wants_pointer(stage.point(self.pointer), playtest) {
                    self.point(stage, playtest);
                }
            }
            WindowEvent::CursorLeft { .. } if self.working.is_empty() => {
                tools.input.events.push(Event::PointerGone)
            }
            WindowEvent::MouseWheel { delta, .. } => {
                let (unit, delta) = match *delta {
                    MouseScrollDelta::LineDelta(x, y) => (MouseWheelUnit::Line, egui::vec2(x, y)),
                    MouseScrollDelta::PixelDelta(by) => {
                        (MouseWheelUnit::Point, stage.point(DVec2::new(by.x, by.y)).to_vec2())
                    }
                };
                let (phase, modifiers) = (egui::TouchPhase::Move, tools.input.modifiers);
                tools.touch(
                    Touch::Wheel(f64::from(delta.y) / if unit == MouseWheelUnit::Line { 1.0 } else { 40.0 }),
                    self.pointer,
                    playtest,
                );
                tools.input.events.push(Event::MouseWheel { unit, delta, phase, modifiers });
            }
            WindowEvent::ModifiersChanged(modifiers) => {
                let held = modifiers.state();
                let mac_cmd = cfg!(target_os = "macos") && held.super_key();
                let (alt, ctrl, shift) = (held.alt_key(), held.control_key(), held.shift_key());
                tools.input.modifiers = Modifiers { alt, ctrl, shift, mac_cmd, command: ctrl || mac_cmd };
            }
            WindowEvent::Focused(false) => {
                self.playing.release_all().for_each(|release| playtest.user_input(release));
                self.working.clear();
                tools.touch(Touch::Release, self.pointer, playtest);
            }
            _ => {}
        }
    }

    fn key(&mut self, event: &KeyEvent, tools: &mut Tools, playtest: &mut Playtest) {
        let (key, pressed, repeat) = (keys::of_event(event), event.state.is_pressed(), event.repeat);
        if pressed && key.is_some_and(|key| tools.shortcut(key, keys::for_egui(event), repeat, playtest)) {
            return;
        }
        if tools.wants_keys() || !pressed {
            let modifiers = tools.input.modifiers;
            let stroke = |key| Event::Key { key, physical_key: None, pressed, repeat, modifiers };
            tools.input.events.extend(keys::for_egui(event).map(stroke));
            let typed = event.text.as_ref().filter(|text| !text.contains(char::is_control));
            let typed = typed.filter(|_| pressed && !modifiers.command);
            tools.input.events.extend(typed.map(|text| Event::Text(text.to_string())));
        }
        match key {
            Some(key) if !pressed => self.release(key, playtest),
            Some(key) if !repeat && !tools.wants_keys() => self.press(key, playtest),
            _ => {}
        }
    }

    fn button(
        &mut self,
        button: MouseButton,
        pressed: bool,
        stage: &Stage,
        tools: &mut Tools,
        playtest: &mut Playtest,
    ) {
        let Some((key, button)) = keys::of_button(button) else { return };
        let (pos, modifiers) = (stage.point(self.pointer), tools.input.modifiers);
        tools.input.events.push(Event::PointerButton { pos, button, pressed, modifiers });
        if !pressed {
            self.working.retain(|held| *held != key);
            self.release(key, playtest);
            tools.touch(Touch::Release, self.pointer, playtest);
        } else if tools.wants_pointer(pos, playtest) {
            self.working.push(key);
            tools.touch(Touch::Press(key), self.pointer, playtest);
        } else if self.point(stage, playtest) {
            self.press(key, playtest);
        }
    }

    /// Tells the game where the pointer is, and says whether that is on its screen and not on the bars beside it.
    fn point(&self, stage: &Stage, playtest: &mut Playtest) -> bool {
        let place = stage.screen.inverse_transform_point(self.pointer);
        let inside = place.clamp(DVec2::ZERO, playtest.game().world().size);
        playtest.user_input(UserInput::Point(inside));
        inside == place
    }

    fn press(&mut self, key: Key, playtest: &mut Playtest) {
        playtest.user_input(self.playing.press(key));
    }

    fn release(&mut self, key: Key, playtest: &mut Playtest) {
        if let Some(release) = self.playing.release(key) {
            playtest.user_input(release);
        }
    }
}
