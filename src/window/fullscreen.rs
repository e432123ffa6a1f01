//! Keeping the window and `game.fullscreen` in sync, whichever of the two changes.

use ggez::winit::event::WindowEvent;
use ggez::winit::window::{self, Window};

use super::keys;
use crate::content::Key;
use crate::world::UserInput;

#[derive(Default)]
pub struct Fullscreen {
    /// The last value of `game.fullscreen` that was seen.
    wanted: bool,
    /// Whether the window is in full screen, as far as the game knows.
    reported: bool,
    is_alt_down: bool,
}

fn set(window: &Window, is_on: bool) {
    window.set_fullscreen(is_on.then_some(window::Fullscreen::Borderless(None)));
}

impl Fullscreen {
    /// Handles Alt+Enter, and returns whether the event was Alt+Enter.
    pub fn handle_event(&mut self, event: &WindowEvent, window: &Window) -> bool {
        match event {
            WindowEvent::ModifiersChanged(modifiers) => self.is_alt_down = modifiers.state().alt_key(),
            WindowEvent::KeyboardInput { event, is_synthetic, .. }
                if self.is_alt_down
                    && event.state.is_pressed()
                    && keys::from_event(event) == Key::named("enter") =>
            {
                if !event.repeat && !is_synthetic {
                    set(window, window.fullscreen().is_none());
                }
                return true;
            }
            _ => {}
        }
        false
    }

    /// Updates the window if `game.fullscreen` has changed.
    pub fn sync_to(&mut self, wanted: bool, window: &Window) {
        if std::mem::replace(&mut self.wanted, wanted) != wanted {
            set(window, wanted);
            self.reported = wanted;
        }
    }

    /// Reports whether the player has toggled full screen since the last call, by Alt+Enter or through the
    /// system.
    pub fn user_input(&mut self, window: &Window) -> Option<UserInput> {
        let is_on = window.fullscreen().is_some();
        (std::mem::replace(&mut self.reported, is_on) != is_on).then_some(UserInput::Fullscreen(is_on))
    }
}
