//! Skipping a cutscene. Its ticks are the same as ever, but that lines which wait for the player end at once.

use crate::action::ActionId;
use crate::content::Problem;
use crate::lua::Lua;
use crate::script::Host;
use crate::script::values::errors::placed;

/// Seconds of the game after which a skip stops: when it has waited on one condition or event, and in any case.
const PATIENCE: (f64, f64) = (60.0, 1800.0);

/// A cutscene that is being skipped. Times are the scene's.
#[derive(Clone)]
pub struct Skip {
    cutscene: ActionId,
    began: f64,
    /// The condition or event that it waits on, and since when.
    stalled: Option<(ActionId, f64)>,
}

impl Host {
    /// Asks for one cutscene to be hurried through, or for all that the player may skip. Returns whether there was one.
    pub(in crate::script) fn skip(&mut self, only: Option<ActionId>) -> bool {
        let (skips, began) = (&mut self.made.skips, self.world.elapsed());
        let asked = self
            .world
            .cutscenes
            .iter()
            .filter(|it| only.map_or(it.manner.is_skippable, |id| id == it.action));
        let asked: Vec<ActionId> = asked.map(|it| it.action).collect();
        skips.retain(|skip| !asked.contains(&skip.cutscene));
        skips.extend(asked.iter().map(|cutscene| Skip { cutscene: *cutscene, began, stalled: None }));
        !asked.is_empty()
    }

    /// Whether ticks should be unpaced and silent.
    pub fn is_skipping(&self) -> bool {
        !self.made.skips.is_empty()
    }

    pub(super) fn end_skip(&mut self, cutscene: ActionId) {
        self.made.skips.retain(|skip| skip.cutscene != cutscene);
    }

    pub fn skip_waiting_lines(&mut self, lua: &Lua) {
        if self.is_skipping() && self.world.choice().is_none() {
            self.deliver_input(lua, self.world.answers_to_waiting_lines());
        }
    }

    /// Stops the skips that have come to a choice, or that get nowhere.
    pub fn review_skip(&mut self) {
        let mut skips = std::mem::take(&mut self.made.skips);
        skips.retain_mut(|skip| self.world.choice().is_none() && self.goes_on(skip));
        self.made.skips = skips;
    }

    fn goes_on(&mut self, skip: &mut Skip) -> bool {
        let (now, (task, awaited)) = (self.world.elapsed(), self.open_ended_wait(skip.cutscene));
        let is_held =
            self.is_held(task) || (self.world.paused && self.task(task).is_some_and(|it| !it.unpausable));
        skip.stalled = awaited.map(|id| skip.stalled.filter(|(same, _)| *same == id).unwrap_or((id, now)));
        let (why, help) = if skip.stalled.is_some_and(|(_, since)| now - since >= PATIENCE.0) {
            (
                "it has waited here for a minute of the game",
                "if this needs the player, wait for it after the cutscene.",
            )
        } else if now - skip.began >= PATIENCE.1 {
            ("it has not ended after 30 minutes of the game", "does this wait for something that never ends?")
        } else {
            return !is_held;
        };
        let site = self.task(task).and_then(|task| task.thread.as_ref()?.site());
        let problem = Problem::new(format!("the skip of this cutscene has stopped: {why}")).advise(help);
        self.services.warn(placed(problem, site, &self.assets.files));
        false
    }
}
