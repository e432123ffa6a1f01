//! Lines and choices that the game draws itself. Each gets a task, a table that says what to show, and a list of the
//! entities that the task spawns.

use std::collections::BTreeMap;
use std::num::NonZeroU32;

use super::modules::Modules;
use super::spawning;
use crate::action::{ActionId, Reason};
use crate::content::RichText;
use crate::content::text::Span;
use crate::lua::{Lua, Ref, Table, Value};
use crate::script::scheduler::{Scheduler, TaskContext, Work};
use crate::script::values::errors::NativeError;
use crate::script::work::{Activity, PartOf, Role};
use crate::script::{Host, scheduler};
use crate::world::{Cue, CueId, CueKind, EntityId, World};

#[derive(Clone)]
struct Drawing {
    cue: CueId,
    /// Owns the drawing's task and everything that the task starts.
    scope: ActionId,
    table: Ref,
    /// The texts that the table was last given.
    texts: Vec<RichText>,
    spawned: Vec<EntityId>,
}

#[derive(Clone, Default)]
pub struct Drawings {
    pub line: Option<Ref>,
    pub choice: Option<Ref>,
    /// Keyed by the number that each drawing's tasks carry in `PartOf::drawing`.
    all: BTreeMap<NonZeroU32, Drawing>,
    numbers: BTreeMap<CueId, NonZeroU32>,
    started: u32,
}

/// Sets the fields `text` and `spans`.
fn set_text(table: Table, rich: &RichText) {
    let lua = table.0.lua;
    let push_span = |Span { bytes, style, .. }: &Span| {
        let span = lua.push_table();
        span.set("text", lua.push_text(&rich.text[bytes.clone()]));
        span.set("from", lua.push_integer(bytes.start as i64 + 1));
        span.set("to", lua.push_integer(bytes.end as i64));
        span.set("color", lua.push_optional(style.color, |color| lua.push_text(color.hex())));
        let flags = [
            ("bold", style.is_bold),
            ("italic", style.is_italic),
            ("wave", style.waves),
            ("shake", style.shakes),
        ];
        for (name, _) in flags.into_iter().filter(|(_, is_set)| *is_set) {
            span.set(name, lua.push_bool(true));
        }
        span.0
    };
    table.set("text", lua.push_text(&*rich.text));
    table.set("spans", lua.push_list(rich.spans.iter().filter(|span| !span.bytes.is_empty()), push_span));
}

impl Drawings {
    pub fn draws_lines(&self) -> bool {
        self.line.is_some()
    }

    pub fn draws_choices(&self) -> bool {
        self.choice.is_some()
    }

    /// The functions that draw a line and a choice.
    pub fn draw_functions(&mut self, modules: &mut Modules) -> [&mut Option<Ref>; 2] {
        modules.note_effect();
        [&mut self.line, &mut self.choice]
    }

    /// Brings each drawing's table up to date.
    pub fn refresh_all(&mut self, world: &World, lua: &Lua) {
        if !self.all.is_empty() {
            for number in Vec::from_iter(self.all.keys().copied()) {
                self.refresh(world, lua, number);
            }
        }
    }

    fn refresh(&mut self, world: &World, lua: &Lua, number: NonZeroU32) {
        let Some(Drawing { cue, table, texts, .. }) = self.all.get_mut(&number) else {
            return;
        };
        let Some(cue) = world.cues.get(*cue) else { return };
        lua.scope(|| {
            let table = lua.push_ref(table).table().expect("a drawing has a table");
            match &cue.kind {
                CueKind::Speech(line) => {
                    if texts.first() != Some(&line.content.rich) {
                        *texts = vec![line.content.rich.clone()];
                        set_text(table, &line.content.rich);
                    }
                    table.set("shown", lua.push_text(line.visible_text(cue.elapsed)));
                }
                CueKind::Choice(choice) => {
                    let highlighted = choice.highlighted(world).map(|option| option.position.into());
                    table.set(
                        "highlighted",
                        lua.push_optional(highlighted, |position| lua.push_integer(position)),
                    );
                    let now = || choice.options.iter().map(|option| &option.content.rich);
                    let Some(list) = table.get("options").table().filter(|_| !texts.iter().eq(now())) else {
                        return;
                    };
                    *texts = now().cloned().collect();
                    for (index, option) in (1..).zip(&choice.options) {
                        lua.scope(|| {
                            let entry = list.item(index).table().unwrap_or_else(|| lua.push_table());
                            set_text(entry, &option.content.rich);
                            entry.set("number", lua.push_integer(index));
                            entry.set("position", lua.push_integer(option.position.into()));
                            list.set_item(index, entry.0);
                        });
                    }
                }
                _ => {}
            }
        });
    }

