//! Noting what scripts start, for the tools: a cutscene's deeds, and each entity's last move. The world never sees it.

use glam::DVec2;

use crate::action::{ActionId, Reason};
use crate::lua::{Lua, Site, Value};
use crate::motion::Frame;
use crate::script::Host;
use crate::script::scheduler::Outcome;
use crate::script::services::{Deed, Journal, Lane, Question};
use crate::world::{EntityId, Show};

/// So many items of a list are looked at.
const MOST_ITEMS: i64 = 64;

#[derive(Clone, Debug)]
pub struct LastMove {
    action: ActionId,
    pub kind: &'static str,
    /// In the world, as it was when the move began.
    pub target: Option<DVec2>,
    /// The way that a walk meant to go.
    pub route: Vec<DVec2>,
    pub reason: Option<Reason>,
    pub site: Option<Site>,
}

impl LastMove {
    pub fn has_failed(&self) -> bool {
        matches!(self.reason, Some(Reason::Blocked | Reason::Unreachable))
    }
}

fn add_numbers(value: Value, depth: u32, numbers: &mut Vec<f64>) {
    numbers.extend(value.number());
    numbers.extend(value.plain::<DVec2>().iter().flat_map(DVec2::to_array));
    if let Some(table) = value.plain_table().filter(|table| depth < 2 && table.len() <= MOST_ITEMS) {
        table.for_each(|_, item| add_numbers(item, depth + 1, numbers));
    }
}

fn file_name(path: &str) -> String {
    path.rsplit('/').next().unwrap_or(path).to_owned()
}

impl Host {
    fn lane_of(&self, id: EntityId) -> Lane {
        if id == self.world.camera.id {
            return Lane::Camera;
        }
        Lane::Actor(id.serial(), self.world.entities[id].name().map(Into::into))
    }

    #[inline]
    fn is_journaled(&self) -> bool {
        self.services.journal.as_ref().is_some_and(|journal| {
            journal.showing.is_some() && journal.showing == self.task_context().cutscene.map(u32::from)
        })
    }

    /// Returns the new entry, if the running code belongs to the cutscene that is being followed.
    fn note_deed(
        &mut self,
        lua: &Lua,
        action: ActionId,
        lane: Lane,
        kind: &'static str,
        label: String,
    ) -> Option<&mut Deed> {
        let (from, mut numbers) = (self.world.elapsed() - self.scheduler.left(), Vec::new());
        let journal = self.services.journal.as_mut().filter(|it| it.deeds.len() < Journal::MOST_DEEDS)?;
        (1..=lua.top().min(8)).for_each(|index| add_numbers(lua.arg(index), 0, &mut numbers));
        journal.open.insert(action, journal.deeds.len());
        let (site, way, space) = (lua.site(), Vec::new(), Frame::WORLD);
        Some(journal.deeds.push_mut(Deed {
            lane,
            kind,
            label,
            from,
            end: None,
            site,
            numbers,
            way,
            space,
            question: None,
        }))
    }

    /// The places in the world that the running native's second argument sends an entity to.
    fn targets(&self, lua: &Lua, id: EntityId, kind: &str) -> Vec<DVec2> {
        let (world, given) = (&self.world, lua.arg(2));
        let start =
            if matches!(kind, "move_by" | "push") { world.entities.place(id).pos } else { DVec2::ZERO };
        let place = |value: Value| match value.entity() {
            Some(other) => Some(world.world_pos(other)),
            None => Some(world.to_world(id, start + value.pair()?)),
        };
        match given.plain_table().filter(|list| kind == "follow" && list.len() <= MOST_ITEMS) {
            Some(list) => (1..=list.len()).filter_map(|item| lua.scope(|| place(list.item(item)))).collect(),
            None => place(given).into_iter().collect(),
        }
    }

    /// For a move that is about to start.
    #[inline]
    pub(in crate::script) fn note_move(
        &mut self,
        lua: &Lua,
        id: EntityId,
        action: ActionId,
        kind: &'static str,
    ) {
        if self.services.notes_moves {
            self.note_move_slowly(lua, id, action, kind);
        }
    }

