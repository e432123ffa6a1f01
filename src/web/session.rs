//! A game that is being played in the page, or a take that is being watched there.

use std::rc::Rc;

use serde_json::{Value, json};

use super::storage::PageStorage;
use crate::content::{BaseFiles, Files, Problem, Settings, Source};
use crate::game::{Game, Setup};
use crate::player::{Options, Player};
use crate::playtest::Snapshots;
use crate::recording::{Feed, Run};
use crate::saves::SaveStore;
use crate::take::Take;
use crate::world::UserInput;

pub struct Session {
    pub player: Player,
    watched: Option<(Take, Snapshots)>,
}

fn options(until: Option<f64>, keeps_whole_take: bool) -> Options {
    Options { until, keeps_whole_take, record: None, data: None, is_interrupted: || false }
}

impl Session {
    pub fn play(
        source: Rc<dyn Source>,
        storage: PageStorage,
        keeps_whole_take: bool,
    ) -> Result<Session, Problem> {
        let base_files = BaseFiles::of(source.clone());
        let settings = Settings::read(&Files::new(base_files.clone()))?;
        let host = Game::builder(".");
        let setup = Setup { store: SaveStore::new(storage), ..host.setup(source, None) };
        let start = host.launch(&settings, &setup.store);
        let run = Run::new(setup, base_files, start, Feed::default());
        Ok(Session { player: Player::new(run, options(None, keeps_whole_take)), watched: None })
    }

    /// The run has no storage, so it cannot write a saved game.
    pub fn watch(source: Rc<dyn Source>, take: Take) -> Session {
        let run = Run::play_back(Game::builder(".").setup(source, None), &take);
        let player = Player::new(run, options(Some(take.seconds()), true));
        Session { player, watched: Some((take, Snapshots::default())) }
    }

    pub fn frame(&mut self, seconds: f64, user_inputs: Vec<UserInput>) {
        match &mut self.watched {
            Some((_, snapshots)) => {
                self.player.frame_with(seconds, |run, time| snapshots.after_tick(run, time))
            }
            None => {
                user_inputs.into_iter().for_each(|user_input| self.player.user_input(user_input));
                self.player.frame(seconds);
            }
        }
    }

    /// Only a take that is watched can go back.
    pub fn seek(&mut self, seconds: f64) {
        if let Some((take, snapshots)) = &mut self.watched {
            let position = take.locate(take.last_tick_by(seconds));
            let now = self.player.run().position();
            let nearest = snapshots.before(position).map_or(position.scene_start(), |it| it.position);
            if !(nearest..=position).contains(&now) {
                self.player.jump(|run| snapshots.rewind(run, take, position));
                snapshots.reset_work();
            }
        }
        self.player.destination = Some(seconds);
    }

    fn is_paused(&self) -> bool {
        let player = &self.player;
        let has_ended =
            player.crash().is_some() || player.game().has_quit() || player.has_reached_time_limit();
        player.destination.is_none() && (player.is_paused || has_ended)
    }

    /// What `window.retake.status()` gives.
    pub fn status(&self) -> Value {
        let game = self.player.game();
        json!({
            "time": self.player.seconds(),
            "scene": game.scene(),
            "paused": self.is_paused(),
            "hash": format!("{:016x}", game.hash()),
        })
    }

    /// What the page shows around the picture.
    pub fn state(&self) -> Value {
        let player = &self.player;
        let crash = player
            .crash()
            .map(|it| json!({ "message": it.problem.headline(), "calls": it.problem.backtrace_lines() }));
        json!({
            "time": player.destination.unwrap_or(player.seconds()),
            "length": self.watched.as_ref().map(|(take, _)| take.seconds()),
            "isPaused": self.is_paused(),
            "hasQuit": player.game().has_quit(),
            "hasDiverged": player.run().has_diverged,
            "isFullscreen": player.game().is_fullscreen(),
            "loading": player.loading().or(player.destination.map(|to| player.seconds() / to.max(1e-9))),
            "failure": player.failure(),
            "crash": crash,
        })
    }
}
