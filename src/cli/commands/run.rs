//! `retake run`.

use std::path::PathBuf;
use std::rc::Rc;
use std::time::Instant;

use super::outputs::{self, Kind};
use super::start::{self, Shared};
use super::{FRAME, Failure, interrupt};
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
    /// Keep saved games in this folder, and not in .retake/saves
    #[arg(long, value_name = "DIR")]
    saves: Option<PathBuf>,
    #[command(flatten)]
    shared: Shared,
}

impl Play {
    pub(super) fn run(self, host: &Builder) -> Result<(), Failure> {
        self.how.run(&self.game, host)
    }
}

impl How {
    pub(super) fn run(self, game: &std::path::Path, host: &Builder) -> Result<(), Failure> {
        if let Some(path) = &self.picture {
            outputs::check("--picture", path, Kind::Picture(image::ImageFormat::Png))?;
        }
        let folder = start::open(game)?;
        let saves = self.saves.or(host.saves.clone()).unwrap_or_else(|| folder.root.join(".retake/saves"));
        let (run, _) = self
            .shared
            .begin(Setup { has_tools: true, ..host.setup(Rc::new(folder.clone()), Some(saves)) }, host)?;
        interrupt::catch();
        let options = Options {
            from: self.shared.from,
            until: self.shared.seconds,
            record: self.shared.record,
            paused: self.paused,
            console: self.console,
            is_interrupted: Some(interrupt::has_come),
        };
        let mut playtest = Playtest::new(run, folder, options);
        let has_failed = playtest.failure_flag();
        if self.headless {
            let mut last = Instant::now();
            while !playtest.is_over(false) {
                playtest.frame(std::mem::replace(&mut last, Instant::now()).elapsed().as_secs_f64());
                if playtest.is_idle() {
                    std::thread::sleep(FRAME);
                }
            }
        } else {
            window(&mut playtest, self.picture)?;
        }
        drop(playtest);
        if has_failed.get() { Err(Failure::Told) } else { Ok(()) }
    }
}

#[cfg(feature = "window")]
fn window(playtest: &mut Playtest, picture: Option<PathBuf>) -> Result<(), Problem> {
    crate::window::run(&mut crate::window::PlaytestView::new(playtest), picture)
}

#[cfg(not(feature = "window"))]
fn window(_: &mut Playtest, _: Option<PathBuf>) -> Result<(), Problem> {
    Err(Problem::new("this Retake was built without its window").advise("add --headless."))
}
