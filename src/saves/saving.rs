//! Saved games as one scene sees them. It is part of the world: snapshots copy it, and replays repeat it.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::moment::{Story, digest};
use super::{Clerk, MOST_SLOTS, Moment, Opening, Order, Progress, Save, Slots, differences};
use crate::action::ActionId;
use crate::content::{Files, Key, portable_name};
use crate::world::{Held, Input};

/// The slots that can be read, by name.
pub type Listing = BTreeMap<String, Rc<Progress>>;

/// A saved moment on its way back.
#[derive(Clone)]
struct Resuming {
    moment: Rc<Moment>,
    /// The places in its story of the next order, and of the next change to what is listed.
    next: usize,
    next_listed: usize,
    /// The tasks that have had a hand in saving it, once its tick has come.
    savers: Vec<Option<ActionId>>,
    /// Its edits apply only to the files that it was saved with.
    has_edits: bool,
}

#[derive(Clone)]
pub struct Saving {
    slots: Slots,
    /// What `game.saves` last gave.
    listed: Rc<Listing>,
    opening: Rc<Opening>,
    first_files: Files,
    story: Story,
    calls: u64,
    /// What the player holds, without what scripts have simulated.
    hands: Held,
    resuming: Option<Resuming>,
}

impl Saving {
    pub fn new(slots: Slots, opening: Rc<Opening>, first_files: Files) -> Saving {
        let (story, hands) = (Story::default(), opening.held);
        Saving { slots, listed: Rc::default(), opening, first_files, story, calls: 0, hands, resuming: None }
    }

    pub fn slots(&self) -> &Slots {
        &self.slots
    }

    pub fn note(&mut self, tick: u64, order: Order) {
        if let Order::Input(input) = &order {
            self.hands.apply(input);
        }
        self.story.orders.push((tick, order));
    }

    /// This tick, which depends on the files of these names.
    pub fn moment(&self, tick: u64, files: &Files, names: Vec<String>) -> Moment {
        Moment {
            opening: self.opening.clone(),
            story: self.story.clone(),
            tick,
            calls: self.calls + 1,
            files: names.into_iter().map(|name| (name.clone(), digest(files, &name))).collect(),
            before: self.first_files.since(files),
        }
    }

    /// Until `end_resuming`, each call gets the answer that it had in the moment's past, and changes no slot.
    pub fn begin_resuming(&mut self, moment: Rc<Moment>, has_edits: bool) {
        self.resuming = Some(Resuming { moment, next: 0, next_listed: 0, savers: Vec::new(), has_edits });
    }

    pub fn end_resuming(&mut self) {
        self.resuming = None;
    }

    /// The tick of the moment that is being resumed, if one is.
    pub fn resumes_to(&self) -> Option<u64> {
        self.resuming.as_ref().map(|it| it.moment.tick)
    }

    /// Says which tasks are saving the moment again, with those that own them or wait for them.
    pub fn note_savers(&mut self, tasks: impl Iterator<Item = Option<ActionId>>) {
        if let Some(resuming) = &mut self.resuming {
            resuming.savers.extend(tasks);
        }
    }

    /// Whether a task has had a hand in saving the moment that is being resumed.
    pub fn has_saved(&self, task: Option<ActionId>) -> bool {
        self.resuming.as_ref().is_some_and(|it| it.savers.contains(&task))
    }

    /// What entered this tick of the moment's past. Ticks are asked for in order.
    pub fn old_orders(&mut self, tick: u64) -> Vec<Order> {
        let Some(Resuming { moment, next, has_edits, .. }) = &mut self.resuming else { return Vec::new() };
        let mut orders = Vec::new();
        while let Some((_, order)) = moment.story.orders.get(*next).filter(|(at, _)| *at <= tick) {
            *next += 1;
            if *has_edits || !matches!(order, Order::Edit(_)) {
                orders.push(order.clone());
            }
        }
        orders
    }

