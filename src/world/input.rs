//! The player's input: what the window collects, what a take stores, and what scripts can query.

use glam::{DVec2, I8Vec2, I16Vec2};
use serde::{Deserialize, Serialize};

use super::{World, cutscenes, dialogue};
use crate::action::ActionId;
use crate::content::Key;

/// Raw input from the player, before the world has interpreted it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum UserInput {
    Press(Key),
    Release(Key),
    /// The mouse's position on the screen, in the game's pixels.
    Point(DVec2),
    /// Each axis runs from -1 to 1.
    Stick(DVec2),
    /// A press and a release at a point in world space.
    Click(Key, DVec2),
    /// An option of a choice, picked in a tool.
    Pick {
        prompt: u32,
        option: u32,
    },
    /// The window has entered or left full screen.
    Fullscreen(bool),
}

/// One item of a tick's input. Takes store this enum, so new variants go at the end.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Input {
    Down(Key),
    Up(Key),
    Mouse(I16Vec2),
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
}

impl Input {
    /// Returns whether the input is surely intentional. Releasing a key or moving the mouse may be
    /// incidental.
    pub fn is_deliberate(&self) -> bool {
        match self {
            Input::Down(_) | Input::Click(..) | Input::Answer { .. } => true,
            Input::Stick(tilt) => *tilt != I8Vec2::ZERO,
            Input::Up(_) | Input::Mouse(_) | Input::Fullscreen(_) | Input::Held(_) => false,
        }
    }
}

/// The state of the keys, the mouse and the stick, which carries over from scene to scene.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Held {
    pub keys: u128,
    pub mouse: I16Vec2,
    pub stick: I8Vec2,
}

impl Held {
    pub fn apply(&mut self, input: &Input) {
        match *input {
            Input::Down(key) | Input::Held(key) => self.keys |= key.bit(),
            Input::Up(key) => self.keys &= !key.bit(),
            Input::Mouse(pos) => self.mouse = pos,
            Input::Stick(tilt) => self.stick = tilt,
            Input::Click(..) | Input::Answer { .. } | Input::Fullscreen(_) => {}
        }
    }
}

/// An input event for scripts.
pub enum InputEvent {
    Key(Key),
    Click { button: Key, screen: DVec2, point: DVec2 },
    Answer { action: ActionId, option: u32 },
    Skip,
}

#[derive(Clone)]
pub struct Controls {
    pub held: Held,
    pressed: u128,
    released: u128,
    /// The exact screen position of a simulated click, until the mouse moves.
    simulated_mouse: Option<DVec2>,
    /// The input that scripts have simulated for the next tick.
    pub simulated: Vec<UserInput>,
}

impl Controls {
    pub fn new(held: Held) -> Controls {
        Controls { held, pressed: 0, released: 0, simulated_mouse: None, simulated: Vec::new() }
    }

    pub fn mouse(&self) -> DVec2 {
        self.simulated_mouse.unwrap_or(self.held.mouse.as_dvec2())
    }
}

/// Converts raw input to what it means in the world's current state, and updates `held`.
pub fn interpret(world: &World, user_input: UserInput, held: &mut Held) -> Vec<Input> {
    let press = |key: Key, screen: DVec2, point: DVec2| match dialogue::answer_for_key(world, key, screen) {
        Some(answer) => vec![answer],
        None if key == Key::MOUSE_LEFT || key == Key::MOUSE_RIGHT => {
            vec![Input::Down(key), Input::Click(key, point)]
        }
        None => vec![Input::Down(key)],
    };
    let mouse = held.mouse.as_dvec2();
    let mut inputs = match user_input {
        UserInput::Press(key) if held.keys & key.bit() != 0 => Vec::new(),
        UserInput::Press(key) => press(key, mouse, world.view().inverse_transform_point(mouse)),
        UserInput::Release(key) => vec![Input::Up(key)],
        UserInput::Pick { prompt, option } => vec![Input::Answer { prompt, option }],
        UserInput::Fullscreen(is_on) => vec![Input::Fullscreen(is_on)],
        UserInput::Point(pos) => vec![Input::Mouse(pos.round().as_i16vec2())],
        UserInput::Stick(tilt) => vec![Input::Stick((tilt * 100.0).round().as_i8vec2())],
        UserInput::Click(key, point) => {
            let screen = world.view().transform_point(point);
            [vec![Input::Mouse(screen.round().as_i16vec2())], press(key, screen, point), vec![Input::Up(key)]]
                .concat()
        }
    };
    inputs.retain(|input| {
        let before = *held;
        held.apply(input);
        *held != before || matches!(input, Input::Click(..) | Input::Answer { .. } | Input::Fullscreen(_))
    });
    inputs
}

