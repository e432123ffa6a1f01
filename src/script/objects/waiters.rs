//! The tasks that belong to an entity or wait on it, and what each waits for.

use super::tweens::Tweens;
use crate::action::ActionId;
use crate::lua::Site;
use crate::script::scheduler::{Scheduler, Work};
use crate::script::work::{Activity, Role};
use crate::world::{CueKind, EntityId, World};

#[derive(Clone, Debug)]
pub struct Waiter {
    pub waits_for: String,
    pub site: Site,
}

/// Names an action in a word or two, with the entity that it runs on. A join gives an entry for each member.
fn parts_of(
    scheduler: &Scheduler,
    world: &World,
    tweens: &Tweens,
    id: ActionId,
) -> Vec<(String, Option<EntityId>)> {
    let Some(action) = scheduler.actions().get(id) else { return Vec::new() };
    let (names, on) = match &action.work.work {
        Work::Join(join) => {
            return join.members().flat_map(|member| parts_of(scheduler, world, tweens, member)).collect();
        }
        Work::Activity(Activity::Listener(listener)) => {
            return vec![(format!("event \"{}\"", listener.topic.1), listener.topic.0)];
        }
        Work::Activity(Activity::Move { entity, .. }) => {
            (world.entities.move_of(*entity).map_or("move", |(_, kind)| kind.name), Some(*entity))
        }
        Work::Activity(Activity::Tween) => ("tween", tweens.entity_of(action.serial)),
        Work::Activity(Activity::Cue(cue)) => match world.cues.get(*cue).map(|cue| &cue.kind) {
            Some(CueKind::Speech(line)) => {
                (if line.speaker.is_some() { "say" } else { "caption" }, line.speaker)
            }
            Some(CueKind::Animation(playing)) => ("animate", Some(playing.entity)),
            Some(CueKind::Squash { entity, .. }) => ("start_squash", Some(*entity)),
            Some(CueKind::Freeze { entity }) => ("freeze", *entity),
            Some(CueKind::Flash { entity, .. }) => ("start_flash", Some(*entity)),
            Some(CueKind::Shake { .. }) => ("shake", Some(EntityId::CAMERA)),
            Some(CueKind::Choice(_)) => ("choose", None),
            Some(CueKind::Fade { .. }) => ("fade", None),
            Some(CueKind::Sound(_)) | None => ("sound", None),
        },
        Work::Activity(Activity::Capture) => ("capture", None),
        Work::Activity(Activity::Effect) => ("effect", None),
        Work::Task(task) if task.role == Role::Cutscene => ("cutscene", None),
        Work::Task(_) | Work::Scope => ("task", None),
        Work::Sleep(_) => ("time", None),
        Work::Condition(_) => ("condition", None),
    };
    vec![(names.to_owned(), on)]
}

/// Returns what a task waits for, and whether the task belongs to entity `id` or waits for something on that entity.
pub fn waiter_on(
    scheduler: &Scheduler,
    world: &World,
    tweens: &Tweens,
    task: ActionId,
    id: EntityId,
) -> Option<(Waiter, bool)> {
    let action = scheduler.actions().get(task)?;
    let Work::Task(task) = &action.work.work else { return None };
    let (names, entities): (Vec<_>, Vec<_>) =
        task.awaiting.into_iter().flat_map(|it| parts_of(scheduler, world, tweens, it)).unzip();
    let waits_for = match names.join(", ") {
        _ if action.is_suspended() => "resume".to_owned(),
        names if names.is_empty() => "the next tick".to_owned(),
        names => names,
    };
    let concerns_entity = task.context.entity == Some(id) || entities.contains(&Some(id));
    Some((Waiter { waits_for, site: task.thread.as_ref()?.site()? }, concerns_entity))
}

/// Returns the tasks that belong to an entity or wait on it, oldest first.
pub fn waiters_on(scheduler: &Scheduler, world: &World, tweens: &Tweens, id: EntityId) -> Vec<Waiter> {
    let may_concern_entity = |work: &Work| matches!(work, Work::Task(task) if task.context.entity == Some(id) || task.awaiting.is_some());
    let tasks = scheduler.actions().iter().filter(|(_, action)| may_concern_entity(&action.work.work));
    let mut found: Vec<_> = tasks
        .filter_map(|(task, it)| {
            Some((it.serial, waiter_on(scheduler, world, tweens, task, id).filter(|it| it.1)?.0))
        })
        .collect();
    found.sort_by_key(|(serial, _)| *serial);
    found.into_iter().map(|(_, waiter)| waiter).collect()
}