    /// Counts a call that may fail, and remembers if it does. `work` gets the slot's name as its file has it.
    /// A call in a moment's past is not made again. One later in that moment's tick is, but must change nothing.
    fn answer<T: Default>(
        &mut self,
        slot: &str,
        work: impl FnOnce(&mut Saving, String) -> Result<T, Rc<str>>,
    ) -> Result<T, Rc<str>> {
        self.calls += 1;
        let call = self.calls;
        let outcome = match self.resuming.as_ref().filter(|it| call <= it.moment.calls) {
            Some(Resuming { moment, .. }) => match moment.story.failures.last_that(|(at, _)| *at <= call) {
                Some((at, why)) if *at == call => Err(why.clone()),
                _ => Ok(T::default()),
            },
            None => self.name_of(slot).map_err(Rc::from).and_then(|name| work(self, name)),
        };
        outcome.inspect_err(|why| self.story.failures.push((call, why.clone())))
    }

    fn name_of(&self, slot: &str) -> Result<String, String> {
        let name = portable_name(slot).map_err(|why| format!("a slot's name {why}"))?;
        let lower = name.to_lowercase();
        match self.slots.keys().find(|other| !self.slots.contains_key(&name) && other.to_lowercase() == lower)
        {
            Some(twin) => {
                Err(format!("there is a slot \"{twin}\", and some systems cannot tell \"{name}\" from it"))
            }
            None => Ok(name),
        }
    }

    pub fn save(&mut self, slot: &str, save: Save, clerk: &Clerk) -> Result<(), Rc<str>> {
        self.answer(slot, |saving, name| {
            match saving.slots.get(&name) {
                Some(Err(why)) => return Err(why.clone()),
                None if saving.slots.len() >= MOST_SLOTS => {
                    return Err(format!("there are {MOST_SLOTS} saved games, which is the limit").into());
                }
                _ if saving.resuming.is_some() => return Ok(()),
                _ => {}
            }
            clerk.write(saving.calls, &name, &save)?;
            Rc::make_mut(&mut saving.slots).insert(name, Ok(Rc::new(save)));
            Ok(())
        })
    }

    /// In a moment's past, a call that did not fail gives none.
    pub fn load(&mut self, slot: &str, files: &Files) -> Result<Option<Rc<Save>>, Rc<str>> {
        self.answer(slot, |saving, name| {
            let missing = || format!("there is no saved game \"{name}\"");
            let save = saving.slots.get(&name).ok_or_else(missing)?.clone()?;
            let scene = &save.progress.scene;
            files.scene_file(scene).map_err(|_| {
                format!("the saved game \"{name}\" is in the scene \"{scene}\", which the game does not have")
            })?;
            Ok(Some(save))
        })
    }

    pub fn erase(&mut self, slot: &str, clerk: &Clerk) -> Result<(), Rc<str>> {
        self.answer(slot, |saving, name| {
            if saving.resuming.is_none() {
                clerk.erase(saving.calls, &name)?;
                Rc::make_mut(&mut saving.slots).remove(&name);
            }
            Ok(())
        })
    }

    pub fn list(&mut self) -> Rc<Listing> {
        self.calls += 1;
        let (call, mut changes) = (self.calls, Vec::new());
        if let Some(Resuming { moment, next_listed, .. }) =
            self.resuming.as_mut().filter(|it| call <= it.moment.calls)
        {
            while let Some((_, name, progress)) =
                moment.story.listed.get(*next_listed).filter(|it| it.0 <= call)
            {
                *next_listed += 1;
                changes.push((name.clone(), progress.clone()));
            }
        } else {
            let whole = self
                .slots
                .iter()
                .filter_map(|(name, slot)| Some((name.clone(), slot.as_ref().ok()?.progress.clone())));
            changes = differences(&self.listed, &whole.collect(), Rc::ptr_eq);
        }
        for (name, progress) in changes {
            self.story.listed.push((call, name.clone(), progress.clone()));
            match progress {
                Some(progress) => Rc::make_mut(&mut self.listed).insert(name, progress),
                None => Rc::make_mut(&mut self.listed).remove(&name),
            };
        }
        self.listed.clone()
    }

    /// The input that takes the world from the hands that saved a moment to those that have loaded it.
    pub fn change_of_hands(&self, now: Held) -> Vec<Input> {
        let mut inputs: Vec<Input> = Key::among(self.hands.keys & !now.keys).map(Input::Up).collect();
        inputs.extend(Key::among(now.keys & !self.hands.keys).map(Input::Held));
        inputs.extend((self.hands.mouse != now.mouse).then_some(Input::Mouse(now.mouse)));
        inputs.extend((self.hands.stick != now.stick).then_some(Input::Stick(now.stick)));
        inputs
    }
}