/// Applies the player's input for this tick, and then the input that scripts have simulated.
pub fn receive(world: &mut World, inputs: &[Input]) -> Vec<InputEvent> {
    world.controls.pressed = 0;
    world.controls.released = 0;
    let mut input_events: Vec<InputEvent> =
        inputs.iter().filter_map(|input| apply_input(world, input)).collect();
    for user_input in std::mem::take(&mut world.controls.simulated) {
        for input in interpret(world, user_input, &mut { world.controls.held }) {
            input_events.extend(apply_input(world, &input));
        }
        if let UserInput::Click(_, point) = user_input {
            world.controls.simulated_mouse = Some(world.view().transform_point(point));
        }
    }
    input_events
}

fn apply_input(world: &mut World, input: &Input) -> Option<InputEvent> {
    dialogue::move_selection(world, input);
    let allowed = cutscenes::allowed_keys(world);
    let controls = &mut world.controls;
    let is_allowed = |key: Key| allowed & key.bit() != 0;
    let before = controls.held.keys;
    controls.held.apply(input);
    if !matches!(input, Input::Held(_)) {
        controls.pressed |= controls.held.keys & !before & allowed;
    }
    controls.released |= before & !controls.held.keys & allowed;
    match *input {
        Input::Mouse(_) => controls.simulated_mouse.take().and(None),
        Input::Fullscreen(is_on) => {
            world.fullscreen = is_on;
            None
        }
        Input::Answer { prompt, option } => world.cues.apply_answer(&world.time, prompt, option),
        Input::Down(key) if is_allowed(key) && !key.is_mouse() => Some(InputEvent::Key(key)),
        Input::Down(Key::ESCAPE) => Some(InputEvent::Skip),
        Input::Click(button, point) if is_allowed(button) && point.is_finite() => {
            Some(InputEvent::Click { button, screen: controls.mouse(), point })
        }
        _ => None,
    }
}

/// Returns the bit sets of the keys that are down, were pressed and were released. Keys that a cutscene
/// blocks are left out.
pub fn key_sets(world: &World) -> [u128; 3] {
    let Controls { held, pressed, released, .. } = world.controls;
    [held.keys, pressed, released].map(|keys| keys & cutscenes::allowed_keys(world))
}

/// Returns the direction of the arrow keys, WASD, the pad or the stick. Its length is at most 1.
pub fn input_direction(world: &World) -> DVec2 {
    static SIDES: std::sync::LazyLock<[u128; 4]> = std::sync::LazyLock::new(|| {
        let sides = [
            ["right", "d", "pad_right"],
            ["left", "a", "pad_left"],
            ["down", "s", "pad_down"],
            ["up", "w", "pad_up"],
        ];
        sides.map(|names| names.into_iter().filter_map(Key::named).map(Key::bit).sum())
    });
    let [right, left, down, up] = SIDES.map(|keys| f64::from(u8::from(key_sets(world)[0] & keys != 0)));
    let stick =
        if !world.cutscenes.is_empty() { DVec2::ZERO } else { world.controls.held.stick.as_dvec2() / 100.0 };
    (DVec2::new(right - left, down - up) + stick).clamp_length_max(1.0)
}
