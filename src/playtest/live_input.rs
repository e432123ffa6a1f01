//! The player's input, queued for the next tick.

use std::rc::Rc;

use crate::recording::Run;
use crate::world::{Held, UserInput, World, input};

#[derive(Default)]
pub struct LiveInput {
    user_inputs: Vec<UserInput>,
    /// Code from the console.
    pub commands: Vec<Rc<str>>,
    /// What the player is really holding.
    held_input: Held,
    has_mouse_moved: bool,
    /// Whether the keys that are down in the take may differ from the keys that the player holds.
    is_out_of_sync: bool,
}

/// Whether a user input in the past branches the timeline.
/// A modifier key does not, since it is more likely part of a shortcut to switch windows.
pub fn branches(user_input: UserInput) -> bool {
    match user_input {
        UserInput::Press(key) => !matches!(key.general().name(), "alt" | "ctrl" | "shift"),
        UserInput::Click(..) | UserInput::Pick { .. } => true,
        UserInput::Release(_)
        | UserInput::Point(_)
        | UserInput::Pad(..)
        | UserInput::Stick(..)
        | UserInput::Wheel(_)
        | UserInput::Fullscreen(_) => false,
    }
}

impl LiveInput {
    /// A user input that is not accepted only updates `held_input`.
    pub fn user_input(&mut self, user_input: UserInput, world: &World, is_accepted: bool) {
        input::interpret(world, user_input, &mut self.held_input);
        self.has_mouse_moved |= matches!(user_input, UserInput::Point(_));
        self.is_out_of_sync |= !is_accepted;
        if is_accepted {
            // Only the mouse's last position before each press matters.
            self.user_inputs
                .pop_if(|last| matches!((last, user_input), (UserInput::Point(_), UserInput::Point(_))));
            self.user_inputs.push(user_input);
        }
    }

    pub fn has_input(&self) -> bool {
        !self.user_inputs.is_empty() || !self.commands.is_empty()
    }

    /// Whether any input other than mouse movement is queued.
    pub fn has_deliberate_input(&self) -> bool {
        !self.commands.is_empty() || self.user_inputs.iter().any(|it| !matches!(it, UserInput::Point(_)))
    }

    /// Call this when the world gets recorded input instead of the player's.
    pub fn mark_out_of_sync(&mut self) {
        self.is_out_of_sync = true;
    }

    /// Drops the queued input, which was meant for a moment that the playtest has left.
    pub fn clear_pending(&mut self) {
        self.user_inputs = Vec::new();
        self.commands = Vec::new();
        self.is_out_of_sync = true;
    }

    /// The user inputs and commands for the next tick.
    pub fn take_input(&mut self, run: &Run) -> (Vec<UserInput>, Vec<Rc<str>>) {
        if std::mem::take(&mut self.is_out_of_sync) {
            self.sync_held_keys(run);
        }
        (std::mem::take(&mut self.user_inputs), std::mem::take(&mut self.commands))
    }

    /// Releases the keys that are down in the take but not held by the player, and updates the pads and the
    /// mouse.
    fn sync_held_keys(&mut self, run: &Run) {
        let Held { keys, mouse, pads } = self.held_input;
        let releases = (run.held_input.keys & !keys).iter().map(UserInput::Release);
        let point = self.has_mouse_moved.then(|| UserInput::Point(mouse.as_dvec2()));
        let pads = pads.into_iter().enumerate().map(|(index, pad)| UserInput::Pad(index, pad));
        self.user_inputs.splice(..0, releases.chain(pads).chain(point));
    }
}
