//! Saving anywhere: noting all that enters a scene, and playing that again in silence to get back to a saved moment.

use std::time::Instant;

use super::{Game, Orders};
use crate::saves::Order;
use crate::world::Input;

impl Game {
    /// The ticks of this scene that have been played, without those of a moment that it was loaded at.
    pub(crate) fn own_tick(&self) -> u64 {
        self.world().tick.saturating_sub(self.start.first_tick())
    }

    /// How far a saved moment has been loaded, from 0 to 1, while one is being.
    pub(crate) fn loading(&self) -> Option<f64> {
        self.host.saving.resumes_to().map(|tick| self.world().tick as f64 / tick.max(1) as f64)
    }

    /// A loaded moment leaves the window as it is.
    pub(crate) fn is_fullscreen(&self) -> bool {
        if self.start.moment.is_some() && self.own_tick() == 0 {
            self.start.fullscreen
        } else {
            self.world().fullscreen
        }
    }

    pub(super) fn note_orders(&mut self, Orders { edit, inputs, commands, kept, .. }: Orders) {
        let edit = edit.map(|changes| Order::Edit(changes.clone().into()));
        let kept = kept.map(|(name, footprint)| Order::Keep((name.to_owned(), footprint).into()));
        let orders =
            inputs.iter().copied().map(Order::Input).chain(commands.iter().cloned().map(Order::Command));
        for order in orders.chain(edit).chain(kept) {
            self.host.saving.note(self.host.world.tick + 1, order);
        }
    }

    /// Plays on towards the saved moment that is being loaded, if one is. Returns whether that is over.
    pub(crate) fn resume(&mut self, deadline: Option<Instant>) -> bool {
        let Some(last) = self.host.saving.resumes_to() else { return true };
        let output = self.take_output();
        while self.world().tick < last
            && self.host.exit.is_none()
            && deadline.is_none_or(|it| Instant::now() < it)
        {
            self.repeat_tick();
            self.take_output();
        }
        self.host.services.set_output(output);
        let is_over = self.world().tick >= last || self.host.exit.is_some();
        if is_over {
            self.host.saving.end_resuming();
        }
        is_over
    }

    fn repeat_tick(&mut self) {
        let old = self.host.saving.old_orders(self.host.world.tick + 1);
        let (mut orders, mut inputs, mut commands) = (Orders::default(), Vec::new(), Vec::new());
        for order in &old {
            match order {
                Order::Input(input) => inputs.push(*input),
                Order::Command(code) => commands.push(code.clone()),
                Order::Edit(changes) => orders.edit = Some(changes),
                Order::Keep(kept) => orders.kept = Some((&kept.0, kept.1)),
            }
        }
        self.run_tick(Orders { inputs: &inputs, commands: &commands, ..orders });
    }

    /// The input for the first tick after a loaded moment, which brings the world to this player's hands and window.
    pub(super) fn handover(&self) -> Option<Vec<Input>> {
        (self.world().tick == self.start.moment.as_ref()?.tick).then(|| {
            let mut inputs = self.host.saving.change_of_hands(self.start.held);
            inputs.push(Input::Fullscreen(self.start.fullscreen));
            inputs
        })
    }
}
