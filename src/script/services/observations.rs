//! What a player was shown and did, for `retake report`.

use glam::DVec2;

use crate::lua::Site;
use crate::world::LocalizedText;

pub enum Observation {
    Line {
        speaker: Option<String>,
        content: LocalizedText,
        site: Option<Site>,
    },
    /// Each option has its position.
    Choice {
        prompt: u32,
        options: Vec<(u32, LocalizedText)>,
        site: Option<Site>,
    },
    Answer {
        prompt: u32,
        position: u32,
    },
    /// A click, in the world, for which no script was listening.
    MissedClick(DVec2),
}
