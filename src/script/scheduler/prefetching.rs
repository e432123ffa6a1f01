//! Prefetches the tasks that this tick's jobs will wake.
//!
//! Waking a task follows a chain of pointers, and among thousands of tasks each of them misses the processor's cache.
//! Taking one link of all the chains at a time lets those misses overlap.

use super::Runtime;
use super::actions::Work;
use super::schedule::Job;
use super::tasks::Task;
use crate::lua::prefetch;

/// Fewer actions than this stay in the cache.
const MIN_ACTIONS: usize = 4000;
/// More tasks than this would push each other out of the cache before they run.
const MAX_TASKS: usize = 500;

#[inline]
pub fn prefetch_due_tasks<H: Runtime>(host: &mut H) {
    if host.scheduler().actions.len() >= MIN_ACTIONS {
        prefetch_chains(host);
    }
}

fn prefetch_chains<H: Runtime>(host: &mut H) {
    let scheduler = &*host.scheduler();
    let fetch = |id| scheduler.actions.get(id).inspect(|action| prefetch(*action));
    let ending = scheduler.agenda.timed_jobs().take(MAX_TASKS).filter_map(|job| match job {
        Job::End(id, _) | Job::Alarm(id, _) => fetch(*id),
        _ => None,
    });
    let waiters: Vec<_> =
        Vec::from_iter(ending).iter().filter_map(|it| fetch(*it.waiters.first()?)).collect();
    let tasks = waiters.iter().filter_map(|waiter| {
        let Work::Task(task) = &waiter.work.work else { return None };
        prefetch::<Task>(&**task);
        waiter.owner().and_then(fetch);
        Some(&**task)
    });
    let tasks = Vec::from_iter(tasks);
    let threads = || tasks.iter().filter_map(|task| task.thread.as_ref());
    threads().for_each(|thread| thread.prefetch());
    threads().for_each(|thread| thread.prefetch_calls());
    let entities: Vec<_> = tasks.iter().filter_map(|task| task.context.entity).collect();
    for is_second in [false, true] {
        entities.iter().for_each(|id| host.prefetch_entity(*id, is_second));
    }
}
