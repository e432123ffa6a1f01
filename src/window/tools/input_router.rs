//! Routing each key and click either to the tools or to the game, and never to both.

use egui::{Event, Modifiers, MouseWheelUnit};
use ggez::winit::event::{KeyEvent, MouseButton, MouseScrollDelta, WindowEvent};
use glam::DVec2;

use super::{PointerEvent, Tools, Viewport};
use crate::content::Key;
use crate::devices::{PressedKeys, Wheel};
use crate::playtest::Playtest;
use crate::window::keys;
use crate::world::UserInput;

#[derive(Default)]
pub struct InputRouter {
    wheel: Wheel,
    /// In the window's pixels.
    pointer: DVec2,
    /// The keys and buttons whose press went to the game, so their release must go there too.
    game_keys: PressedKeys,
    /// The buttons whose press went to the tools.
    /// The tools capture the pointer until all these buttons are released.
    tool_buttons: Vec<Key>,
}

impl InputRouter {
    pub fn route(&mut self, event: &WindowEvent, tools: &mut Tools, playtest: &mut Playtest) {
        let viewport = &{ tools.viewport };
        match event {
            // Keys that were already down when the window got the focus were pressed for another program.
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. } => self.key(event, tools, playtest),
            WindowEvent::MouseInput { button, state, .. } => {
                self.button(*button, state.is_pressed(), viewport, tools, playtest)
            }
            WindowEvent::CursorMoved { position, .. } => {
                self.pointer = DVec2::new(position.x, position.y);
                tools.input.events.push(Event::PointerMoved(viewport.pixel_to_point(self.pointer)));
                tools.pointer_event(PointerEvent::Move, self.pointer, playtest);
                if self.tool_buttons.is_empty()
                    && !tools.wants_pointer(viewport.pixel_to_point(self.pointer), playtest)
                {
                    self.send_mouse_pos(viewport, playtest);
                }
            }
            WindowEvent::CursorLeft { .. } if self.tool_buttons.is_empty() => {
                tools.input.events.push(Event::PointerGone)
            }
            WindowEvent::MouseWheel { delta, .. } => {
                if !tools.wants_pointer(viewport.pixel_to_point(self.pointer), playtest) {
                    self.wheel.turn(keys::wheel_steps(*delta)).for_each(|step| playtest.user_input(step));
                }
                let (unit, delta) = match *delta {
                    MouseScrollDelta::LineDelta(x, y) => (MouseWheelUnit::Line, egui::vec2(x, y)),
                    MouseScrollDelta::PixelDelta(by) => {
                        (MouseWheelUnit::Point, viewport.pixel_to_point(DVec2::new(by.x, by.y)).to_vec2())
                    }
                };
                let phase = egui::TouchPhase::Move;
                let modifiers = tools.input.modifiers;
                tools.pointer_event(
                    PointerEvent::Wheel(
                        f64::from(delta.y) / if unit == MouseWheelUnit::Line { 1.0 } else { 40.0 },
                    ),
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
                self.game_keys.release_all().for_each(|release| playtest.user_input(release));
                self.tool_buttons.clear();
                tools.pointer_event(PointerEvent::Release, self.pointer, playtest);
            }
            _ => {}
        }
    }

    fn key(&mut self, event: &KeyEvent, tools: &mut Tools, playtest: &mut Playtest) {
        let key = keys::from_event(event);
        let pressed = event.state.is_pressed();
        let repeat = event.repeat;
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
        viewport: &Viewport,
        tools: &mut Tools,
        playtest: &mut Playtest,
    ) {
        let Some((key, button)) = keys::from_button(button) else { return };
        let pos = viewport.pixel_to_point(self.pointer);
        let modifiers = tools.input.modifiers;
        tools.input.events.push(Event::PointerButton { pos, button, pressed, modifiers });
        if !pressed {
            self.tool_buttons.retain(|held| *held != key);
            self.release(key, playtest);
            tools.pointer_event(PointerEvent::Release, self.pointer, playtest);
        } else if tools.wants_pointer(pos, playtest) {
            self.tool_buttons.push(key);
            tools.pointer_event(PointerEvent::Press(key), self.pointer, playtest);
        } else if self.send_mouse_pos(viewport, playtest) {
            self.press(key, playtest);
        }
    }

    /// Sends the pointer's position to the game.
    /// Returns whether the pointer is on the game's screen, and not on the bars beside it.
    fn send_mouse_pos(&self, viewport: &Viewport, playtest: &mut Playtest) -> bool {
        let pos = viewport.screen.inverse_transform_point(self.pointer);
        let inside = pos.clamp(DVec2::ZERO, playtest.game().world().size);
        playtest.user_input(UserInput::Point(inside));
        inside == pos
    }

    fn press(&mut self, key: Key, playtest: &mut Playtest) {
        playtest.user_input(self.game_keys.press(key));
    }

    fn release(&mut self, key: Key, playtest: &mut Playtest) {
        if let Some(release) = self.game_keys.release(key) {
            playtest.user_input(release);
        }
    }
}
