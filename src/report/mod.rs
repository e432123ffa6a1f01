//! Sums up testers' takes: where they went, what they read and chose, and what went wrong.

mod html;
mod map;
mod replay;
mod unseen;

use std::collections::BTreeMap;

use glam::DVec2;
use serde::Serialize;

pub use html::{IS_A_REPORT, page};
pub use map::SceneMap;
pub use replay::Replayer;

/// A second of one take, and the command that opens it.
#[derive(Clone, Serialize)]
pub struct Moment {
    pub take: String,
    pub time: f64,
    pub command: String,
}

#[derive(Serialize)]
pub struct Place {
    pub pos: Option<DVec2>,
    /// How long the tester stood there.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seconds: Option<f64>,
    pub moment: Moment,
}

/// One stay in a scene.
#[derive(Serialize)]
pub struct Visit {
    pub name: String,
    pub seconds: f64,
    pub moment: Moment,
    /// Where the tester's entity went. A jump to another place begins a new line.
    pub path: Vec<Vec<DVec2>>,
    pub idle: Vec<Place>,
    pub missed_clicks: Vec<Place>,
}

#[derive(Serialize)]
pub struct Spoken {
    pub time: f64,
    pub speaker: Option<String>,
    pub text: String,
    pub command: String,
}

#[derive(Default, Serialize)]
pub struct TakeSummary {
    pub file: String,
    pub seconds: f64,
    /// The script's error that ended the take, or why the file cannot be played.
    pub error: Option<String>,
    pub is_damaged: bool,
    pub warning: Option<String>,
    pub scenes: Vec<Visit>,
    pub transcript: Vec<Spoken>,
}

#[derive(Serialize)]
pub struct OptionCount {
    pub text: String,
    pub offered: usize,
    pub picks: Vec<Moment>,
}

#[derive(Serialize)]
pub struct ChoiceCounts {
    pub file: String,
    pub line: u32,
    pub options: Vec<OptionCount>,
}

#[derive(Serialize)]
pub struct ErrorGroup {
    pub file: String,
    pub line: Option<u32>,
    /// The first take's message.
    pub message: String,
    pub moments: Vec<Moment>,
}

#[derive(Serialize)]
pub struct Unseen {
    pub file: String,
    pub line: usize,
    pub text: String,
}

#[derive(Default, Serialize)]
pub struct Summary {
    pub takes: Vec<TakeSummary>,
    pub choices: Vec<ChoiceCounts>,
    pub errors: Vec<ErrorGroup>,
    pub unseen: Vec<Unseen>,
}

impl Summary {
    /// Returns the visits to each scene, each with the index of its take.
    pub fn visits(&self) -> BTreeMap<&str, Vec<(usize, &Visit)>> {
        let mut by_scene = BTreeMap::<_, Vec<_>>::new();
        for (index, take) in self.takes.iter().enumerate() {
            take.scenes
                .iter()
                .for_each(|visit| by_scene.entry(&visit.name[..]).or_default().push((index, visit)));
        }
        by_scene
    }
}
