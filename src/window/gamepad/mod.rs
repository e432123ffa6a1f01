//! Reading gamepads through gilrs, and making them rumble.

mod pads;

use ggez::input::gamepad::gilrs::ev::filter::axis_dpad_to_button;
use ggez::input::gamepad::gilrs::ff::{BaseEffect, BaseEffectType, Effect, EffectBuilder};
use ggez::input::gamepad::gilrs::{EventType, Filter, Gamepad, Gilrs, GilrsBuilder};

use crate::content::{MAX_PADS, Settings};
use crate::system::terminal;
use crate::world::{UserInput, World};
use pads::{Device, PadEvent, Pads};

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
            let pad_event = match event.event {
                EventType::Connected => PadEvent::Connected,
                EventType::Disconnected => PadEvent::Disconnected,
                EventType::ButtonPressed(button, _) => PadEvent::Button(button, true),
                EventType::ButtonReleased(button, _) => PadEvent::Button(button, false),
                EventType::ButtonChanged(button, amount, _) => PadEvent::Pressure(button, amount),
                EventType::AxisChanged(axis, value, _) => PadEvent::Axis(axis, value),
                _ => continue,
            };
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
