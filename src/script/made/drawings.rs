//! Lines and choices that the game draws itself: a task for each, a table that tells it what to show, and what it spawns.

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::rc::Rc;

use crate::action::{ActionId, Reason};
use crate::lua::{Lua, Ref, Table, Value};
use crate::script::Host;
use crate::script::scheduler::{Role, TaskContext, Work};
use crate::script::values::errors::Stop;
use crate::world::{Cue, CueId, EntityId, Show};

#[derive(Clone)]
struct Drawing {
    cue: CueId,
    /// Owns its task, and all that this starts.
    scope: ActionId,
    live: Ref,
    /// The texts that the table was last given.
    texts: Vec<Rc<str>>,
    spawned: Vec<EntityId>,
}

#[derive(Clone, Default)]
pub struct Drawings {
    pub line: Option<Ref>,
    pub choice: Option<Ref>,
    /// By the numbers that their tasks carry.
    all: BTreeMap<NonZeroU32, Drawing>,
    numbers: BTreeMap<CueId, NonZeroU32>,
    started: u32,
}

impl Host {
    pub(in crate::script) fn draws_lines(&self) -> bool {
        self.made.drawings.line.is_some()
    }

    pub(in crate::script) fn draws_choices(&self) -> bool {
        self.made.drawings.choice.is_some()
    }

    /// The functions that draw a line and a choice.
    pub(in crate::script) fn drawers(&mut self) -> [&mut Option<Ref>; 2] {
        self.note_effect();
        let Drawings { line, choice, .. } = &mut self.made.drawings;
        [line, choice]
    }

    /// Starts the game's task for a line or a choice that has appeared, if it has one. `options` are a line's.
    pub(super) fn start_drawing(&mut self, lua: &Lua, action: ActionId, options: Value) -> Result<(), Stop> {
        let Some(&mut Work::Cue(id)) = self.work(action) else { return Ok(()) };
        lua.scope(|| {
            let Some((live, unpausable)) = self.push_call(lua, id, options) else { return Ok(()) };
            let (scope, drawings) = (self.start(Some(action), Work::Scope)?, &mut self.made.drawings);
            let number = NonZeroU32::MIN.saturating_add(drawings.started);
            drawings.started += 1;
            drawings.numbers.insert(id, number);
            drawings.all.insert(
                number,
                Drawing { cue: id, scope, live: live.0.keep(), texts: Vec::new(), spawned: Vec::new() },
            );
            self.refresh_drawing(lua, number);
            let context = TaskContext {
                drawing: Some(number),
                input: unpausable,
                spin: self.task_context().spin,
                ..TaskContext::default()
            };
            self.run_task(lua, Some(scope), context, Role::Plain, 1)
        })
    }

    /// Pushes the game's function for a cue and a table for that. Returns the table, and whether the cue goes on in a pause.
    fn push_call<'a>(&self, lua: &'a Lua, id: CueId, options: Value) -> Option<(Table<'a>, bool)> {
        let (cue, Drawings { line, choice, .. }) = (self.world.cues.get(id)?, &self.made.drawings);
        lua.push_ref(if matches!(cue.show, Show::Choice(_)) { choice } else { line }.as_ref()?);
        let live = lua.push_table();
        lua.scope(|| match &cue.show {
            Show::Speech(line) => {
                live.set("who", lua.push_maybe(line.speaker, |id| self.push_entity(lua, id)));
                live.set("options", options.given().unwrap_or_else(|| lua.push_table().0));
            }
            _ => {
                live.set("options", lua.push_table().0);
                live.set("bind", self.push_bundled(lua, "bind"));
            }
        });
        Some((live, cue.unpausable))
    }

    /// Brings each table up to date.
    pub fn refresh_drawings(&mut self, lua: &Lua) {
        if !self.made.drawings.all.is_empty() {
            for number in Vec::from_iter(self.made.drawings.all.keys().copied()) {
                self.refresh_drawing(lua, number);
            }
        }
    }

    fn refresh_drawing(&mut self, lua: &Lua, number: NonZeroU32) {
        let Some(Drawing { cue, live, texts, .. }) = self.made.drawings.all.get_mut(&number) else { return };
        let Some(cue) = self.world.cues.get(*cue) else { return };
        lua.scope(|| {
            let live = lua.push_ref(live).table().expect("it is made a table");
            match &cue.show {
                Show::Speech(line) => {
                    if texts.first() != Some(&line.words.text) {
                        *texts = vec![line.words.text.clone()];
                        live.set("text", lua.push_text(&*line.words.text));
                    }
                    live.set("shown", lua.push_text(line.shown(cue.elapsed)));
                }
                Show::Choice(choice) => {
                    let highlighted = choice.highlighted(&self.world).map(|option| option.position.into());
                    live.set(
                        "highlighted",
                        lua.push_maybe(highlighted, |position| lua.push_integer(position)),
                    );
                    let now = || choice.options.iter().map(|option| &option.words.text);
                    let Some(list) = live.get("options").table().filter(|_| !texts.iter().eq(now())) else {
                        return;
                    };
                    *texts = now().cloned().collect();
                    for (place, option) in (1..).zip(&choice.options) {
                        lua.scope(|| {
                            let entry = list.item(place).table().unwrap_or_else(|| lua.push_table());
                            entry.set("text", lua.push_text(&*option.words.text));
                            entry.set("position", lua.push_integer(option.position.into()));
                            list.set_item(place, entry.0);
                        });
                    }
                }
                _ => {}
            }
        });
    }

    /// The cue that a table tells of, while that lasts.
    pub(in crate::script) fn cue_drawn_from(&mut self, live: Value) -> Option<&mut Cue> {
        let is_its = |drawing: &&Drawing| live.lua.scope(|| live.lua.push_ref(&drawing.live).same_as(live));
        self.world.cues.get_mut(self.made.drawings.all.values().find(is_its)?.cue)
    }

    /// Gives a new entity to the drawing that the running code belongs to, if there is one.
    #[inline]
    pub(super) fn note_spawn(&mut self, id: EntityId) {
        let number = self.scheduler.frames().last().and_then(|frame| frame.context.drawing);
        if let Some(Drawing { spawned, .. }) = number.and_then(|it| self.made.drawings.all.get_mut(&it)) {
            if spawned.len() == spawned.capacity() {
                spawned.retain(|id| self.world.entities.is_alive(*id));
            }
            spawned.push(id);
            self.world.entities[id].art.edit().is_dialogue = true;
        }
    }

    pub(in crate::script) fn end_drawing(&mut self, lua: &Lua, cue: CueId) {
        let Some(number) = self.made.drawings.numbers.remove(&cue) else { return };
        self.end(lua, self.made.drawings.all[&number].scope, Reason::Cancelled);
        for id in self.made.drawings.all.remove(&number).into_iter().flat_map(|drawing| drawing.spawned) {
            self.remove(lua, id);
        }
    }
}
