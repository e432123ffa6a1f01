//! The command line of an exported game.

use std::path::PathBuf;
use std::rc::Rc;
use std::time::Instant;

use clap::{CommandFactory, FromArgMatches, Parser};

use super::outputs::{self, Kind};
use super::{FRAME, Failure, interrupt};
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
    #[arg(long, value_name = "S", value_parser = super::seconds)]
    seconds: Option<f64>,
    /// Keep saved games in this folder
    #[arg(long, value_name = "DIR")]
    saves: Option<PathBuf>,
    /// Record all that is played into this file, for the game's author to replay
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
}

pub fn run(pack: Pack, host: &Builder) -> Result<(), Failure> {
    let users = directories::BaseDirs::new().map_or_else(std::env::temp_dir, |it| it.data_dir().to_owned());
    let data = users.join(pack.id());
    let pack = Rc::new(pack);
    let origin = BaseFiles::of(pack.clone());
    let settings = Settings::read(&Files::new(origin.clone()))?;
    let matches = Arguments::command().about(settings.title.clone()).get_matches();
    let Arguments { headless, seconds, saves, record } =
        Arguments::from_arg_matches(&matches).unwrap_or_else(|it| it.exit());
    if let Some(path) = &record {
        outputs::check("--record", path, Kind::Take)?;
    }

    interrupt::catch();
    let setup = host.setup(pack, Some(saves.unwrap_or_else(|| data.join("saves"))));
    let start = host.launch(&settings, &setup.store);
    let options = Options { until: seconds, record, data, is_interrupted: interrupt::has_come };
    let mut player = Player::new(Run::new(setup, origin, start, Feed::default()), options);
    let played = if headless { play_unseen(&mut player) } else { window(&mut player) };
    let has_crashed = player.crash().is_some();
    played.and(player.end())?;
    if has_crashed { Err(Failure::Told) } else { Ok(()) }
}

fn play_unseen(player: &mut Player) -> Result<(), Problem> {
    let mut last = Instant::now();
    loop {
        player.frame(std::mem::replace(&mut last, Instant::now()).elapsed().as_secs_f64());
        if player.is_over(false) {
            return Ok(());
        }
        if player.is_paced() {
            std::thread::sleep(FRAME);
        }
    }
}

#[cfg(feature = "window")]
fn window(player: &mut Player) -> Result<(), Problem> {
    crate::window::run(&mut crate::window::PlayerView::new(player), None)
}

#[cfg(not(feature = "window"))]
fn window(_: &mut Player) -> Result<(), Problem> {
    Err(Problem::new("this game was exported without a window").advise("add --headless."))
}