    /// Returns the cue that a drawing's table describes, unless the cue has ended.
    pub fn cue_of_table<'a>(&self, world: &'a mut World, table: Value) -> Option<&'a mut Cue> {
        let has_table =
            |drawing: &&Drawing| table.lua.scope(|| table.lua.push_ref(&drawing.table).same_as(table));
        world.cues.get_mut(self.all.values().find(has_table)?.cue)
    }

    /// Gives a new entity to the drawing that the running code belongs to, if there is one.
    #[inline]
    pub fn note_spawn(&mut self, scheduler: &Scheduler, world: &mut World, id: EntityId) {
        let number = scheduler.frames().last().and_then(|frame| frame.context.part_of.drawing);
        if let Some(Drawing { spawned, .. }) = number.and_then(|it| self.all.get_mut(&it)) {
            if spawned.len() == spawned.capacity() {
                spawned.retain(|id| world.entities.is_alive(*id));
            }
            spawned.push(id);
            world.entities[id].art.edit().is_dialogue = true;
        }
    }
}

/// Starts the game's drawing task for a new line or choice, if the game has a function for it. `options` is used only
/// for a line.
pub fn start_drawing(
    host: &mut Host,
    lua: &Lua,
    action: ActionId,
    options: Value,
) -> Result<(), NativeError> {
    let Some(&mut Work::Activity(Activity::Cue(id))) = host.scheduler.work(action) else { return Ok(()) };
    lua.scope(|| {
        let Some((table, unpausable)) = push_call(host, lua, id, options) else { return Ok(()) };
        let scope = host.scheduler.start(Some(action), Work::Scope)?;
        let drawings = &mut host.objects.drawings;
        let number = NonZeroU32::MIN.saturating_add(drawings.started);
        drawings.started += 1;
        drawings.numbers.insert(id, number);
        drawings.all.insert(
            number,
            Drawing { cue: id, scope, table: table.0.to_ref(), texts: Vec::new(), spawned: Vec::new() },
        );
        host.objects.drawings.refresh(&host.world, lua, number);
        let context = TaskContext {
            part_of: PartOf { drawing: Some(number), ..PartOf::default() },
            started_at: lua.running_line(),
            from_input: unpausable,
            wake_cost: host.scheduler.context().wake_cost,
            ..TaskContext::default()
        };
        scheduler::run_task(host, lua, Some(scope), context, Role::Plain, 1)
    })
}

/// Pushes the game's draw function for a cue, and a new table as its argument. Returns the table, and whether the cue
/// continues during a pause.
fn push_call<'a>(host: &Host, lua: &'a Lua, id: CueId, options: Value) -> Option<(Table<'a>, bool)> {
    let cue = host.world.cues.get(id)?;
    let Drawings { line, choice, .. } = &host.objects.drawings;
    lua.push_ref(if matches!(cue.kind, CueKind::Choice(_)) { choice } else { line }.as_ref()?);
    let table = lua.push_table();
    lua.scope(|| match &cue.kind {
        CueKind::Speech(line) => {
            table.set("who", lua.push_optional(line.speaker, |id| host.objects.entities.push(lua, id)));
            table.set("options", options.non_nil().unwrap_or_else(|| lua.push_table().0));
        }
        _ => {
            table.set("options", lua.push_table().0);
            table.set("bind", host.push_bundled(lua, "bind"));
        }
    });
    Some((table, cue.unpausable))
}

pub fn end_drawing(host: &mut Host, lua: &Lua, cue: CueId) {
    let Some(number) = host.objects.drawings.numbers.remove(&cue) else { return };
    scheduler::end(host, lua, host.objects.drawings.all[&number].scope, Reason::Cancelled);
    for id in host.objects.drawings.all.remove(&number).into_iter().flat_map(|drawing| drawing.spawned) {
        spawning::remove(host, lua, id);
    }
}
