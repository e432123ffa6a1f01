//! The command line of an exported game.

use std::path::PathBuf;
use std::rc::Rc;
use std::time::Instant;

use clap::{CommandFactory, FromArgMatches, Parser};

use super::outputs::{self, OutputKind};
use super::{Failure, HEADLESS_FRAME_SLEEP, interrupt};
use crate::builder::Builder;
use crate::content::{BaseFiles, Files, Problem, Settings};
use crate::player::{Options, Player};
use crate::recording::{Feed, Run};
use crate::system::Pack;

#[derive(Parser)]
struct Arguments {
    /// Play without a window
    #[arg(long)]
    headless: bool,
    /// Stop at this second
    #[arg(long, value_name = "S", value_parser = super::parse_seconds)]
    seconds: Option<f64>,
    /// Keep saved games in this folder
    #[arg(long, value_name = "DIR")]
    saves: Option<PathBuf>,
    /// Record all that is played into this file, for the game's author to replay
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
}

pub fn run(pack: Pack, host: &Builder) -> Result<(), Failure> {
    let user_data =
        directories::BaseDirs::new().map_or_else(std::env::temp_dir, |it| it.data_dir().to_owned());
    let data = user_data.join(pack.id());
    let pack = Rc::new(pack);
    let base_files = BaseFiles::of(pack.clone());
    let settings = Settings::read(&Files::new(base_files.clone()))?;
    let matches = Arguments::command().about(settings.title.clone()).get_matches();
    let Arguments { headless, seconds, saves, record } =
        Arguments::from_arg_matches(&matches).unwrap_or_else(|it| it.exit());
    if let Some(path) = &record {
        outputs::check("--record", path, OutputKind::Take)?;
    }

    interrupt::install_handlers();
    let setup = host.setup(pack, Some(saves.unwrap_or_else(|| data.join("saves"))));
    let start = host.launch(&settings, &setup.store);
    let options = Options {
        until: seconds,
        keeps_whole_take: record.is_some(),
        record,
        data: Some(data),
        is_interrupted: interrupt::was_signalled,
    };
    let mut player = Player::new(Run::new(setup, base_files, start, Feed::default()), options);
    let played = if headless { play_headless(&mut player) } else { play_in_window(&mut player) };
    let has_crashed = player.crash().is_some();
    played.and(player.end())?;
    if has_crashed { Err(Failure::Reported) } else { Ok(()) }
}

/// On Windows an exported game has no console, so its player would not see the error.
#[cfg(all(windows, feature = "window"))]
pub fn show_in_dialog(failure: &Failure) {
    if let Failure::Fault(problem) | Failure::Usage(problem) = failure
        && !std::env::args_os().any(|argument| argument == "--headless")
    {
        let dialog =
            rfd::MessageDialog::new().set_level(rfd::MessageLevel::Error).set_title("The game cannot run");
        dialog.set_description(problem.to_string()).show();
    }
}

#[cfg(not(all(windows, feature = "window")))]
pub fn show_in_dialog(_: &Failure) {}

fn play_headless(player: &mut Player) -> Result<(), Problem> {
    let mut last = Instant::now();
    loop {
        player.frame(std::mem::replace(&mut last, Instant::now()).elapsed().as_secs_f64());
        if player.is_over(false) {
            return Ok(());
        }
        if player.is_real_time() {
            std::thread::sleep(HEADLESS_FRAME_SLEEP);
        }
    }
}

#[cfg(feature = "window")]
fn play_in_window(player: &mut Player) -> Result<(), Problem> {
    crate::window::run(&mut crate::window::PlayerView::new(player), None)
}

#[cfg(not(feature = "window"))]
fn play_in_window(_: &mut Player) -> Result<(), Problem> {
    Err(Problem::new("this game was exported without a window").advise("add --headless."))
}
