//! Tests of the debugger, through the console's commands.

mod breakpoints;
mod errors;
mod properties;
mod steps;
mod when;

use serde_json::Value as Json;

use super::Rig;
use crate::playtest::console::parse;

const MAIN: &str = "local util = require 'util'
local guard = spawn { name = 'guard', hp = 10, behavior = require 'guard' }
game.state.coins = 0
for round = 1, 3 do
  wait(1)
  local amount = round * 2
  util.hurt(guard, amount)
  game.state.coins = game.state.coins + 1
end";

const UTIL: &str = "local M = {}
local total = 0
function M.hurt(target, amount)
  target.hp = target.hp - amount
  total = total + amount
end
return M";

const GUARD: &str = "return behavior {
  initial = 'rest',
  update = function(self, dt)
    self.age = (self.age or 0) + 1
  end,
  states = {
    rest = function(self)
      wait(0.5)
      return 'walk'
    end,
    walk = function(self)
      self:move_to({ 600, 0 }, { speed = 60 }):wait()
    end,
  },
}";

fn guard_game(seconds: f64) -> Rig {
    let mut rig = Rig::new(&[("main", MAIN), ("util", UTIL), ("guard", GUARD)]);
    rig.enter(&format!("advance {seconds}"));
    rig
}

/// A stop as `file:line@tick`, without the file's folder and extension.
fn brief(stop: &Json) -> String {
    let Some(seconds) = stop["time"].as_f64() else { return stop.to_string() };
    let file = stop["file"].as_str().unwrap_or("-").trim_start_matches("scripts/").trim_end_matches(".lua");
    format!("{file}:{}@{}", stop["line"], (seconds * 60.0).round())
}

impl Rig {
    /// Gives each command in turn, and lists the stops.
    #[track_caller]
    fn stops(&mut self, commands: &str) -> String {
        commands.split(';').map(|command| brief(&self.enter(command))).collect::<Vec<_>>().join(" ")
    }

    #[track_caller]
    fn refusal(&mut self, line: &str) -> String {
        parse(line, &self.playtest.history).and_then(|it| self.playtest.execute(it)).unwrap_err().to_string()
    }

    fn current_stop(&self) -> Option<String> {
        let stop = self.playtest.debug_stop()?;
        let site = stop.location?.shown_in(&self.playtest.latest_files());
        Some(brief(&serde_json::json!({ "time": stop.seconds, "file": site.file, "line": site.line })))
    }

    /// Plays in real time until the playtest pauses.
    fn play_until_paused(&mut self, max_ticks: u32) {
        self.enter("play");
        for _ in 0..max_ticks {
            if self.playtest.is_playing() {
                self.playtest.play_tick();
                self.run_until_idle();
            }
        }
    }
}
