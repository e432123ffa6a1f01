//! Access to the operating system: the game's folder, exports, saved games and takes on disk, the terminal
//! and the clock.

mod folder;
mod pack;
mod recorder;
mod save_folder;
mod spelling;
pub mod stamp;
pub mod terminal;
mod writing;

pub use folder::{Folder, MAX_LISTED};
pub use pack::Pack;
pub use recorder::{Recorder, read_take};
pub use save_folder::SaveFolder;
pub use writing::{is_temp_file, temp_file_beside, write_atomically};

/// Seconds since the first call.
pub fn seconds() -> f64 {
    static FIRST: std::sync::LazyLock<std::time::Instant> = std::sync::LazyLock::new(std::time::Instant::now);
    FIRST.elapsed().as_secs_f64()
}
