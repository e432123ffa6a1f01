//! The tasks that belong to an entity or wait on it, and what each waits for.

use crate::action::ActionId;
use crate::lua::Site;
use crate::script::Host;
use crate::script::scheduler::{Role, Work};
use crate::world::{EntityId, Show};

#[derive(Clone, Debug)]
pub struct Waiter {
    pub waits_for: String,
    pub site: Site,
}

impl Host {
    /// An action in a word or two, with the entity that it is on. A wait for several is each of them.
    fn parts_of(&self, id: ActionId) -> Vec<(String, Option<EntityId>)> {
        let Some(action) = self.scheduler.actions().get(id) else { return Vec::new() };
        let (words, on) = match &action.work.work {
            Work::Join(join) => return join.members().flat_map(|member| self.parts_of(member)).collect(),
            Work::Listener(listener) => {
                return vec![(format!("event \"{}\"", listener.topic.1), listener.topic.0)];
            }
            Work::Move { entity, .. } => {
                (self.world.move_of(*entity).map_or("move", |(_, kind)| kind), Some(*entity))
            }
            Work::Tween => ("tween", self.tweened_by(action.serial)),
            Work::Cue(cue) => match self.world.cues.get(*cue).map(|cue| &cue.show) {
                Some(Show::Speech(line)) => {
                    (if line.speaker.is_some() { "say" } else { "caption" }, line.speaker)
                }
                Some(Show::Animation { entity, .. }) => ("animate", Some(*entity)),
                Some(Show::Flash { entity, .. }) => ("start_flash", Some(*entity)),
                Some(Show::Shake { .. }) => ("shake", Some(self.world.camera.id)),
                Some(Show::Choice(_)) => ("choose", None),
                Some(Show::Fade { .. }) => ("fade", None),
                Some(Show::Sound(_)) | None => ("sound", None),
            },
            Work::Task(task) if matches!(task.role, Role::Cutscene(_)) => ("cutscene", None),
            Work::Task(_) | Work::Scope => ("task", None),
            Work::Sleep(_) => ("time", None),
            Work::Condition(_) => ("condition", None),
        };
        vec![(words.to_owned(), on)]
    }

    /// What a task waits for, and whether any of that is on this entity or the task is its own.
    pub(super) fn waiter_on(&self, task: ActionId, id: EntityId) -> Option<(Waiter, bool)> {
        let action = self.scheduler.actions().get(task)?;
        let Work::Task(task) = &action.work.work else { return None };
        let (words, entities): (Vec<_>, Vec<_>) =
            task.awaiting.into_iter().flat_map(|it| self.parts_of(it)).unzip();
        let waits_for = match words.join(", ") {
            _ if action.is_held() => "resume".to_owned(),
            words if words.is_empty() => "the next tick".to_owned(),
            words => words,
        };
        let concerns_it = task.context.entity == Some(id) || entities.contains(&Some(id));
        Some((Waiter { waits_for, site: task.thread.as_ref()?.site()? }, concerns_it))
    }

    /// Oldest first.
    pub(super) fn waiters_on(&self, id: EntityId) -> Vec<Waiter> {
        let may_concern_it = |work: &Work| matches!(work, Work::Task(task) if task.context.entity == Some(id) || task.awaiting.is_some());
        let tasks = self.scheduler.actions().iter().filter(|(_, action)| may_concern_it(&action.work.work));
        let mut found: Vec<_> = tasks
            .filter_map(|(task, it)| Some((it.serial, self.waiter_on(task, id).filter(|it| it.1)?.0)))
            .collect();
        found.sort_by_key(|(serial, _)| *serial);
        found.into_iter().map(|(_, waiter)| waiter).collect()
    }
}