    fn note_move_slowly(&mut self, lua: &Lua, id: EntityId, action: ActionId, kind: &'static str) {
        let targets = self.targets(lua, id, kind);
        if let Some(actor) = self.actor(id) {
            let (target, site) = (targets.last().copied(), lua.site());
            actor.last_move =
                Some(LastMove { action, kind, target, route: Vec::new(), reason: None, site }.into());
        }
        if self.is_journaled() {
            let entity = &self.world.entities[id];
            let space = entity.parent().map_or(Frame::WORLD, |parent| self.world.inside(parent));
            let way = if self.is_on_hud(id) {
                Vec::new()
            } else {
                [vec![self.world.world_pos(id)], targets].concat()
            };
            let toward = lua.arg(2).entity().and_then(|other| self.world.entities[other].name());
            let label = toward.map_or(kind.to_owned(), |name| format!("{kind} {name}"));
            if let Some(deed) = self.note_deed(lua, action, self.lane_of(id), kind, label) {
                (deed.way, deed.space) = (way, space);
            }
        }
    }

    /// For a walk that has found its route.
    pub(in crate::script) fn note_route(&mut self, id: EntityId) {
        let route = self.world.way_ahead(id);
        if let Some(last) = self.actor(id).and_then(|actor| actor.last_move.as_mut()) {
            last.route = route;
        }
    }

    pub(in crate::script) fn note_cue(&mut self, lua: &Lua, action: ActionId, show: &Show) {
        if !self.is_journaled() {
            return;
        }
        let (lane, kind, label) = match show {
            Show::Speech(line) => match line.speaker {
                Some(speaker) => (self.lane_of(speaker), "say", format!("“{}”", line.words.text)),
                None => (Lane::Screen, "caption", format!("“{}”", line.words.text)),
            },
            Show::Choice(_) => (Lane::Script, "choose", "choose".to_owned()),
            Show::Sound(sound) => (Lane::Sound, "sound", file_name(&sound.file)),
            Show::Fade { to, .. } => {
                (Lane::Screen, "fade", if to.0[3] > 0.0 { "fade out" } else { "fade in" }.to_owned())
            }
            Show::Shake { .. } => (Lane::Camera, "shake", "shake".to_owned()),
            Show::Animation { entity, .. } => {
                (self.lane_of(*entity), "animate", lua.arg(2).text().unwrap_or_default())
            }
            Show::Flash { entity, .. } => (self.lane_of(*entity), "start_flash", "flash".to_owned()),
        };
        if let (Some(deed), Show::Choice(choice)) = (self.note_deed(lua, action, lane, kind, label), show) {
            let options = choice.options.iter().map(|it| (it.position, it.words.text.clone())).collect();
            deed.question = Some(Question { prompt: choice.prompt, options, picked: None });
        }
    }

    pub(in crate::script) fn note_tween(&mut self, lua: &Lua, action: ActionId, entity: Option<EntityId>) {
        if let Some(values) = self.is_journaled().then(|| lua.arg(2).table()).flatten() {
            let mut names = Vec::new();
            values.for_each(|key, _| names.extend(key.text()));
            let lane = entity
                .map_or(if names == ["volume"] { Lane::Sound } else { Lane::Script }, |id| self.lane_of(id));
            self.note_deed(lua, action, lane, "tween", format!("tween {}", names.join(", ")));
        }
    }

    #[inline]
    pub(in crate::script) fn note_wait(&mut self, lua: &Lua, action: ActionId) {
        if self.is_journaled() {
            self.note_deed(lua, action, Lane::Script, "wait", "wait".to_owned());
        }
    }

    /// Its clip lasts as long as its fade.
    pub(in crate::script) fn note_music(&mut self, lua: &Lua, name: Option<&str>, fade: f64) {
        let label = || name.map_or("no music".to_owned(), file_name);
        if let Some(deed) = self
            .is_journaled()
            .then(|| self.note_deed(lua, ActionId::NONE, Lane::Sound, "music", label()))
            .flatten()
        {
            deed.end = Some((deed.from + fade, Reason::Done));
        }
    }

    /// For any action that ends. `mover` is its entity, if it is a move.
    #[inline]
    pub(in crate::script) fn note_end(
        &mut self,
        lua: &Lua,
        action: ActionId,
        mover: Option<EntityId>,
        outcome: &Outcome,
    ) {
        if !self.services.notes_moves {
            return;
        }
        if let Some(last) =
            mover.and_then(|id| self.actor(id)?.last_move.as_mut()).filter(|it| it.action == action)
        {
            last.reason = Some(outcome.reason);
        }
        let now = self.world.elapsed() - self.scheduler.left();
        if let Some(deed) =
            self.services.journal.as_mut().and_then(|it| Some(&mut it.deeds[it.open.remove(&action)?]))
        {
            deed.end = Some((now.max(deed.from), outcome.reason));
            if let Some(question) = &mut deed.question {
                question.picked = lua.scope(|| {
                    (outcome.values.push(lua) > 0).then(|| lua.last().integer())?.map(|it| it as u32)
                });
            }
        }
    }
}
