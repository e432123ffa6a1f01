//! `retake run`.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use super::outputs::{self, Kind};
use super::start::Shared;
use super::{Failure, interrupt};
use crate::playtest::{Options, Playtest};

/// The wait between two frames when there is no window to set the pace.
const FRAME: Duration = Duration::from_millis(2);

#[derive(clap::Args)]
pub struct Play {
    /// The game's folder, or its one .lua file
    #[arg(default_value = ".")]
    game: PathBuf,
    #[command(flatten)]
    how: How,
}

#[derive(clap::Args)]
pub struct How {
    /// Do all the same without a window
    #[arg(long)]
    headless: bool,
    /// Save the window's last frame as a PNG
    #[arg(long, value_name = "FILE", conflicts_with = "headless")]
    picture: Option<PathBuf>,
    /// Read commands from stdin, a line each, and answer them on stdout
    #[arg(long)]
    console: bool,
    /// Start paused
    #[arg(long)]
    paused: bool,
    #[command(flatten)]
    shared: Shared,
}

impl Play {
    pub(super) fn run(self) -> Result<(), Failure> {
        self.how.run(&self.game)
    }
}

impl How {
    pub(super) fn run(self, game: &std::path::Path) -> Result<(), Failure> {
        if let Some(path) = &self.picture {
            outputs::check("--picture", path, Kind::Picture(image::ImageFormat::Png))?;
        }
        let (run, _) = self.shared.begin(game, true)?;
        interrupt::catch();
        let options = Options {
            from: self.shared.from,
            until: self.shared.seconds,
            record: self.shared.record,
            paused: self.paused,
            console: self.console,
            is_interrupted: Some(interrupt::has_come),
        };
        let mut playtest = Playtest::new(run, options);
        let has_failed = playtest.failure_flag();
        if self.headless {
            let mut last = Instant::now();
            while !playtest.is_over(false) {
                playtest.frame(std::mem::replace(&mut last, Instant::now()).elapsed().as_secs_f64());
                if playtest.is_idle() {
                    std::thread::sleep(FRAME);
                }
            }
            drop(playtest);
        } else {
            window(playtest, self.picture)?;
        }
        if has_failed.get() { Err(Failure::Told) } else { Ok(()) }
    }
}

#[cfg(feature = "window")]
use crate::window::run as window;

#[cfg(not(feature = "window"))]
fn window(_: Playtest, _: Option<PathBuf>) -> Result<(), crate::content::Problem> {
    Err(crate::content::Problem::new("this Retake was built without its window").advise("add --headless."))
}
