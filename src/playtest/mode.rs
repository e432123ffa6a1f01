//! What a playtest is doing: playing, replaying to a tick, or standing before an error.

use std::ops::Range;
use std::time::Instant;

use super::edits::Edit;
use crate::content::Problem;

pub enum Mode {
    /// Ticks come as the `Pace` says: with the recorded input while there is any, and then with the player's.
    Playing,
    /// On its way to a tick, in silence and at full speed.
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

/// Why the game stands still, a tick before something that the next save may mend.
pub struct StopReason {
    /// None if a replay left the scene early, or came to a choice that its recorded answer does not fit.
    pub problem: Option<Problem>,
    /// The edit that was being replayed. The next save carries it on.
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

    /// Whether the picture is a guess at what the edit that is being replayed does.
    pub fn is_previewing(&self) -> bool {
        self.edit().is_some_and(|edit| edit.preview.is_some())
    }
}
