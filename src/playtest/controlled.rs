//! Finding the entity that the player controls, by playing a second of the take with and without the input.

use std::collections::BTreeMap;

use super::history::History;
use super::seekable::SeekableTake;
use crate::game::Setup;
use crate::recording::Run;
use crate::take::{Event, Position, Take};
use crate::world::picture::is_shown;

/// How many inputs are tried. The first inputs may only operate a menu.
const MAX_TRIES: usize = 8;

/// The name of the controlled entity, by the name of each scene in which one has been found.
#[derive(Default)]
pub struct ControlledEntities(BTreeMap<String, String>);

/// Runs up to `ticks` ticks, and returns the positions of the visible named entities in each tick.
fn trace(run: &mut Run, ticks: u64) -> Vec<Vec<(String, [f64; 2])>> {
    let mut positions = Vec::new();
    while (positions.len() as u64) < ticks && run.game.host.exit.is_none() {
        run.step();
        let entities = &run.game.world().entities;
        let visible = run.game.entities().filter(|it| is_shown(entities, it.id) && !entities.is_hud(it.id));
        positions.push(visible.filter_map(|it| Some((it.name()?.to_owned(), it.pos()))).collect());
    }
    positions
}

/// The first entity that moves differently if the input from this tick on is left out.
fn first_to_respond(run: &mut Run, timeline: &SeekableTake, input: Position) -> Option<String> {
    let before = timeline.take.tick_of(input) - 1;
    let ticks = run.game.rate().ceil() as u64;
    timeline.play_to(run, before);
    let with = trace(run, ticks);
    timeline.play_to(run, before);
    run.discard_feed();
    let without = trace(run, ticks);
    let offset = |tick: usize, name: &str| {
        let pos =
            |trace: &[Vec<(String, [f64; 2])>]| Some(trace.get(tick)?.iter().find(|it| it.0 == name)?.1);
        pos(&with).zip(pos(&without)).map(|([x, y], [other_x, other_y])| [x - other_x, y - other_y])
    };
    // An entity that is only teleported, such as a click's marker, has a constant offset from then on.
    let diverges = |tick: usize, name: &str| {
        offset(tick, name)
            .is_some_and(|now| now != [0.0; 2] && offset(tick + 1, name).is_some_and(|next| next != now))
    };
    let differing = with.iter().zip(&without).enumerate().filter(|(_, (with, without))| with != without);
    let mut named = differing.flat_map(|(tick, (with, _))| with.iter().map(move |(name, _)| (tick, name)));
    named.find(|(tick, name)| diverges(*tick, name)).map(|(_, name)| name.clone())
}

fn input_ticks(take: &Take, scene: usize) -> Vec<u64> {
    let moves = |event: &Event| event.input().is_some_and(|input| input.is_deliberate());
    let mut ticks: Vec<u64> =
        take.scenes[scene].events.iter().filter(|it| moves(&it.1)).map(|it| it.0).collect();
    ticks.dedup();
    ticks
}

fn try_inputs(run: &mut Run, timeline: &SeekableTake, scene: usize, ticks: &[u64]) -> Option<String> {
    let mut tries = ticks.iter().step_by(ticks.len().div_ceil(MAX_TRIES).max(1));
    tries.find_map(|tick| first_to_respond(run, timeline, Position { scene, tick: *tick }))
}

/// The entity that responds to the early input in one of a take's scenes.
pub fn controlled_in(setup: Setup, take: &Take, scene: usize) -> Option<String> {
    let mut ticks = input_ticks(take, scene);
    ticks.truncate(MAX_TRIES * MAX_TRIES);
    let timeline = SeekableTake { take: take.clone(), snapshots: Default::default() };
    try_inputs(&mut Run::play_back(setup, take), &timeline, scene, &ticks)
}

impl ControlledEntities {
    /// The controlled entity of the current scene, if the input so far reveals one.
    pub fn find(&mut self, history: &mut History) -> Option<String> {
        let run = history.run();
        let name = run.game.scene().to_owned();
        let scene = run.position().scene;
        if !self.0.contains_key(&name) {
            let ticks = input_ticks(&run.take, scene);
            let found = history.borrow_run(|run, timeline| try_inputs(run, timeline, scene, &ticks));
            self.0.insert(name.clone(), found??);
        }
        self.0.get(&name).cloned()
    }
}
