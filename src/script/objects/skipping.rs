//! Skips a cutscene. Its ticks run as usual, except that lines which wait for the player end at once.

use super::events;
use crate::action::ActionId;
use crate::content::Problem;
use crate::lua::Lua;
use crate::script::Host;
use crate::script::values::errors::problem_at;
use crate::world::World;

/// A skip stops after it has waited on one condition or event for this many seconds of game time.
const MAX_STALLED_SECONDS: f64 = 60.0;
/// Any skip stops after this many seconds of game time.
const MAX_SKIP_SECONDS: f64 = 1800.0;

/// The cutscenes that are being skipped.
#[derive(Clone, Default)]
pub struct Skips(Vec<Skip>);

/// A cutscene that is being skipped. Times are seconds since the scene began.
#[derive(Clone)]
pub struct Skip {
    cutscene: ActionId,
    began: f64,
    /// The condition or event that the cutscene waits on, and when that wait began.
    stalled: Option<(ActionId, f64)>,
}

impl Skips {
    /// Starts skipping the cutscene `only`, or else every skippable cutscene. Returns whether any cutscene matched.
    pub fn skip(&mut self, world: &World, only: Option<ActionId>) -> bool {
        let skips = &mut self.0;
        let began = world.time.elapsed();
        let requested =
            world.cutscenes.iter().filter(|it| only.map_or(it.options.is_skippable, |id| id == it.action));
        let requested: Vec<ActionId> = requested.map(|it| it.action).collect();
        skips.retain(|skip| !requested.contains(&skip.cutscene));
        skips.extend(requested.iter().map(|cutscene| Skip { cutscene: *cutscene, began, stalled: None }));
        !requested.is_empty()
    }

    /// Whether ticks should run silently and as fast as possible.
    pub fn is_skipping(&self) -> bool {
        !self.0.is_empty()
    }

    pub fn end(&mut self, cutscene: ActionId) {
        self.0.retain(|skip| skip.cutscene != cutscene);
    }
}

pub fn skip_waiting_lines(host: &mut Host, lua: &Lua) {
    if host.objects.skips.is_skipping() && host.world.cues.choice_on_screen(&host.world.time).is_none() {
        events::deliver_input(host, lua, host.world.cues.answers_to_waiting_lines(&host.world.time));
    }
}

/// Stops the skips that have reached a choice, or that make no progress.
pub fn update_skips(host: &mut Host) {
    let mut skips = std::mem::take(&mut host.objects.skips.0);
    skips.retain_mut(|skip| {
        host.world.cues.choice_on_screen(&host.world.time).is_none() && should_continue(host, skip)
    });
    host.objects.skips.0 = skips;
}

fn should_continue(host: &mut Host, skip: &mut Skip) -> bool {
    let now = host.world.time.elapsed();
    let (task, awaited) = host.scheduler.open_ended_wait(skip.cutscene);
    let is_suspended = host.scheduler.is_suspended(task)
        || (host.world.time.paused && host.scheduler.task(task).is_some_and(|it| !it.unpausable));
    skip.stalled = awaited.map(|id| skip.stalled.filter(|(same, _)| *same == id).unwrap_or((id, now)));
    let (why, help) = if skip.stalled.is_some_and(|(_, since)| now - since >= MAX_STALLED_SECONDS) {
        (
            "it has waited here for a minute of the game",
            "if this needs the player, wait for it after the cutscene.",
        )
    } else if now - skip.began >= MAX_SKIP_SECONDS {
        ("it has not ended after 30 minutes of the game", "does this wait for something that never ends?")
    } else {
        return !is_suspended;
    };
    let site = host.scheduler.task(task).and_then(|task| task.thread.as_ref()?.site());
    let problem = Problem::new(format!("the skip of this cutscene has stopped: {why}")).advise(help);
    host.services.warn(problem_at(problem, site, &host.assets.files));
    false
}
