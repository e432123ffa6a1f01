//! `retake run`: a playtest, with or without a window.

use std::path::PathBuf;
use std::rc::Rc;
use std::time::Instant;

use super::outputs::{self, OutputKind};
use super::start::{self, StartOptions};
use super::{Failure, HEADLESS_FRAME_SLEEP, interrupt};
use crate::builder::Builder;
use crate::content::Problem;
use crate::game::Setup;
use crate::playtest::{Options, Playtest};

#[derive(clap::Args)]
pub struct Play {
    /// The game's folder, or its one .lua file
    #[arg(default_value = ".")]
    game: PathBuf,
    #[command(flatten)]
    run_options: RunOptions,
}

#[derive(clap::Args)]
pub struct RunOptions {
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
    /// Keep saved games in this folder, and not in .retake/saves
    #[arg(long, value_name = "DIR")]
    saves: Option<PathBuf>,
    #[command(flatten)]
    start_options: StartOptions,
}

impl Play {
    pub(super) fn run(self, host: &Builder) -> Result<(), Failure> {
        self.run_options.run(&self.game, host)
    }
}

impl RunOptions {
    pub(super) fn run(self, game: &std::path::Path, host: &Builder) -> Result<(), Failure> {
        if let Some(path) = &self.picture {
            outputs::check("--picture", path, OutputKind::Picture(image::ImageFormat::Png))?;
        }
        let folder = start::open(game)?;
        let saves = self.saves.or(host.saves.clone()).unwrap_or_else(|| folder.root.join(".retake/saves"));
        let (run, _) = self
            .start_options
            .begin(Setup { has_tools: true, ..host.setup(Rc::new(folder.clone()), Some(saves)) }, host)?;
        interrupt::install_handlers();
        let options = Options {
            from: self.start_options.from,
            until: self.start_options.seconds,
            record: self.start_options.record,
            paused: self.paused,
            console: self.console,
            is_driven: false,
            is_interrupted: Some(interrupt::was_signalled),
        };
        play(Playtest::new(run, folder, options), self.headless, self.picture, &mut |_| {})
    }
}

/// Runs a playtest to its end, and calls `after_frame` after each frame.
pub(super) fn play(
    mut playtest: Playtest,
    headless: bool,
    picture: Option<PathBuf>,
    after_frame: &mut dyn FnMut(&mut Playtest),
) -> Result<(), Failure> {
    let has_failed = playtest.failure_flag();
    if headless {
        let mut last = Instant::now();
        while !playtest.is_over(false) {
            playtest.frame(std::mem::replace(&mut last, Instant::now()).elapsed().as_secs_f64());
            after_frame(&mut playtest);
            if playtest.is_idle() {
                std::thread::sleep(HEADLESS_FRAME_SLEEP);
            }
        }
    } else {
        play_in_window(&mut playtest, picture, after_frame)?;
    }
    drop(playtest);
    if has_failed.get() { Err(Failure::Reported) } else { Ok(()) }
}

#[cfg(feature = "window")]
fn play_in_window(
    playtest: &mut Playtest,
    picture: Option<PathBuf>,
    after_frame: &mut dyn FnMut(&mut Playtest),
) -> Result<(), Problem> {
    crate::window::run(&mut crate::window::PlaytestView::new(playtest, after_frame), picture)
}

#[cfg(not(feature = "window"))]
fn play_in_window(
    _: &mut Playtest,
    _: Option<PathBuf>,
    _: &mut dyn FnMut(&mut Playtest),
) -> Result<(), Problem> {
    Err(Problem::new("this Retake was built without its window").advise("add --headless."))
}
