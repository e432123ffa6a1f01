//! The journal: a record of everything that one cutscene starts, for the tools. It is kept only on a copy of the world.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use glam::DVec2;

use crate::action::{ActionId, Reason};
use crate::lua::{Site, SourceLine};
use crate::motion::Transform;

/// A row of the tracks panel. The variants are in display order.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Lane {
    Choices,
    /// The entity's serial and name.
    Actor(u64, Option<Rc<str>>),
    Camera,
    Screen,
    Sound,
    /// Waits, and tweens of what is not an entity.
    Script,
}

/// Something that a cutscene has started. Times are seconds since the scene began.
#[derive(Clone)]
pub struct Clip {
    pub lane: Lane,
    /// The call, such as `walk_to`.
    pub kind: &'static str,
    pub label: String,
    pub from: f64,
    pub end: Option<(f64, Reason)>,
    /// The cutscene's own line, also if that calls a helper.
    pub site: Option<Site>,
    /// The line that calls Retake, and so has the clip's numbers.
    pub call_site: Option<Site>,
    /// The numbers among the call's arguments, which distinguish the call from others on the same line.
    pub numbers: Vec<f64>,
    /// A move's start and targets, in world coordinates. `space` is the space in which the script gave them.
    pub waypoints: Vec<DVec2>,
    pub space: Transform,
    pub question: Option<Question>,
}

#[derive(Clone)]
pub struct Question {
    pub prompt: u32,
    /// Each option's position and text.
    pub options: Vec<(u32, Rc<str>)>,
    pub picked: Option<u32>,
}

pub struct Journal {
    /// The tick in which the cutscene begins.
    pub began: u64,
    /// The cutscene's playback number in the scene, once the cutscene has begun.
    pub playback: Option<u32>,
    pub clips: Vec<Clip>,
    /// The index in `clips` of each action that has not ended.
    pub open: BTreeMap<ActionId, usize>,
    /// The function of the cutscene and of each that it plays: its file, and its first and last line.
    pub functions: BTreeSet<(String, u32, u32)>,
}

impl Journal {
    pub const MAX_CLIPS: usize = 20_000;

    pub fn new(began: u64) -> Journal {
        Journal {
            began,
            playback: None,
            clips: Vec::new(),
            open: BTreeMap::new(),
            functions: BTreeSet::new(),
        }
    }
}

/// An entity's running or last move, for the inspector.
#[derive(Clone, Debug)]
pub struct LastMove {
    pub action: ActionId,
    pub kind: &'static str,
    /// The target's world position when the move began.
    pub target: Option<DVec2>,
    /// The route that a walk planned.
    pub route: Vec<DVec2>,
    pub reason: Option<Reason>,
    pub started_at: Option<SourceLine>,
}

impl LastMove {
    pub fn has_failed(&self) -> bool {
        matches!(self.reason, Some(Reason::Blocked | Reason::Unreachable))
    }
}
