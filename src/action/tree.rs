//! The ownership tree of running actions. An action is removed when it ends.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::slots::{ActionId, Slots};

#[derive(Clone)]
pub struct Action<T> {
    pub work: T,
    /// Increases with each action that starts. The serial breaks every tie, so that no result depends on
    /// slots.
    pub serial: u64,
    /// The actions to notify when this action ends.
    pub waiters: SmallVec<[ActionId; 1]>,
    paused: bool,
    /// Whether this action, or any owner above it, is paused.
    suspended: bool,
    owner: Option<ActionId>,
    /// The actions that this action owns form a doubly linked list, in the order in which they were added.
    newest_child: Option<ActionId>,
    older_sibling: Option<ActionId>,
    newer_sibling: Option<ActionId>,
}

impl<T> Action<T> {
    pub fn is_suspended(&self) -> bool {
        self.suspended
    }

    pub fn owner(&self) -> Option<ActionId> {
        self.owner
    }
}

#[derive(Clone)]
pub struct Actions<T> {
    all: Slots<Action<T>>,
    started: u64,
}

impl<T> Default for Actions<T> {
    fn default() -> Self {
        Actions { all: Slots::default(), started: 0 }
    }
}

impl<T> Actions<T> {
    pub fn start(&mut self, owner: Option<ActionId>, work: T) -> ActionId {
        let serial = self.next_serial();
        let waiters = SmallVec::new();
        let suspended = owner.and_then(|owner| self.all.get(owner)).is_some_and(|owner| owner.suspended);
        let action = Action {
            work,
            serial,
            waiters,
            paused: false,
            suspended,
            owner: None,
            newest_child: None,
            older_sibling: None,
            newer_sibling: None,
        };
        let id = self.all.insert(action);
        self.link(id, owner);
        id
    }

    pub fn next_serial(&mut self) -> u64 {
        self.started += 1;
        self.started
    }

    /// The latest serial that has been given out.
    pub fn last_serial(&self) -> u64 {
        self.started
    }

    /// Returns the largest number of actions that have run at once.
    pub fn capacity(&self) -> usize {
        self.all.capacity()
    }

    pub fn len(&self) -> usize {
        self.all.len()
    }

    pub fn get(&self, id: ActionId) -> Option<&Action<T>> {
        self.all.get(id)
    }

    pub fn get_mut(&mut self, id: ActionId) -> Option<&mut Action<T>> {
        self.all.get_mut(id)
    }

    pub fn is_running(&self, id: ActionId) -> bool {
        self.all.get(id).is_some()
    }

    /// The order is arbitrary, and must not affect the game.
    pub fn iter(&self) -> impl Iterator<Item = (ActionId, &Action<T>)> {
        self.all.iter()
    }

    /// Returns the actions that `id` owns directly, newest first.
    pub fn owned_by(&self, id: ActionId) -> impl Iterator<Item = ActionId> + '_ {
        std::iter::successors(self.all.get(id).and_then(|action| action.newest_child), |owned| {
            self.all[*owned].older_sibling
        })
    }

    /// Returns these actions, the actions that wait for them, and so on.
    pub fn with_transitive_waiters(&self, ids: impl IntoIterator<Item = ActionId>) -> FxHashSet<ActionId> {
        let mut found = FxHashSet::default();
        let mut stack = Vec::from_iter(ids);
        while let Some(id) = stack.pop() {
            if let Some(action) = self.all.get(id).filter(|_| found.insert(id)) {
                stack.extend(&action.waiters);
            }
        }
        found
    }

    fn link(&mut self, id: ActionId, owner: Option<ActionId>) {
        let owner = owner.filter(|owner| self.is_running(*owner));
        let older_sibling = owner.and_then(|owner| self.all[owner].newest_child.replace(id));
        if let Some(older_sibling) = older_sibling {
            self.all[older_sibling].newer_sibling = Some(id);
        }
        let action = &mut self.all[id];
        action.owner = owner;
        action.older_sibling = older_sibling;
        action.newer_sibling = None;
    }

    fn unlink(&mut self, id: ActionId) {
        let Action { owner, older_sibling, newer_sibling, .. } = self.all[id];
        if let Some(older_sibling) = older_sibling {
            self.all[older_sibling].newer_sibling = newer_sibling;
        }
        match (newer_sibling, owner) {
            (Some(newer_sibling), _) => self.all[newer_sibling].older_sibling = older_sibling,
            (None, Some(owner)) => self.all[owner].newest_child = older_sibling,
            (None, None) => {}
        }
    }

    /// Moves an action to another owner, or with `None` to the scene. Returns the actions that this suspends
    /// or resumes.
    pub fn set_owner(&mut self, id: ActionId, owner: Option<ActionId>) -> Vec<ActionId> {
        if !self.is_running(id) {
            return Vec::new();
        }
        self.unlink(id);
        self.link(id, owner);
        self.propagate_suspension(id)
    }

    /// Returns the actions that this suspends or resumes.
    pub fn set_paused(&mut self, id: ActionId, paused: bool) -> Vec<ActionId> {
        self.all
            .get_mut(id)
            .map(|action| action.paused = paused)
            .map_or(Vec::new(), |()| self.propagate_suspension(id))
    }

    fn propagate_suspension(&mut self, root: ActionId) -> Vec<ActionId> {
        let mut changed = Vec::new();
        let mut stack = SmallVec::<[ActionId; 4]>::from_slice(&[root]);
        while let Some(id) = stack.pop() {
            let suspended =
                self.all[id].paused || self.all[id].owner.is_some_and(|owner| self.all[owner].suspended);
            if std::mem::replace(&mut self.all[id].suspended, suspended) != suspended {
                changed.push(id);
                stack.extend(self.owned_by(id));
            }
        }
        changed
    }

    /// Removes an action. The actions that it owned are added to `orphans`, newest first, and have no owner
    /// until `set_owner` is called.
    pub fn remove(&mut self, id: ActionId, orphans: &mut SmallVec<[ActionId; 4]>) -> Option<Action<T>> {
        let mut next = self.all.get(id)?.newest_child;
        while let Some(owned) = next {
            orphans.push(owned);
            let orphan = &mut self.all[owned];
            next = orphan.older_sibling;
            orphan.owner = None;
            orphan.older_sibling = None;
            orphan.newer_sibling = None;
        }
        self.unlink(id);
        self.all.remove(id)
    }
}
