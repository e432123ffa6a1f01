//! What a playtest is doing: playing, replaying to a tick, or stopped before an error.

use std::ops::Range;
use std::time::Instant;

use super::edits::Edit;
use crate::content::Problem;

pub enum Mode {
    /// Ticks run as `Pacing` says, with the recorded input while there is any, and then with the player's
    /// input.
    Playing,
    /// Replaying to a tick, silently and at full speed.
    Replaying {
        ticks: Range<u64>,
        purpose: Purpose,
    },
    Stopped(StopReason),
}

pub enum Purpose {
    Seek,
    Edit(Box<Edit>),
    /// To stop a tick before something went wrong.
    Stop(StopReason),
}

/// Why the game has stopped, a tick before a problem that the next edit may fix.
pub struct StopReason {
    /// `None` if a replay left the scene early, or reached a choice that its recorded answer does not match.
    pub problem: Option<Problem>,
    /// The edit that was being replayed. The next edit takes over from it.
    pub edit: Option<Box<Edit>>,
    pub was_paused: bool,
    pub since: Instant,
}

impl Mode {
    pub fn stop_reason(&self) -> Option<&StopReason> {
        match self {
            Mode::Stopped(stop_reason) | Mode::Replaying { purpose: Purpose::Stop(stop_reason), .. } => {
                Some(stop_reason)
            }
            _ => None,
        }
    }

    /// The edit that is being replayed.
    pub fn edit(&self) -> Option<&Edit> {
        if let Mode::Replaying { purpose: Purpose::Edit(edit), .. } = self { Some(edit) } else { None }
    }

    /// Whether the picture is a preview of the edit that is being replayed.
    pub fn is_previewing(&self) -> bool {
        self.edit().is_some_and(|edit| edit.preview.is_some())
    }
}
