//! The order of a tick.

use std::rc::Rc;

use super::Game;
use crate::content::Changes;
use crate::lua::Lua;
use crate::script::{Host, Reloaded};
use crate::world::{Footprint, Input};

/// All that enters the world in a tick.
#[derive(Clone, Copy, Default)]
pub struct Orders<'a> {
    pub edit: Option<&'a Changes>,
    pub inputs: &'a [Input],
    /// Code from the console.
    pub commands: &'a [Rc<str>],
    /// The name of an entity, and where it is held.
    pub kept: Option<(&'a str, Footprint)>,
    /// The name of one whose footprint is wanted. This changes nothing.
    pub watched: Option<&'a str>,
}

/// What a tick has to tell.
#[derive(Default)]
pub struct Report {
    pub reloaded: Reloaded,
    pub footprint: Option<Footprint>,
}

impl Game {
    /// Runs one tick of this scene. If the scene faults or leaves in it, no more of it is run.
    pub(crate) fn step(&mut self, orders: Orders) -> Report {
        let inputs = self.handover().map(|first| [&first, orders.inputs].concat());
        let orders = Orders { inputs: inputs.as_deref().unwrap_or(orders.inputs), ..orders };
        if self.setup.sync_test { self.run_tick_twice(orders) } else { self.run_tick(orders) }
    }

    pub(super) fn run_tick(&mut self, orders: Orders) -> Report {
        self.note_orders(orders);
        let Orders { edit, inputs, commands, kept, watched } = orders;
        let (mut report, mut notices) = (Report::default(), Vec::new());
        // Entities removed by now are in this tick's "leave" events at the latest.
        let removed = self.host.take_removed();
        self.host.begin(&self.lua);
        self.phase("input and edits", |host, lua| {
            lua.excuse(|| host.world.begin_tick());
            notices = host.world.receive(inputs);
            report.reloaded = edit.map(|changes| host.reload(lua, changes)).unwrap_or_default();
        });
        self.phase("motions and moves", |host, lua| {
            host.world.run_clock();
            host.advance(lua);
            host.refresh_drawings(lua);
        });
        self.phase("riders", |host, lua| lua.excuse(|| host.world.carry_riders(true)));
        self.phase("tasks", |host, lua| host.settle(lua, false));
        self.phase("handlers", |host, lua| {
            host.deliver_input(lua, notices);
            host.skip_waiting_lines(lua);
            for code in commands {
                host.run_command(lua, code);
            }
            host.deliver_happenings(lua);
            host.settle(lua, false);
        });
        self.phase("updates", |host, lua| {
            host.run_updates(lua);
            host.settle(lua, false);
        });
        self.phase("bodies", |Host { world, .. }, lua| {
            lua.excuse(|| world.move_bodies());
            if let Some((id, footprint)) =
                kept.and_then(|(name, at)| Some((world.entities.names().first(name)?, at)))
            {
                world.hold_to(id, footprint);
            }
            report.footprint =
                watched.and_then(|name| world.entities.names().first(name)).map(|id| world.footprint(id));
        });
        self.phase("overlaps", |host, lua| {
            lua.excuse(|| host.world.find_overlaps());
            host.deliver_happenings(lua);
            host.settle(lua, false);
        });
        self.phase("camera and sprites", |host, lua| {
            host.world.follow_with_camera(if host.world.still { 0.0 } else { host.world.step() });
            host.world.choose_gaits();
            host.settle(lua, true);
            host.review_skip();
        });
        self.host.finish(&self.lua);
        self.host.let_go(removed);
        self.host.services.count_tick();
        report
    }

    /// Runs `start`, and what it makes due before the first tick.
    pub(super) fn time_zero(&mut self, start: impl FnOnce(&mut Host, &Lua)) {
        self.host.begin(&self.lua);
        self.phase("", start);
        self.phase("", |host, lua| {
            host.settle(lua, true);
            host.world.follow_with_camera(0.0);
        });
        self.host.finish(&self.lua);
    }

    #[inline]
    fn phase(&mut self, name: &'static str, work: impl FnOnce(&mut Host, &Lua)) {
        self.host.leave_in_test(&self.lua);
        if self.host.exit.is_none() {
            let began = self.host.services.start_lap();
            work(&mut self.host, &self.lua);
            if let Some(began) = began {
                self.host.services.clock_phase(name, began);
            }
        }
    }
}
