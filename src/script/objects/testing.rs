//! Running one Lua test in a scene.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::{modules, spawning};
use crate::action::{ActionId, Reason};
use crate::content::{Files, Problem, State};
use crate::lua::{Lua, Ref, Site};
use crate::script::scheduler::{Scheduler, TaskContext};
use crate::script::values::{data, errors};
use crate::script::work::Role;
use crate::script::{Exit, Host, scheduler};
use crate::take::Loaded;

/// The name and options that were passed to `test(…)`.
#[derive(Clone, Debug)]
pub struct TestCase {
    pub name: String,
    pub site: Option<Site>,
    pub scene: Option<String>,
    pub state: State,
    pub rate: Option<f64>,
    pub seed: Option<i64>,
}

#[derive(Clone, Default)]
pub struct Tests {
    declared: Vec<(TestCase, Ref)>,
    running: Option<ActionId>,
    has_ended: bool,
    /// The calls of `expect` on which no matcher has been called yet, by their numbers.
    unchecked: BTreeMap<i64, Option<Site>>,
    expectations: i64,
    /// The event for the next tick, after the test has loaded a game.
    loaded: Option<Rc<Loaded>>,
}

impl Tests {
    pub fn declare(&mut self, case: TestCase, function: Ref) {
        self.declared.push((case, function));
    }

    /// Creates the task for the test at `index` in the list.
    pub fn prepare(&mut self, scheduler: &mut Scheduler, index: usize) {
        self.running = scheduler
            .new_task(None, TaskContext { is_test: true, ..TaskContext::default() }, Role::Test)
            .ok();
        self.declared = self.declared.drain(..).skip(index).take(1).collect();
    }

    /// Notes a call of `expect`, and returns its number.
    pub fn add_expectation(&mut self, site: Option<Site>) -> i64 {
        self.expectations += 1;
        self.unchecked.insert(self.expectations, site);
        self.expectations
    }

    pub fn mark_checked(&mut self, expectation: i64) {
        self.unchecked.remove(&expectation);
    }

    /// Fails with the first `expect` on which no matcher was called.
    pub fn check_expectations(&self, files: &Files) -> Result<(), Problem> {
        let Some(site) = self.unchecked.values().next() else { return Ok(()) };
        let problem = Problem::new("this expect checks nothing, since no matcher is called on it").advise(
            "write expect(actual).to_be(expected), or use to_equal, to_be_near, to_contain or to_fail_with.",
        );
        Err(errors::problem_at(problem, site.clone(), files))
    }

    pub fn take_loaded_event(&mut self) -> Option<Rc<Loaded>> {
        self.loaded.take()
    }

    pub fn has_ended(&self) -> bool {
        self.has_ended
    }

    pub fn mark_ended(&mut self) {
        self.has_ended = true;
    }

    /// The line at which the test waits.
    pub fn wait_site(&self, scheduler: &mut Scheduler) -> Option<Site> {
        scheduler.task(self.running?)?.thread.as_ref()?.site()
    }
}

/// Runs a test file's top level, and lists its tests.
pub fn declare_tests(host: &mut Host, lua: &Lua, file: &str) -> Result<Vec<TestCase>, Problem> {
    lua.scope(|| {
        modules::push_chunk(host, lua, file)?;
        if scheduler::call(host, lua, "a test file, outside a test", 0).is_err() {
            scheduler::fail_call(host, lua);
        }
        Ok(host.objects.tests.declared.iter().map(|(case, _)| case.clone()).collect())
    })
}

pub fn run_test(host: &mut Host, lua: &Lua) {
    if let (Some(id), Some((_, function))) = (host.objects.tests.running, host.objects.tests.declared.first())
    {
        lua.push_ref(function);
        scheduler::resume(host, lua, id, 1);
    }
}

/// In a test, `game.go` empties the world and sets `game.scene`, and the test continues.
#[inline]
pub fn leave_in_test(host: &mut Host, lua: &Lua) {
    if let (Some(test), Some(_)) = (host.objects.tests.running, &host.exit) {
        empty_world_for(host, lua, test);
    }
}

#[cold]
fn empty_world_for(host: &mut Host, lua: &Lua, test: ActionId) {
    let in_test = host.scheduler.frames().last().is_none_or(|frame| frame.action == Some(test));
    let Some(Exit::Go { scene, state, load, .. }) =
        host.exit.take_if(|exit| in_test && matches!(exit, Exit::Go { .. }))
    else {
        return;
    };
    lua.end_halt();
    host.scene = scene;
    host.objects.tests.loaded = load.and_then(|load| load.event);
    host.state = lua.scope(|| data::push_state(lua, &state).to_ref());
    let everyone: Vec<_> = host.world.entities.living().map(|entity| entity.id).collect();
    for id in everyone {
        spawning::remove(host, lua, id);
    }
    let mut others: Vec<_> = host
        .scheduler
        .actions()
        .iter()
        .filter(|(id, it)| it.owner().is_none() && *id != test)
        .map(|(id, it)| (it.serial, id))
        .collect();
    others.sort_unstable();
    for (_, id) in others {
        scheduler::end(host, lua, id, Reason::Cancelled);
    }
    host.world.time.set_paused(false);
    host.world.time.speed = 1.0;
    host.objects.dialogue.set_style(&mut host.objects.modules, Default::default());
    host.objects.drawings.line = None;
    host.objects.drawings.choice = None;
}
