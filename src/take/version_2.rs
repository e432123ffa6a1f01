//! Reading the slots and moments in takes of version 2, and the moments in saved games of version 1.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::{
    Checkpoint, Event, Listed, Load, Moment, Plan, Progress, RecordedPath, Refusal, Save, Scene, Start,
};
use crate::content::{Blob, Changes, Settings, State};
use crate::world::{Held, Input, Persistent, Pose};

/// The rules version of the only release that wrote these formats.
const RULES: u32 = 6;

#[derive(Serialize, Deserialize)]
pub struct OldSave {
    progress: Progress,
    moment: Option<OldMoment>,
}

#[derive(Serialize, Deserialize)]
pub struct OldMoment {
    seed: i64,
    rate: f64,
    state: State,
    held: Held,
    persistent: Persistent,
    fullscreen: bool,
    events: Vec<(u64, OldEvent)>,
    failures: Vec<Refusal>,
    listed: Vec<(u64, String, Option<Progress>)>,
    tick: u64,
    call: u64,
    digests: Vec<(String, u64)>,
    /// Only the files that were edited during the scene.
    files: Changes,
}

#[derive(Serialize, Deserialize)]
enum OldEvent {
    Input(Input),
    Edit(Rc<Changes>),
    Command(Rc<str>),
    Keep(Rc<str>, Pose),
}

impl OldMoment {
    fn migrate(self, scene: &str) -> Option<Blob> {
        let OldMoment { seed, rate, state, held, persistent, fullscreen, .. } = self;
        let defaults = Start::of(&Settings::default());
        let start =
            Start { scene: scene.to_owned(), seed, rate, state, held, persistent, fullscreen, ..defaults };
        let events = self.events.into_iter().map(|(tick, event)| match event {
            OldEvent::Input(input) => (tick, Event::Input(input)),
            OldEvent::Edit(changes) => (tick, Event::Edit(changes)),
            OldEvent::Command(code) => (tick, Event::Command(code)),
            OldEvent::Keep(name, at) => {
                (tick, Event::Keep(Rc::new(RecordedPath { name, poses: vec![Some(at)] })))
            }
        });
        let failures = self.failures.into_iter().map(|refusal| (0, Event::Refusal(refusal)));
        let events: Vec<_> = failures.chain(events).collect();
        let listed = self.listed.into_iter().map(|(call, slot, progress)| Listed { call, slot, progress });
        events.is_sorted_by_key(|(tick, _)| *tick).then(|| {
            let scene = Scene { start, events, ticks: self.tick };
            let checkpoint = Some(Checkpoint { call: self.call, hash: None });
            Moment { rules: RULES, files: self.files, scene, listed: listed.collect(), checkpoint }.encode([])
        })
    }

    /// Converts the moment for a take's scene that resumed from it.
    pub(super) fn into_load(self, start: &Start) -> Option<Load> {
        let plan = Plan::Resume { tick: self.tick, own_files: true, game_rate: start.rate };
        let moment = Some(self.migrate(&start.scene)?);
        Some(Load { event: None, titles: vec![Settings::default().scene], plan, moment })
    }
}

impl From<OldSave> for Save {
    fn from(OldSave { progress, moment }: OldSave) -> Save {
        let moment = moment.and_then(|moment| moment.migrate(&progress.scene));
        Save { progress, moment, is_edited: false }
    }
}

/// Converts the moment of a version 1 saved game, which is in `scene`, to an encoded `Moment`.
pub fn migrate_moment(bytes: &[u8], scene: &str) -> Option<Blob> {
    postcard::from_bytes::<OldMoment>(bytes).ok()?.migrate(scene)
}
