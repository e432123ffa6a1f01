//! Reading gamepads through gilrs, and making them rumble.

use ggez::input::gamepad::gilrs::ev::filter::axis_dpad_to_button;
use ggez::input::gamepad::gilrs::ff::{BaseEffect, BaseEffectType, Effect, EffectBuilder};
use ggez::input::gamepad::gilrs::{Axis, Button, EventType, Filter, Gamepad, Gilrs, GilrsBuilder};
use glam::DVec2;

use crate::content::{Key, MAX_PADS, Settings};
use crate::devices::{Device, PadEvent, Pads};
use crate::system::terminal;
use crate::world::input::Side;
use crate::world::{UserInput, World};

const BUTTONS: [(Button, &str); 16] = [
    (Button::South, "pad_south"),
    (Button::East, "pad_east"),
    (Button::West, "pad_west"),
    (Button::North, "pad_north"),
    (Button::DPadLeft, "pad_left"),
    (Button::DPadRight, "pad_right"),
    (Button::DPadUp, "pad_up"),
    (Button::DPadDown, "pad_down"),
    (Button::Start, "pad_start"),
    (Button::Select, "pad_select"),
    (Button::LeftTrigger, "pad_left_shoulder"),
    (Button::RightTrigger, "pad_right_shoulder"),
    (Button::LeftTrigger2, "pad_left_trigger"),
    (Button::RightTrigger2, "pad_right_trigger"),
    (Button::LeftThumb, "pad_left_stick"),
    (Button::RightThumb, "pad_right_stick"),
];

pub struct Gamepads {
    gilrs: Option<Gilrs>,
    pads: Pads,
    user_inputs: Vec<UserInput>,
    /// Each pad's strength of vibration, and the effect that plays until it is dropped.
    rumbles: [(f64, Option<Effect>); MAX_PADS],
}

fn device_of(gamepad: Gamepad) -> Device {
    Device { id: gamepad.id().into(), model: gamepad.uuid() }
}

fn pad_event(event: EventType) -> Option<PadEvent> {
    let key = |button| Key::named(BUTTONS.iter().find(|(known, _)| *known == button)?.1);
    Some(match event {
        EventType::Connected => PadEvent::Connected,
        EventType::Disconnected => PadEvent::Disconnected,
        EventType::ButtonPressed(button, _) => PadEvent::Button(key(button)?, true),
        EventType::ButtonReleased(button, _) => PadEvent::Button(key(button)?, false),
        EventType::ButtonChanged(Button::LeftTrigger2, amount, _) => {
            PadEvent::Trigger(Side::Left, amount.into())
        }
        EventType::ButtonChanged(Button::RightTrigger2, amount, _) => {
            PadEvent::Trigger(Side::Right, amount.into())
        }
        EventType::AxisChanged(axis, value, _) => {
            let (side, direction) = match axis {
                Axis::LeftStickX => (Side::Left, DVec2::X),
                Axis::LeftStickY => (Side::Left, DVec2::NEG_Y),
                Axis::RightStickX => (Side::Right, DVec2::X),
                Axis::RightStickY => (Side::Right, DVec2::NEG_Y),
                _ => return None,
            };
            PadEvent::Axis(side, direction, value.into())
        }
        _ => return None,
    })
}

/// Returns `None` if the pad has no motors.
fn start_rumble(gilrs: &mut Gilrs, device: Device, strength: f64) -> Option<Effect> {
    let (id, _) = gilrs.gamepads().find(|(id, _)| usize::from(*id) == device.id)?;
    let magnitude = (strength * f64::from(u16::MAX)) as u16;
    let mut builder = EffectBuilder::new();
    for kind in [BaseEffectType::Strong { magnitude }, BaseEffectType::Weak { magnitude }] {
        builder.add_effect(BaseEffect { kind, ..BaseEffect::default() });
    }
    let effect = builder.gamepads(&[id]).finish(gilrs).ok()?;
    effect.play().ok().map(|()| effect)
}

impl Gamepads {
    pub fn open(settings: &Settings) -> Gamepads {
        // gilrs's default filters have a dead zone of their own.
        let gilrs = GilrsBuilder::new().with_default_filters(false).set_update_state(false).build().ok();
        let mut pads = Pads::default();
        let mut user_inputs = Vec::new();
        for (_, gamepad) in gilrs.iter().flat_map(Gilrs::gamepads) {
            pads.handle(device_of(gamepad), PadEvent::Connected, &mut user_inputs);
        }
        let is_wanted = settings.input.iter().any(|(.., keys)| keys.iter().any(|key| key.pad().is_some()));
        if gilrs.is_none() {
            terminal::note("note: gamepads cannot be read on this system; the game runs without them");
        } else if is_wanted && user_inputs.is_empty() {
            terminal::note("note: no gamepad is connected; one can be plugged in at any time");
        }
        Gamepads { gilrs, pads, user_inputs, rumbles: Default::default() }
    }

    /// The inputs since the last call.
    pub fn user_inputs(&mut self) -> Vec<UserInput> {
        while let Some(gilrs) = &mut self.gilrs
            && let Some(event) = gilrs.next_event().filter_ev(&axis_dpad_to_button, gilrs)
        {
            gilrs.update(&event);
            let Some(pad_event) = pad_event(event.event) else { continue };
            self.pads.handle(device_of(gilrs.gamepad(event.id)), pad_event, &mut self.user_inputs);
        }
        std::mem::take(&mut self.user_inputs)
    }

    /// Makes the pads rumble as the world says. They are still unless the game `is_playing` in real time.
    pub fn sync_to(&mut self, world: &World, is_playing: bool) {
        let Some(gilrs) = &mut self.gilrs else { return };
        for (index, (playing, wanted)) in self.rumbles.iter_mut().zip(world.controls.rumbles).enumerate() {
            let device =
                self.pads.device(index).filter(|_| is_playing && world.time.elapsed() < wanted.until);
            let strength = device.map_or(0.0, |_| wanted.strength);
            if strength != playing.0 {
                *playing = (strength, device.and_then(|device| start_rumble(gilrs, device, strength)));
            }
        }
    }
}

#[test]
fn every_pad_key_has_a_button() {
    let keys: crate::content::KeySet = BUTTONS.iter().filter_map(|(_, name)| Key::named(name)).collect();
    assert_eq!(keys, crate::content::KeySet::of_device(Some(0)));
}
