//! Running actions, each under its owner. An action that has ended is no longer here.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::slots::{ActionId, Slots};

#[derive(Clone)]
pub struct Action<T> {
    pub work: T,
    /// Counts up as actions start. It breaks every tie, so that nothing depends on slots.
    pub serial: u64,
    /// Those to tell when it ends.
    pub waiters: SmallVec<[ActionId; 1]>,
    paused: bool,
    /// Whether it or any owner above it is paused.
    held: bool,
    owner: Option<ActionId>,
    /// What it owns is a list in the order of adoption, linked through `older` and `newer`.
    newest: Option<ActionId>,
    older: Option<ActionId>,
    newer: Option<ActionId>,
}

impl<T> Action<T> {
    pub fn is_held(&self) -> bool {
        self.held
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
        let (serial, waiters) = (self.next_serial(), SmallVec::new());
        let held = owner.and_then(|owner| self.all.get(owner)).is_some_and(|owner| owner.held);
        let action = Action {
            work,
            serial,
            waiters,
            paused: false,
            held,
            owner: None,
            newest: None,
            older: None,
            newer: None,
        };
        let id = self.all.insert(action);
        self.link(id, owner);
        id
    }

    pub fn next_serial(&mut self) -> u64 {
        self.started += 1;
        self.started
    }

    /// The most that have run at once.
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

    /// In no order that a game may see.
    pub fn iter(&self) -> impl Iterator<Item = (ActionId, &Action<T>)> {
        self.all.iter()
    }

    /// What `id` owns directly, newest first.
    pub fn owned_by(&self, id: ActionId) -> impl Iterator<Item = ActionId> + '_ {
        std::iter::successors(self.all.get(id).and_then(|action| action.newest), |owned| {
            self.all[*owned].older
        })
    }

    /// These actions, those that wait for them, and so on.
    pub fn with_their_waiters(&self, ids: impl IntoIterator<Item = ActionId>) -> FxHashSet<ActionId> {
        let (mut found, mut open) = (FxHashSet::default(), Vec::from_iter(ids));
        while let Some(id) = open.pop() {
            if let Some(action) = self.all.get(id).filter(|_| found.insert(id)) {
                open.extend(&action.waiters);
            }
        }
        found
    }

    fn link(&mut self, id: ActionId, owner: Option<ActionId>) {
        let owner = owner.filter(|owner| self.is_running(*owner));
        let older = owner.and_then(|owner| self.all[owner].newest.replace(id));
        if let Some(older) = older {
            self.all[older].newer = Some(id);
        }
        let action = &mut self.all[id];
        (action.owner, action.older, action.newer) = (owner, older, None);
    }

    fn unlink(&mut self, id: ActionId) {
        let Action { owner, older, newer, .. } = self.all[id];
        if let Some(older) = older {
            self.all[older].newer = newer;
        }
        match (newer, owner) {
            (Some(newer), _) => self.all[newer].older = older,
            (None, Some(owner)) => self.all[owner].newest = older,
            (None, None) => {}
        }
    }

    /// Gives an action to another owner, or with `None` to the scene. Returns those that this holds or frees.
    pub fn give(&mut self, id: ActionId, owner: Option<ActionId>) -> Vec<ActionId> {
        if !self.is_running(id) {
            return Vec::new();
        }
        self.unlink(id);
        self.link(id, owner);
        self.spread_hold(id)
    }

    /// Returns those that this holds or frees.
    pub fn set_paused(&mut self, id: ActionId, paused: bool) -> Vec<ActionId> {
        self.all
            .get_mut(id)
            .map(|action| action.paused = paused)
            .map_or(Vec::new(), |()| self.spread_hold(id))
    }

    fn spread_hold(&mut self, top: ActionId) -> Vec<ActionId> {
        let (mut changed, mut open) = (Vec::new(), SmallVec::<[ActionId; 4]>::from_slice(&[top]));
        while let Some(id) = open.pop() {
            let held = self.all[id].paused || self.all[id].owner.is_some_and(|owner| self.all[owner].held);
            if std::mem::replace(&mut self.all[id].held, held) != held {
                changed.push(id);
                open.extend(self.owned_by(id));
            }
        }
        changed
    }

    /// Takes an action out. What it owned is added to `orphans`, newest first, and has no owner until it is given one.
    pub fn remove(&mut self, id: ActionId, orphans: &mut SmallVec<[ActionId; 4]>) -> Option<Action<T>> {
        let mut next = self.all.get(id)?.newest;
        while let Some(owned) = next {
            orphans.push(owned);
            let orphan = &mut self.all[owned];
            next = orphan.older;
            (orphan.owner, orphan.older, orphan.newer) = (None, None, None);
        }
        self.unlink(id);
        self.all.remove(id)
    }
}
