//! The player's input: turning what the window collects into a take's input, and applying that to the world.

mod held;
pub mod key_map;
mod missed;
pub mod queries;

use std::collections::BTreeMap;
use std::rc::Rc;

use glam::DVec2;

pub use held::{Held, Input, Pad, Side};
pub use key_map::KeyMap;
pub use missed::Edges;

use super::{World, cutscenes, dialogue};
use crate::action::ActionId;
use crate::content::{Key, KeySet, MAX_PADS};

/// Raw input from the player, before the world has interpreted it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum UserInput {
    Press(Key),
    Release(Key),
    /// The mouse's position on the screen, in the game's pixels.
    Point(DVec2),
    /// A pad's index, and its whole state.
    Pad(usize, Pad),
    /// A pad's index, and one of its sticks.
    Stick(usize, Side, DVec2),
    /// One step of the mouse wheel, downward if true.
    Wheel(bool),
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

/// An input event for scripts.
pub enum InputEvent {
    Key(Key),
    Click { button: Key, screen: DVec2, point: DVec2 },
    Answer { action: ActionId, option: u32 },
    Captured { action: ActionId, key: Key },
    Skip,
}

/// A pad's vibration. It is only felt, so it is not part of the world's hash.
#[derive(Clone, Copy, Default)]
pub struct Rumble {
    pub strength: f64,
    /// The scene's elapsed time at which the vibration ends.
    pub until: f64,
}

#[derive(Clone, Default)]
pub struct Controls {
    pub held: Held,
    /// The keys whose latest press went to dialogue or to a capture. The game does not hear of their release.
    consumed: KeySet,
    /// What happened in this tick.
    pub edges: Edges,
    pub missed: missed::Missed,
    pub key_map: Rc<KeyMap>,
    /// The actions of `input.capture` that wait for a press and are not suspended, by their serials.
    pub captures: BTreeMap<u64, ActionId>,
    pub rumbles: [Rumble; MAX_PADS],
    /// The exact screen position of a simulated click, until the mouse moves.
    simulated_mouse: Option<DVec2>,
    /// The input that scripts have simulated for the next tick.
    pub simulated: Vec<UserInput>,
    pub(super) stick_selection: dialogue::StickSelection,
}

impl Controls {
    pub fn new(held: Held) -> Controls {
        Controls { held, ..Controls::default() }
    }

    pub fn mouse(&self) -> DVec2 {
        self.simulated_mouse.unwrap_or(self.held.mouse.as_dvec2())
    }
}

/// Converts raw input to what it means in the world's current state, and updates `held`.
pub fn interpret(world: &World, user_input: UserInput, held: &mut Held) -> Vec<Input> {
    let is_capturing = !world.controls.captures.is_empty();
    let press = |key: Key, screen: DVec2, point: DVec2| match dialogue::answer_for_key(world, key, screen) {
        Some(answer) if !is_capturing => vec![answer],
        _ if key == Key::MOUSE_LEFT || key == Key::MOUSE_RIGHT => {
            vec![Input::Down(key), Input::Click(key, point)]
        }
        _ => vec![Input::Down(key)],
    };
    let mouse = held.mouse.as_dvec2();
    let mut inputs = match user_input {
        UserInput::Press(key) if held.keys.contains(key) => Vec::new(),
        UserInput::Press(key) => press(key, mouse, world.view().inverse_transform_point(mouse)),
        UserInput::Release(key) => vec![Input::Up(key)],
        UserInput::Pick { prompt, option } => vec![Input::Answer { prompt, option }],
        UserInput::Fullscreen(is_on) => vec![Input::Fullscreen(is_on)],
        UserInput::Point(pos) => vec![Input::Mouse(pos.round().as_i16vec2())],
        UserInput::Wheel(is_down) => {
            Vec::from_iter(world.cues.choice_on_screen(&world.time).map(|_| Input::Wheel(is_down)))
        }
        UserInput::Pad(index, pad) => vec![Input::Pad(index as u8, pad)],
        UserInput::Stick(index, side, tilt) => {
            let mut pad = held.pads[index];
            pad.set_stick(side, tilt);
            pad.is_connected = true;
            vec![Input::Pad(index as u8, pad)]
        }
        UserInput::Click(key, point) => {
            let screen = world.view().transform_point(point);
            [vec![Input::Mouse(screen.round().as_i16vec2())], press(key, screen, point), vec![Input::Up(key)]]
                .concat()
        }
    };
    inputs.retain(|input| {
        let before = *held;
        held.apply(input);
        *held != before
            || matches!(
                input,
                Input::Click(..) | Input::Answer { .. } | Input::Fullscreen(_) | Input::Wheel(_)
            )
    });
    inputs
}

/// Applies the player's input for this tick, and then the input that scripts have simulated.
pub fn receive(world: &mut World, inputs: &[Input]) -> Vec<InputEvent> {
    world.controls.edges = Edges::default();
    world.controls.missed.begin_tick(&world.time);
    if inputs.is_empty() && world.controls.simulated.is_empty() {
        return Vec::new();
    }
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
    let before = world.controls.held.keys;
    world.controls.held.apply(input);
    let is_heard =
        |world: &World, key| (cutscenes::allowed_keys(world) & !world.controls.consumed).contains(key);
    match *input {
        Input::Down(key) => return press(world, key, !before.contains(key)),
        Input::Up(key) => {
            if before.contains(key) && is_heard(world, key) {
                add_edge(world, key, false);
            }
            world.controls.consumed.remove(key);
        }
        Input::Click(button, point) if is_heard(world, button) && point.is_finite() => {
            return Some(InputEvent::Click { button, screen: world.controls.mouse(), point });
        }
        Input::Mouse(mouse) => {
            world.controls.simulated_mouse = None;
            dialogue::select_by_mouse(world, mouse.as_dvec2());
        }
        Input::Stick(_) | Input::Pad(..) => dialogue::select_by_stick(world),
        Input::Wheel(is_down) => dialogue::scroll_choice(world, if is_down { 1 } else { -1 }),
        Input::Fullscreen(is_on) => world.fullscreen = is_on,
        Input::Answer { prompt, option } => return world.cues.apply_answer(&world.time, prompt, option),
        Input::Click(..) | Input::Held(_) => {}
    }
    None
}

/// Gives a press to the oldest capture, or else to a choice, or else to the game.
fn press(world: &mut World, key: Key, was_up: bool) -> Option<InputEvent> {
    if let Some((_, action)) = world.controls.captures.pop_first() {
        world.controls.consumed.insert(key);
        return Some(InputEvent::Captured { action, key });
    }
    if dialogue::select_by_key(world, key) {
        world.controls.consumed.insert(key);
        return None;
    }
    if !cutscenes::allowed_keys(world).contains(key) {
        return world.controls.key_map.is_bound_to(key_map::SKIP, key).then_some(InputEvent::Skip);
    }
    if was_up {
        add_edge(world, key, true);
    }
    (!key.is_mouse()).then_some(InputEvent::Key(key))
}

fn add_edge(world: &mut World, key: Key, is_down: bool) {
    world.controls.edges.add(key, is_down);
    world.controls.missed.add(&world.time, key, is_down);
}
