//! The input that a take stores, and the state of the devices that it adds up to.

use glam::{DVec2, I8Vec2, I16Vec2};
use serde::{Deserialize, Serialize};

use crate::content::{Key, KeySet, MAX_PADS};

/// A stick's axis or a trigger is stored in hundredths.
const STEPS: f64 = 100.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Side {
    Left,
    Right,
}

impl Side {
    pub const NAMES: [(&str, Side); 2] = [("left", Side::Left), ("right", Side::Right)];
}

/// The state of a gamepad, except for its buttons. Takes store this struct.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Pad {
    sticks: [I8Vec2; 2],
    triggers: [u8; 2],
    pub is_connected: bool,
}

impl Pad {
    /// Each axis runs from -1 to 1.
    pub fn stick(&self, side: Side) -> DVec2 {
        self.sticks[side as usize].as_dvec2() / STEPS
    }

    pub fn set_stick(&mut self, side: Side, tilt: DVec2) {
        self.sticks[side as usize] = (tilt.clamp_length_max(1.0) * STEPS).round().as_i8vec2();
    }

    /// From 0 to 1.
    pub fn trigger(&self, side: Side) -> f64 {
        (f64::from(self.triggers[side as usize]) / STEPS).min(1.0)
    }

    pub fn set_trigger(&mut self, side: Side, amount: f64) {
        self.triggers[side as usize] = (amount * STEPS).round() as u8;
    }
}

/// One item of a tick's input. Takes store this enum, so new variants go at the end.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Input {
    Down(Key),
    Up(Key),
    Mouse(I16Vec2),
    /// The first pad's left stick, in takes of versions 1 and 2.
    Stick(I8Vec2),
    /// The point is in world space, so that the click means the same after an edit has moved the camera.
    Click(Key, DVec2),
    /// For a line, the option is 0 or `REVEAL`.
    Answer {
        prompt: u32,
        option: u32,
    },
    Fullscreen(bool),
    /// A key that was already down when a saved moment was loaded. It does not count as a press, because
    /// otherwise the key that loads a game would load it again.
    Held(Key),
    /// A pad's index, and its new state.
    Pad(u8, Pad),
    /// One step of the mouse wheel over a choice, downward if true.
    Wheel(bool),
}

impl Input {
    /// Returns whether the input is surely intentional. Releasing a key or moving the mouse may be
    /// incidental.
    pub fn is_deliberate(&self) -> bool {
        match self {
            Input::Down(_) | Input::Click(..) | Input::Answer { .. } => true,
            Input::Stick(tilt) => *tilt != I8Vec2::ZERO,
            Input::Pad(_, pad) => pad.sticks != [I8Vec2::ZERO; 2],
            Input::Up(_) | Input::Mouse(_) | Input::Fullscreen(_) | Input::Held(_) | Input::Wheel(_) => false,
        }
    }
}

/// The state of the keys, the mouse and the pads, which carries over from scene to scene.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "StoredHeld", into = "StoredHeld")]
pub struct Held {
    pub keys: KeySet,
    pub mouse: I16Vec2,
    pub pads: [Pad; MAX_PADS],
}

/// The part of `Held` that a scene's `Start` stores. The rest has a record of its own.
#[derive(Serialize, Deserialize)]
struct StoredHeld {
    keys: u128,
    mouse: I16Vec2,
    stick: I8Vec2,
}

impl From<StoredHeld> for Held {
    fn from(StoredHeld { keys, mouse, stick }: StoredHeld) -> Held {
        let mut held = Held { keys: KeySet([keys, 0]), mouse, ..Held::default() };
        held.apply(&Input::Stick(stick));
        held
    }
}

impl From<Held> for StoredHeld {
    fn from(Held { keys, mouse, pads }: Held) -> StoredHeld {
        StoredHeld { keys: keys.0[0], mouse, stick: pads[0].sticks[0] }
    }
}

impl Held {
    pub fn apply(&mut self, input: &Input) {
        match *input {
            Input::Down(key) | Input::Held(key) => {
                self.keys.insert(key);
                if let Some(pad) = key.pad() {
                    self.pads[pad].is_connected = true;
                }
            }
            Input::Up(key) => _ = self.keys.remove(key),
            Input::Mouse(pos) => self.mouse = pos,
            Input::Stick(tilt) => self.pads[0].sticks[0] = tilt,
            Input::Pad(index, state) => {
                if let Some(pad) = self.pads.get_mut(usize::from(index)) {
                    *pad = state;
                }
            }
            Input::Click(..) | Input::Answer { .. } | Input::Fullscreen(_) | Input::Wheel(_) => {}
        }
    }

    /// Returns the inputs that change this state into another, with no key counting as pressed.
    pub fn changes_to(&self, other: &Held) -> Vec<Input> {
        let mut inputs: Vec<Input> = (self.keys & !other.keys).iter().map(Input::Up).collect();
        inputs.extend((other.keys & !self.keys).iter().map(Input::Held));
        inputs.extend((self.mouse != other.mouse).then_some(Input::Mouse(other.mouse)));
        let changed = (0..).zip(other.pads).filter(|(index, pad)| self.pads[usize::from(*index)] != *pad);
        inputs.extend(changed.map(|(index, pad)| Input::Pad(index, pad)));
        inputs
    }

    /// Returns the inputs that restore what is lost when this state is serialized.
    pub fn unstored(&self) -> Vec<Input> {
        Held::from(StoredHeld::from(*self)).changes_to(self)
    }
}
