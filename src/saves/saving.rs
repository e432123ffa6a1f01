//! Saved games as one scene sees them. It is part of the world: snapshots copy it, and replays repeat it.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::moment::{Entry, Story, digest};
use super::{Clerk, MOST_SLOTS, Moment, Opening, Order, Save, Slot, Slots};
use crate::content::{Files, Key, portable_name};
use crate::world::{Held, Input};

/// A saved moment on its way back.
#[derive(Clone)]
struct Resuming {
    moment: Rc<Moment>,
    /// The place of the next order in its story.
    next: usize,
    /// Its edits apply only to the files that it was saved with.
    has_edits: bool,
}

#[derive(Clone)]
pub struct Saving {
    slots: Slots,
    /// The slots as a list, once that has been asked for.
    listing: Option<Rc<[Entry]>>,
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
        Saving { slots, listing: None, opening, first_files, story, calls: 0, hands, resuming: None }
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
        self.resuming = Some(Resuming { moment, next: 0, has_edits });
    }

    pub fn end_resuming(&mut self) {
        self.resuming = None;
    }

    /// The tick of the moment that is being resumed, if one is.
    pub fn resumes_to(&self) -> Option<u64> {
        self.resuming.as_ref().map(|it| it.moment.tick)
    }

    /// What entered this tick of the moment's past. Ticks are asked for in order.
    pub fn old_orders(&mut self, tick: u64) -> Vec<Order> {
        let Some(Resuming { moment, next, has_edits }) = &mut self.resuming else { return Vec::new() };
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
    fn answer<T: Default>(
        &mut self,
        slot: &str,
        work: impl FnOnce(&mut Saving, String) -> Result<T, Rc<str>>,
    ) -> Result<T, Rc<str>> {
        self.calls += 1;
        let call = self.calls;
        let outcome = match &self.resuming {
            Some(Resuming { moment, .. }) => match moment.story.failures.last_that(|(at, _)| *at <= call) {
                Some((at, why)) if *at == call => Err(why.clone()),
                _ => Ok(T::default()),
            },
            None => portable_name(slot)
                .map_err(|why| format!("a slot's name {why}").into())
                .and_then(|name| work(self, name)),
        };
        outcome.inspect_err(|why| self.story.failures.push((call, why.clone())))
    }

    fn slots_mut(&mut self) -> &mut BTreeMap<String, Slot> {
        self.listing = None;
        Rc::make_mut(&mut self.slots)
    }

    pub fn save(&mut self, slot: &str, save: Save, clerk: &Clerk) -> Result<(), Rc<str>> {
        self.answer(slot, |saving, name| {
            match saving.slots.get(&name) {
                Some(Ok(_)) => {}
                Some(Err(why)) => return Err(why.clone()),
                None => saving.check_room_for(&name)?,
            }
            clerk.write(saving.calls, &name, &save)?;
            saving.slots_mut().insert(name, Ok(Rc::new(save)));
            Ok(())
        })
    }

    fn check_room_for(&self, name: &str) -> Result<(), String> {
        match self.slots.keys().find(|other| other.to_lowercase() == name.to_lowercase()) {
            Some(twin) => {
                Err(format!("there is a slot \"{twin}\", and some systems cannot tell \"{name}\" from it"))
            }
            None if self.slots.len() >= MOST_SLOTS => {
                Err(format!("there are {MOST_SLOTS} saved games, which is the limit"))
            }
            None => Ok(()),
        }
    }

    /// While a moment is being resumed, a call that did not fail gives none.
    pub fn load(&mut self, slot: &str, files: &Files) -> Result<Option<Rc<Save>>, Rc<str>> {
        self.answer(slot, |saving, name| {
            let save = saving
                .slots
                .get(&name)
                .ok_or_else(|| format!("there is no saved game \"{name}\""))?
                .clone()?;
            files.scene_file(&save.scene).map_err(|_| {
                format!(
                    "the saved game \"{name}\" is in the scene \"{}\", which the game does not have",
                    save.scene
                )
            })?;
            Ok(Some(save))
        })
    }

    pub fn erase(&mut self, slot: &str, clerk: &Clerk) -> Result<(), Rc<str>> {
        self.answer(slot, |saving, name| {
            if saving.slots.contains_key(&name) {
                clerk.erase(saving.calls, &name)?;
                saving.slots_mut().remove(&name);
            }
            Ok(())
        })
    }

    /// The slots that can be read, by name.
    pub fn list(&mut self) -> Rc<[Entry]> {
        self.calls += 1;
        let call = self.calls;
        let past = self.resuming.as_ref().filter(|it| call <= it.moment.calls);
        let listing = match past.and_then(|it| it.moment.story.listings.last_that(|(at, _)| *at <= call)) {
            Some((_, listing)) => listing.clone(),
            None => self.listing.get_or_insert_with(|| entries(&self.slots)).clone(),
        };
        if self.story.listings.last().is_none_or(|(_, last)| !Rc::ptr_eq(last, &listing)) {
            self.story.listings.push((call, listing.clone()));
        }
        listing
    }

    /// The input that takes the world from the hands that saved a moment to those that have loaded it.
    /// No key goes down by it, since a press that was meant for a menu would be heard again.
    pub fn change_of_hands(&self, now: Held) -> Vec<Input> {
        let let_go = Key::among(self.hands.keys & !now.keys).map(Input::Up);
        let mouse = (self.hands.mouse != now.mouse).then_some(Input::Mouse(now.mouse));
        let_go
            .chain(mouse)
            .chain((self.hands.stick != now.stick).then_some(Input::Stick(now.stick)))
            .collect()
    }
}

fn entries(slots: &Slots) -> Rc<[Entry]> {
    let whole = slots.iter().filter_map(|(name, slot)| Some((name, slot.as_ref().ok()?)));
    whole
        .map(|(name, save)| Entry {
            slot: name.clone(),
            scene: save.scene.clone(),
            state: save.state.clone(),
        })
        .collect()
}
