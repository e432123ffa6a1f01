//! The desktop's files: the folder of saved games, takes on disk, and replacing a file safely.

mod recorder;
mod save_folder;
mod writing;

pub use recorder::{Recorder, read_take};
pub use save_folder::SaveFolder;
pub use writing::{draft_beside, is_draft, write_atomically};
