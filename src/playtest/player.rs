//! What the player does, on its way into the next tick.

use std::rc::Rc;

use crate::content::Key;
use crate::recording::Run;
use crate::world::{Gesture, Held, World};

#[derive(Default)]
pub struct Player {
    gestures: Vec<Gesture>,
    /// Code from the console.
    pub commands: Vec<Rc<str>>,
    /// What is really being held, and whether the mouse has been anywhere.
    hands: Held,
    has_pointed: bool,
    /// Whether the take may have other keys down than the player has.
    is_out_of_step: bool,
}

/// Whether a gesture in the past begins another future. A modifier is more likely on its way to another window.
pub fn branches(gesture: Gesture) -> bool {
    match gesture {
        Gesture::Press(key) => !matches!(key.name(), "alt" | "ctrl" | "shift"),
        Gesture::Click(..) | Gesture::Pick { .. } => true,
        Gesture::Release(_) | Gesture::Point(_) | Gesture::Stick(_) | Gesture::Fullscreen(_) => false,
    }
}

impl Player {
    /// A gesture that is not `heard` only changes what the player is known to hold.
    pub fn gesture(&mut self, gesture: Gesture, world: &World, heard: bool) {
        world.interpret(gesture, &mut self.hands);
        self.has_pointed |= matches!(gesture, Gesture::Point(_));
        self.is_out_of_step |= !heard;
        if heard {
            // Only the last place of the mouse before each press matters.
            self.gestures.pop_if(|last| matches!((last, gesture), (Gesture::Point(_), Gesture::Point(_))));
            self.gestures.push(gesture);
        }
    }

    pub fn has_input(&self) -> bool {
        !self.gestures.is_empty() || !self.commands.is_empty()
    }

    /// Whether there is more than the mouse's moving.
    pub fn has_deeds(&self) -> bool {
        !self.commands.is_empty() || self.gestures.iter().any(|it| !matches!(it, Gesture::Point(_)))
    }

    /// Says that the world has had recorded input, and not the player's.
    pub fn fall_out_of_step(&mut self) {
        self.is_out_of_step = true;
    }

    /// Drops what was meant for a moment that has been left.
    pub fn forget_input(&mut self) {
        (self.gestures, self.commands, self.is_out_of_step) = (Vec::new(), Vec::new(), true);
    }

    /// The gestures and commands for the next tick.
    pub fn take_input(&mut self, run: &Run) -> (Vec<Gesture>, Vec<Rc<str>>) {
        if std::mem::take(&mut self.is_out_of_step) {
            self.sync_held_keys(run);
        }
        (std::mem::take(&mut self.gestures), std::mem::take(&mut self.commands))
    }

    /// Lets go of the keys that the take has down and the player does not, and brings the stick and the mouse along.
    fn sync_held_keys(&mut self, run: &Run) {
        let Held { keys, mouse, stick } = self.hands;
        let releases = Key::among(run.hands.keys & !keys).map(Gesture::Release);
        let point = self.has_pointed.then(|| Gesture::Point(mouse.as_dvec2()));
        self.gestures.splice(..0, releases.chain([Gesture::Stick(stick.as_dvec2() / 100.0)]).chain(point));
    }
}
