//! Running one Lua test in a scene.

use std::rc::Rc;

use crate::action::{ActionId, Reason};
use crate::content::{Problem, State};
use crate::lua::{Lua, Ref, Site};
use crate::script::scheduler::{Role, TaskContext};
use crate::script::values::data;
use crate::script::{Exit, Host};
use crate::take::Loaded;

/// What `test(…)` said of a test.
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
    /// The event for the next tick, after the test has loaded a game.
    loaded: Option<Rc<Loaded>>,
}

impl Host {
    /// Runs a test file's top level, and lists its tests.
    pub fn declare_tests(&mut self, lua: &Lua, file: &str) -> Result<Vec<TestCase>, Problem> {
        lua.scope(|| {
            self.compile(lua, file)?;
            if self.call(lua, "a test file, outside a test", 0).is_err() {
                self.fail_call(lua);
            }
            Ok(self.made.tests.declared.iter().map(|(case, _)| case.clone()).collect())
        })
    }

    pub(in crate::script) fn declare_test(&mut self, case: TestCase, function: Ref) {
        self.made.tests.declared.push((case, function));
    }

    /// Makes the task for the test at this place in the list.
    pub fn prepare_test(&mut self, index: usize) {
        self.made.tests.running =
            self.new_task(None, TaskContext { test: true, ..TaskContext::default() }, Role::Test).ok();
        self.made.tests.declared = self.made.tests.declared.drain(..).skip(index).take(1).collect();
    }

    pub fn run_test(&mut self, lua: &Lua) {
        if let (Some(id), Some((_, function))) = (self.made.tests.running, self.made.tests.declared.first()) {
            lua.push_ref(function);
            self.resume(lua, id, 1);
        }
    }

    pub fn take_load_of_test(&mut self) -> Option<Rc<Loaded>> {
        self.made.tests.loaded.take()
    }

    pub fn test_has_ended(&self) -> bool {
        self.made.tests.has_ended
    }

    pub(in crate::script) fn test_ended(&mut self) {
        self.made.tests.has_ended = true;
    }

    /// The line at which the test waits.
    pub fn test_site(&mut self) -> Option<Site> {
        self.task(self.made.tests.running?)?.thread.as_ref()?.site()
    }

    /// In a test, `game.go` empties the world and sets `game.scene`, and the test goes on.
    #[inline]
    pub fn leave_in_test(&mut self, lua: &Lua) {
        if let (Some(test), Some(_)) = (self.made.tests.running, &self.exit) {
            self.empty_world_for(lua, test);
        }
    }

    #[cold]
    fn empty_world_for(&mut self, lua: &Lua, test: ActionId) {
        let in_test = self.scheduler.frames().last().is_none_or(|frame| frame.action == Some(test));
        let Some(Exit::Go { scene, state, load, .. }) =
            self.exit.take_if(|exit| in_test && matches!(exit, Exit::Go { .. }))
        else {
            return;
        };
        lua.end_halt();
        self.scene = scene;
        self.made.tests.loaded = load.and_then(|load| load.event);
        self.state = lua.scope(|| data::push_state(lua, &state).keep());
        let everyone: Vec<_> = self.world.entities.living().map(|entity| entity.id).collect();
        for id in everyone {
            self.remove(lua, id);
        }
        let mut others: Vec<_> = self
            .scheduler
            .actions()
            .iter()
            .filter(|(id, it)| it.owner().is_none() && *id != test)
            .map(|(id, it)| (it.serial, id))
            .collect();
        others.sort_unstable();
        for (_, id) in others {
            self.end(lua, id, Reason::Cancelled);
        }
        self.world.set_paused(false);
        self.world.pacing.speed = 1.0;
        self.set_style(Default::default());
        (self.made.drawings.line, self.made.drawings.choice) = (None, None);
    }
}
