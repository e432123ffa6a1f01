//! Numbers the gamepads, and converts their events to user inputs.

use glam::DVec2;

use crate::content::{Key, KeySet, MAX_PADS};
use crate::world::UserInput;
use crate::world::input::{Pad, Side};

/// A stick at rest is never quite in the middle.
const DEAD_ZONE: f64 = 0.15;

#[derive(Clone, Copy, PartialEq)]
pub struct Device {
    /// The system's id, which may be a new one after the pad is plugged in again.
    pub id: usize,
    /// The same for all pads of one model.
    pub model: [u8; 16],
}

#[derive(Clone, Copy)]
pub enum PadEvent {
    Connected,
    Disconnected,
    /// A button, as a key of the first pad, and whether it is down.
    Button(Key, bool),
    /// How far a trigger is pulled, from 0 to 1.
    Trigger(Side, f64),
    /// How far a stick is tilted along one of its axes.
    Axis(Side, DVec2, f64),
}

struct Slot {
    device: Device,
    /// The sticks before the dead zone is applied.
    tilts: [DVec2; 2],
    pad: Pad,
}

/// A slot's index is its pad's index. The slot of an unplugged pad is kept for that pad's return.
#[derive(Default)]
pub struct Pads(Vec<Slot>);

/// The result's length rises from 0 at the edge of the dead zone to 1 at full tilt.
fn apply_dead_zone(stick: DVec2) -> DVec2 {
    stick.normalize_or_zero() * ((stick.length() - DEAD_ZONE) / (1.0 - DEAD_ZONE)).clamp(0.0, 1.0)
}

impl Pads {
    /// Returns the device that has this index, if it is connected.
    pub fn device(&self, index: usize) -> Option<Device> {
        self.0.get(index).filter(|slot| slot.pad.is_connected).map(|slot| slot.device)
    }

    /// Returns the index for a pad that has been plugged in: its old one, or else the first that is free.
    fn connect(&mut self, device: Device) -> Option<usize> {
        let free = || self.0.iter().enumerate().filter(|(_, slot)| !slot.pad.is_connected);
        let old = free().find(|(_, slot)| slot.device == device);
        let found = old
            .or_else(|| free().find(|(_, slot)| slot.device.model == device.model))
            .or_else(|| free().next());
        let index = Some(found.map_or(self.0.len(), |(index, _)| index)).filter(|index| *index < MAX_PADS)?;
        let mut slot = Slot { device, tilts: Default::default(), pad: Pad::default() };
        slot.pad.is_connected = true;
        self.0.splice(index..self.0.len().min(index + 1), [slot]);
        Some(index)
    }

    pub fn handle(&mut self, device: Device, event: PadEvent, user_inputs: &mut Vec<UserInput>) {
        let known = self.0.iter().position(|slot| slot.pad.is_connected && slot.device.id == device.id);
        let is_new = known.is_none() && matches!(event, PadEvent::Connected);
        let Some(index) = (if is_new { self.connect(device) } else { known }) else { return };
        let Slot { tilts, pad, .. } = &mut self.0[index];
        let before = *pad;
        match event {
            PadEvent::Disconnected => {
                *pad = Pad::default();
                user_inputs.extend(KeySet::of_device(Some(index)).iter().map(UserInput::Release));
            }
            PadEvent::Button(key, true) => user_inputs.push(UserInput::Press(key.on_pad(index))),
            PadEvent::Button(key, false) => user_inputs.push(UserInput::Release(key.on_pad(index))),
            PadEvent::Trigger(side, amount) => pad.set_trigger(side, amount),
            PadEvent::Axis(side, direction, value) => {
                let tilt = &mut tilts[side as usize];
                *tilt = tilt.reject_from_normalized(direction) + direction * value;
                pad.set_stick(side, apply_dead_zone(*tilt));
            }
            PadEvent::Connected => {}
        }
        if is_new || *pad != before {
            // A stick sends many events in one frame, and only its last position matters.
            user_inputs.pop_if(|last| matches!(last, UserInput::Pad(other, _) if *other == index));
            user_inputs.push(UserInput::Pad(index, *pad));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::content::Player;
    use crate::world::input::{self, queries};
    use crate::world::{Held, World};

    /// Plays events, each with its device's id, and returns the world that has received them.
    fn play(events: &[(usize, PadEvent)]) -> World {
        let mut pads = Pads::default();
        let mut user_inputs = Vec::new();
        for (id, event) in events {
            pads.handle(Device { id: *id, model: [*id as u8 % 10; 16] }, *event, &mut user_inputs);
        }
        let mut world = World::new(DVec2::ONE, 60.0, 0, Held::default());
        world.controls.simulated = user_inputs;
        input::receive(&mut world, &[]);
        world
    }

    fn player(number: i64) -> Player {
        Player::numbered(number).unwrap()
    }

    fn pads_with_keys_down(world: &World) -> Vec<usize> {
        queries::keys_down(world).iter().filter_map(Key::pad).collect()
    }

    fn south() -> PadEvent {
        PadEvent::Button(Key::named("pad_south").unwrap(), true)
    }

    #[test]
    fn unplugging_a_pad_releases_only_its_own_keys_and_sticks() {
        let tilt = PadEvent::Axis(Side::Left, DVec2::X, 1.0);
        let both = [PadEvent::Connected, south(), tilt].map(|event| [(0, event), (1, event)]).concat();
        let world = play(&[both, vec![(0, PadEvent::Disconnected)]].concat());
        assert_eq!(pads_with_keys_down(&world), [1]);
        assert_eq!([1, 2].map(|it| queries::direction(&world, player(it))), [DVec2::ZERO, DVec2::X]);
        assert_eq!([1, 2].map(|it| queries::is_connected(&world, player(it))), [false, true]);
    }

    #[test]
    fn a_pad_gets_its_old_number_back_also_under_a_new_id() {
        for id in [1, 11] {
            let both =
                [PadEvent::Connected, PadEvent::Disconnected].map(|event| [(0, event), (1, event)]).concat();
            let world = play(&[both, vec![(id, PadEvent::Connected), (id, south())]].concat());
            assert_eq!(pads_with_keys_down(&world), [1]);
        }
    }

    #[test]
    fn a_pad_past_the_limit_is_ignored() {
        let events: Vec<_> =
            (0..=MAX_PADS).flat_map(|id| [(id, PadEvent::Connected), (id, south())]).collect();
        assert_eq!(pads_with_keys_down(&play(&events)), Vec::from_iter(0..MAX_PADS));
    }

    #[test]
    fn the_dead_zone_is_applied_once_and_a_trigger_is_analog() {
        let world = play(&[
            (0, PadEvent::Connected),
            (0, PadEvent::Axis(Side::Left, DVec2::X, 0.1)),
            (0, PadEvent::Axis(Side::Right, DVec2::NEG_Y, 0.575)),
            (0, PadEvent::Trigger(Side::Right, 0.25)),
        ]);
        assert_eq!(queries::direction(&world, player(1)), DVec2::ZERO);
        assert_eq!(queries::aim(&world, player(1)), DVec2::new(0.0, -0.5));
        assert_eq!(queries::trigger(&world, player(1), Side::Right), 0.25);
    }
}
