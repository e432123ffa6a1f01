//! Records what scripts start, for the tools: a cutscene's clips, and each entity's last move. The world never reads
//! these records.

use glam::DVec2;

use super::entity_tables::EntityTables;
use crate::action::{ActionId, Reason};
use crate::lua::{Lua, Site, Value};
use crate::motion::Transform;
use crate::script::Host;
use crate::script::scheduler::{Outcome, Scheduler};
use crate::script::services::{Clip, Journal, Lane, LastMove, Question, Services};
use crate::world::moves::{Destination, MoveKind};
use crate::world::{CueKind, EntityId, World, moves};

/// Lists with more items than this are ignored.
const MAX_ITEMS: i64 = 64;

/// Where a new clip is shown, and under what name.
struct ClipTitle {
    lane: Lane,
    kind: &'static str,
    label: String,
}

fn add_numbers(value: Value, depth: u32, numbers: &mut Vec<f64>) {
    numbers.extend(value.number());
    numbers.extend(value.plain::<DVec2>().iter().flat_map(DVec2::to_array));
    if let Some(table) = value.plain_table().filter(|table| depth < 2 && table.len() <= MAX_ITEMS) {
        table.for_each(|_, item| add_numbers(item, depth + 1, numbers));
    }
}

fn file_name(path: &str) -> String {
    path.rsplit('/').next().unwrap_or(path).to_owned()
}

fn lane_of(world: &World, id: EntityId) -> Lane {
    if id == EntityId::CAMERA {
        return Lane::Camera;
    }
    Lane::Actor(id.serial(), world.entities[id].name().map(Into::into))
}

#[inline]
fn is_journaled(scheduler: &Scheduler, services: &Services) -> bool {
    services.journal.as_ref().is_some_and(|journal| {
        journal.playback.is_some() && journal.playback == scheduler.context().part_of.cutscene.map(u32::from)
    })
}

/// Adds a clip to the journal and returns it, unless the journal is full. Callers check `is_journaled` first.
fn note_clip<'a>(
    scheduler: &Scheduler,
    world: &World,
    services: &'a mut Services,
    lua: &Lua,
    action: ActionId,
    ClipTitle { lane, kind, label }: ClipTitle,
) -> Option<&'a mut Clip> {
    let from = world.time.elapsed() - scheduler.left();
    let mut numbers = Vec::new();
    let journal = services.journal.as_mut().filter(|it| it.clips.len() < Journal::MAX_CLIPS)?;
    (1..=lua.top().min(8)).for_each(|index| add_numbers(lua.arg(index), 0, &mut numbers));
    journal.open.insert(action, journal.clips.len());
    let call_site = lua.site();
    let callers = lua.running_calls().filter_map(|call| call.site());
    let mut sites = callers.chain(scheduler.context().started_at.map(|line| lua.site_of(line)));
    let is_in_cutscene = |site: &Site| {
        journal
            .functions
            .iter()
            .any(|(file, first, last)| *file == site.file && (*first..=*last).contains(&site.line))
    };
    let site = sites.find(is_in_cutscene).or(call_site.clone());
    let waypoints = Vec::new();
    let space = Transform::IDENTITY;
    Some(journal.clips.push_mut(Clip {
        lane,
        kind,
        label,
        from,
        end: None,
        site,
        call_site,
        numbers,
        waypoints,
        space,
        question: None,
    }))
}

/// Returns the world positions that the running native's second argument sends an entity to.
fn targets(world: &World, lua: &Lua, id: EntityId, destination: Destination) -> Vec<DVec2> {
    let given = lua.arg(2);
    let start = if destination == Destination::Offset { world.entities.place(id).pos } else { DVec2::ZERO };
    let place = |value: Value| match value.entity() {
        Some(other) => Some(world.entities.world_pos(other)),
        None => Some(world.entities.to_world(id, start + value.pair()?)),
    };
    match given.plain_table().filter(|list| destination == Destination::Waypoints && list.len() <= MAX_ITEMS)
    {
        Some(list) => (1..=list.len()).filter_map(|item| lua.scope(|| place(list.item(item)))).collect(),
        None => place(given).into_iter().collect(),
    }
}

/// Records a move that is about to start.
#[inline]
pub fn note_move(host: &mut Host, lua: &Lua, id: EntityId, action: ActionId, kind: &MoveKind) {
    if host.services.notes_moves {
        record_move(host, lua, id, action, kind);
    }
}

fn record_move(host: &mut Host, lua: &Lua, id: EntityId, action: ActionId, kind: &MoveKind) {
    let targets = targets(&host.world, lua, id, kind.destination);
    let kind = kind.name;
    if let Some(record) = host.objects.entities.record(id) {
        let target = targets.last().copied();
        let started_at = lua.running_line();
        record.last_move =
            Some(LastMove { action, kind, target, route: Vec::new(), reason: None, started_at }.into());
    }
    if is_journaled(&host.scheduler, &host.services) {
        let entity = &host.world.entities[id];
        let space =
            entity.parent().map_or(Transform::IDENTITY, |parent| host.world.entities.child_space(parent));
        let waypoints = if host.world.entities.is_on_hud(id) {
            Vec::new()
        } else {
            [vec![host.world.entities.world_pos(id)], targets].concat()
        };
        let toward = lua.arg(2).entity().and_then(|other| host.world.entities[other].name());
        let label = toward.map_or(kind.to_owned(), |name| format!("{kind} {name}"));
        if let Some(clip) = note_clip(
            &host.scheduler,
            &host.world,
            &mut host.services,
            lua,
            action,
            ClipTitle { lane: lane_of(&host.world, id), kind, label },
        ) {
            clip.waypoints = waypoints;
            clip.space = space;
        }
    }
}

