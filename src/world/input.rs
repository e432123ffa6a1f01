//! The player's input: what the window gathers, what a take stores of it, and what scripts can ask.

use glam::{DVec2, I8Vec2, I16Vec2};
use serde::{Deserialize, Serialize};

use super::{World, dialogue};
use crate::action::ActionId;
use crate::content::Key;

/// What a player does, before the world has said what it means.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum UserInput {
    Press(Key),
    Release(Key),
    /// A place on the screen, in the game's pixels.
    Point(DVec2),
    /// Each way from -1 to 1.
    Stick(DVec2),
    /// A whole click at a point of the world.
    Click(Key, DVec2),
    /// An option of a choice, picked in a tool.
    Pick {
        prompt: u32,
        option: u32,
    },
    /// The window has gone to full screen, or back.
    Fullscreen(bool),
}

/// One piece of a tick's input. Takes store these, so new kinds go at the end.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Input {
    Down(Key),
    Up(Key),
    Mouse(I16Vec2),
    Stick(I8Vec2),
    /// At a point of the world, so that it means the same after an edit has moved the camera.
    Click(Key, DVec2),
    /// For a line, the option is 0 or `REVEAL`.
    Answer {
        prompt: u32,
        option: u32,
    },
    Fullscreen(bool),
    /// A key that was down already as a moment was loaded. It is no press, or the key that loads would load again.
    Held(Key),
}

impl Input {
    /// Whether the player means something by it. Letting go of a key, or moving the mouse, may just happen.
    pub fn is_deliberate(&self) -> bool {
        match self {
            Input::Down(_) | Input::Click(..) | Input::Answer { .. } => true,
            Input::Stick(tilt) => *tilt != I8Vec2::ZERO,
            Input::Up(_) | Input::Mouse(_) | Input::Fullscreen(_) | Input::Held(_) => false,
        }
    }
}

/// What the player's hands are doing, which goes along from scene to scene.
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
            Input::Mouse(place) => self.mouse = place,
            Input::Stick(tilt) => self.stick = tilt,
            Input::Click(..) | Input::Answer { .. } | Input::Fullscreen(_) => {}
        }
    }
}

/// What a tick's input has for scripts.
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
    /// The exact place on the screen of a simulated click, until the mouse moves.
    aim: Option<DVec2>,
    /// What scripts have simulated for the next tick.
    pub simulated: Vec<UserInput>,
}

impl Controls {
    pub fn new(held: Held) -> Controls {
        Controls { held, pressed: 0, released: 0, aim: None, simulated: Vec::new() }
    }

    pub fn mouse(&self) -> DVec2 {
        self.aim.unwrap_or(self.held.mouse.as_dvec2())
    }
}

/// What a user input means now, with the player's hands as `held` says. It brings `held` up to date.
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
        UserInput::Point(place) => vec![Input::Mouse(place.round().as_i16vec2())],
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

/// Takes in the player's input for this tick, and then what scripts have simulated.
pub fn receive(world: &mut World, inputs: &[Input]) -> Vec<InputEvent> {
    (world.controls.pressed, world.controls.released) = (0, 0);
    let mut input_events: Vec<InputEvent> =
        inputs.iter().filter_map(|input| apply_input(world, input)).collect();
    for user_input in std::mem::take(&mut world.controls.simulated) {
        for input in interpret(world, user_input, &mut { world.controls.held }) {
            input_events.extend(apply_input(world, &input));
        }
        if let UserInput::Click(_, point) = user_input {
            world.controls.aim = Some(world.view().transform_point(point));
        }
    }
    input_events
}

fn apply_input(world: &mut World, input: &Input) -> Option<InputEvent> {
    dialogue::move_mark(world, input);
    let open = crate::world::cutscenes::open_keys(world);
    let (controls, is_open) = (&mut world.controls, |key: Key| open & key.bit() != 0);
    let before = controls.held.keys;
    controls.held.apply(input);
    if !matches!(input, Input::Held(_)) {
        controls.pressed |= controls.held.keys & !before & open;
    }
    controls.released |= before & !controls.held.keys & open;
    match *input {
        Input::Mouse(_) => controls.aim.take().and(None),
        Input::Fullscreen(is_on) => {
            world.fullscreen = is_on;
            None
        }
        Input::Answer { prompt, option } => world.cues.take_answer(&world.time, prompt, option),
        Input::Down(key) if is_open(key) && !key.is_mouse() => Some(InputEvent::Key(key)),
        Input::Down(Key::ESCAPE) => Some(InputEvent::Skip),
        Input::Click(button, point) if is_open(button) && point.is_finite() => {
            Some(InputEvent::Click { button, screen: controls.mouse(), point })
        }
        _ => None,
    }
}

/// The sets of keys that are down, were pressed and were released, as far as scripts may know.
pub fn key_sets(world: &World) -> [u128; 3] {
    let Controls { held, pressed, released, .. } = world.controls;
    [held.keys, pressed, released].map(|keys| keys & crate::world::cutscenes::open_keys(world))
}

/// Where the arrows, WASD, the pad or the stick point. It is never longer than 1.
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
