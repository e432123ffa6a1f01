//! Runs the phases of a tick in order.

use super::Game;
use crate::lua::Lua;
use crate::reload::{self, Reloaded};
use crate::script::objects::{console, events, leaving, saved_games, skipping, testing, tracing, updates};
use crate::script::{Host, scheduler};
use crate::take::Event;
use crate::world::body::riding;
use crate::world::{
    Input, Pose, Setting, animation, body, camera, effects, input, listeners, local_time, pose, resuming,
    slices,
};

/// The results of a tick that its caller needs.
#[derive(Default)]
pub struct Report {
    pub reloaded: Reloaded,
    pub pose: Option<Pose>,
}

/// Applies the settings that an earlier load recorded, and stores the player's changes to fullscreen mode.
fn apply_settings(host: &mut Host, lua: &Lua, events: &[Event]) {
    for event in events {
        match event {
            Event::Setting(setting) => {
                drop(lua.scope(|| saved_games::apply_setting(host, lua, setting.clone())))
            }
            Event::Input(Input::Fullscreen(is_on)) => {
                host.saving.store_setting(Setting::Fullscreen(*is_on), &host.services.store)
            }
            _ => {}
        }
    }
}

impl Game {
    /// Runs one tick of this scene with the given events. If the scene faults or leaves, the rest of the tick is
    /// skipped. The report has the pose of the entity named `watched`.
    pub(crate) fn step(&mut self, events: &[Event], watched: Option<&str>) -> Report {
        for event in events {
            if let Event::Edit(changes) = event {
                self.files.edit(changes);
            }
        }
        let after_load = self.events_after_load().map(|first| [&first, events].concat());
        let events = after_load.as_deref().unwrap_or(events);
        let report = if self.setup.sync_test {
            self.run_tick_twice(events, watched)
        } else {
            self.run_tick(events, watched)
        };
        if self.fault().is_some() {
            self.reload_without_old_files();
        }
        report
    }

    pub(super) fn run_tick(&mut self, events: &[Event], watched: Option<&str>) -> Report {
        let mut report = Report::default();
        let mut input_events = Vec::new();
        self.host.saving.note(self.host.world.time.tick + 1, events);
        // Entities that were removed before this point get their "leave" events in this tick at the latest.
        let removed = self.host.objects.entities.take_removed();
        self.host.begin(&self.lua, true);
        self.phase("input and edits", |host, lua| {
            apply_settings(host, lua, events);
            if let Some(rescaled) = local_time::update_scales(&mut host.world) {
                host.scheduler.rescale_sleeps(&host.world, &rescaled);
            }
            lua.without_timeout(|| host.world.begin_tick());
            let inputs: Vec<Input> = events.iter().filter_map(Event::input).collect();
            leaving::update_exit_guard(host, || inputs.iter().any(Input::is_deliberate));
            input_events = input::receive(&mut host.world, &inputs);
            for event in events {
                if let Event::Edit(changes) = event {
                    report.reloaded = tracing::untraced(host, lua, |host| reload::apply(host, lua, changes));
                }
            }
        });
        self.phase("motions and moves", |host, lua| {
            host.world.run_clock();
            host.advance(lua);
            host.objects.drawings.refresh_all(&host.world, lua);
        });
        self.phase("riders", |host, lua| lua.without_timeout(|| riding::carry_riders(&mut host.world, true)));
        self.phase("tasks", |host, lua| scheduler::run_due_jobs(host, lua, false));
        self.phase("handlers", |host, lua| {
            let loaded =
                events.iter().find_map(|it| if let Event::Loaded(it) = it { Some(it.clone()) } else { None });
            if let Some(loaded) = loaded.or_else(|| host.objects.tests.take_loaded_event()) {
                saved_games::send_loaded(host, lua, &loaded);
            }
            events::deliver_input(host, lua, input_events);
            skipping::skip_waiting_lines(host, lua);
            for event in events {
                if let Event::Command(code) = event {
                    console::run_command(host, lua, code);
                }
            }
            events::deliver_entity_events(host, lua);
            scheduler::run_due_jobs(host, lua, false);
        });
        self.phase("updates", |host, lua| {
            resuming::before_updates(&mut host.world);
            updates::run_updates(host, lua);
            scheduler::run_due_jobs(host, lua, false);
            host.world.time.decide_on_bodies(host.objects.updaters.have_all_run());
        });
        self.phase("bodies", |Host { world, .. }, lua| {
            lua.without_timeout(|| body::move_bodies(world));
            for event in events {
                if let Event::Keep(kept) = event
                    && let (Some(id), Some(Some(pose))) =
                        (world.entities.names().first(&*kept.name), kept.poses.first())
                {
                    pose::set_pose(&mut world.entities, id, *pose);
                }
            }
            report.pose = watched
                .and_then(|name| world.entities.names().first(name))
                .map(|id| pose::pose_of(&world.entities, id));
        });
        self.phase("overlaps", |host, lua| {
            slices::update_slices(&mut host.world);
            lua.without_timeout(|| listeners::find_overlaps(&mut host.world));
            events::deliver_entity_events(host, lua);
            scheduler::run_due_jobs(host, lua, false);
        });
        self.phase("camera and sprites", |host, lua| {
            let seconds = if host.world.time.moves_bodies { host.world.time.step() } else { 0.0 };
            camera::follow_with_camera(&mut host.world, seconds);
            animation::choose_auto_tags(&mut host.world.entities, &host.world.time, &host.world.crowd);
            slices::update_slices(&mut host.world);
            effects::update_effects(&mut host.world);
            scheduler::run_due_jobs(host, lua, true);
            skipping::update_skips(host);
            local_time::forget_seen_input(&mut host.world.entities, &host.world.time);
        });
        self.host.finish(&self.lua);
        self.host.objects.entities.release(removed);
        self.host.services.count_tick();
        report
    }

    /// Runs `start`, and then the jobs that it makes due before the first tick.
    pub(super) fn time_zero(&mut self, start: impl FnOnce(&mut Host, &Lua)) {
        self.host.begin(&self.lua, false);
        self.phase("", start);
        self.phase("", |host, lua| {
            scheduler::run_due_jobs(host, lua, true);
            camera::follow_with_camera(&mut host.world, 0.0);
        });
        self.host.finish(&self.lua);
    }

    #[inline(always)]
    fn phase(&mut self, name: &'static str, work: impl FnOnce(&mut Host, &Lua)) {
        testing::leave_in_test(&mut self.host, &self.lua);
        if self.host.exit.is_none() {
            let began = self.host.services.start_timing();
            work(&mut self.host, &self.lua);
            if let Some(began) = began {
                self.host.services.time_phase(name, began);
            }
        }
    }
}