/// Records the route that a walk has found.
pub fn note_route(world: &World, tables: &mut EntityTables, id: EntityId) {
    let route = moves::path_ahead(world, id);
    if let Some(last) = tables.record(id).and_then(|record| record.last_move.as_mut()) {
        last.route = route;
    }
}

pub fn note_cue(
    scheduler: &Scheduler,
    world: &World,
    services: &mut Services,
    lua: &Lua,
    action: ActionId,
    show: &CueKind,
) {
    if !is_journaled(scheduler, services) {
        return;
    }
    let (lane, kind, label) = match show {
        CueKind::Speech(line) => match line.speaker {
            Some(speaker) => (lane_of(world, speaker), "say", format!("“{}”", line.content.rich.text)),
            None => (Lane::Screen, "caption", format!("“{}”", line.content.rich.text)),
        },
        CueKind::Choice(_) => (Lane::Choices, "choose", "choose".to_owned()),
        CueKind::Sound(sound) => (Lane::Sound, "sound", file_name(&sound.file)),
        CueKind::Fade { to, .. } => {
            (Lane::Screen, "fade", if to.0[3] > 0.0 { "fade out" } else { "fade in" }.to_owned())
        }
        CueKind::Shake { .. } => (Lane::Camera, "shake", "shake".to_owned()),
        CueKind::Animation(playing) => {
            (lane_of(world, playing.entity), "animate", lua.arg(2).text().unwrap_or_default())
        }
        CueKind::Squash { entity, .. } => (lane_of(world, *entity), "start_squash", "squash".to_owned()),
        CueKind::Freeze { entity: Some(id) } => (lane_of(world, *id), "start_freeze", "freeze".to_owned()),
        CueKind::Freeze { entity: None } => (Lane::Screen, "freeze", "freeze".to_owned()),
        CueKind::Flash { entity, .. } => (lane_of(world, *entity), "start_flash", "flash".to_owned()),
    };
    if let (Some(clip), CueKind::Choice(choice)) =
        (note_clip(scheduler, world, services, lua, action, ClipTitle { lane, kind, label }), show)
    {
        let options = choice.options.iter().map(|it| (it.position, it.content.rich.text.clone())).collect();
        clip.question = Some(Question { prompt: choice.prompt, options, picked: None });
    }
}

pub fn note_tween(
    scheduler: &Scheduler,
    world: &World,
    services: &mut Services,
    lua: &Lua,
    action: ActionId,
    entity: Option<EntityId>,
) {
    if let Some(values) = is_journaled(scheduler, services).then(|| lua.arg(2).table()).flatten() {
        let mut names = Vec::new();
        values.for_each(|key, _| names.extend(key.text()));
        let lane = entity
            .map_or(if names == ["volume"] { Lane::Sound } else { Lane::Script }, |id| lane_of(world, id));
        note_clip(
            scheduler,
            world,
            services,
            lua,
            action,
            ClipTitle { lane, kind: "tween", label: format!("tween {}", names.join(", ")) },
        );
    }
}

#[inline]
pub fn note_wait(scheduler: &Scheduler, world: &World, services: &mut Services, lua: &Lua, action: ActionId) {
    if is_journaled(scheduler, services) {
        let title = ClipTitle { lane: Lane::Script, kind: "wait", label: "wait".to_owned() };
        note_clip(scheduler, world, services, lua, action, title);
    }
}

/// Records a change of music. The clip lasts as long as the fade.
pub fn note_music(
    scheduler: &Scheduler,
    world: &World,
    services: &mut Services,
    lua: &Lua,
    name: Option<&str>,
    fade: f64,
) {
    if !is_journaled(scheduler, services) {
        return;
    }
    let label = name.map_or("no music".to_owned(), file_name);
    let title = ClipTitle { lane: Lane::Sound, kind: "music", label };
    if let Some(clip) = note_clip(scheduler, world, services, lua, ActionId::NONE, title) {
        clip.end = Some((clip.from + fade, Reason::Done));
    }
}

/// Records the end of any action. If the action is a move, `mover` is its entity.
#[inline]
pub fn note_end(host: &mut Host, lua: &Lua, action: ActionId, mover: Option<EntityId>, outcome: &Outcome) {
    if !host.services.notes_moves {
        return;
    }
    if let Some(last) = mover
        .and_then(|id| host.objects.entities.record(id)?.last_move.as_mut())
        .filter(|it| it.action == action)
    {
        last.reason = Some(outcome.reason);
    }
    let now = host.world.time.elapsed() - host.scheduler.left();
    if let Some(clip) =
        host.services.journal.as_mut().and_then(|it| Some(&mut it.clips[it.open.remove(&action)?]))
    {
        clip.end = Some((now.max(clip.from), outcome.reason));
        if let Some(question) = &mut clip.question {
            question.picked = lua
                .scope(|| (outcome.values.push(lua) > 0).then(|| lua.last().integer())?.map(|it| it as u32));
        }
    }
}
