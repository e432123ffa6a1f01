//! The debugger's commands after 30 minutes of 200 entities, measured through the console.

use crate::reloads::copy;
use crate::seeks::{Playtest, report};
use crate::{in_project, median};

/// The guards poll this line's condition in every tick.
const BUSY_LINE: &str = "scripts/guard.lua:8";
/// Each guard runs this line every few seconds.
const RARE_LINE: &str = "scripts/guard.lua:13";
const ROUNDS: u32 = 5;

/// The time of a command that is given at this second.
fn time_at(playtest: &mut Playtest, seconds: u32, command: &str) -> f64 {
    playtest.ask(&format!("seek {seconds}"));
    playtest.time(command)
}

pub fn run() {
    let game = tempfile::tempdir().unwrap();
    copy(&in_project("benches/games/playtest"), game.path());
    let main = game.path().join("scripts/main.lua");
    let flags = "game.state.early = true after(1740, function()\n game.state.late = true\n end)\n";
    std::fs::write(&main, format!("{flags}{}", std::fs::read_to_string(&main).unwrap())).unwrap();
    let mut playtest = Playtest::start(game.path(), "main");
    playtest.ask("advance 1800");

    for (line, what) in [(BUSY_LINE, "a tick"), (RARE_LINE, "waits")] {
        for command in ["seek 1800", &format!("break {line}"), "reverse", "break off"] {
            playtest.ask(command);
        }
        report(&format!("back, over {what}"), (0..40).map(|_| playtest.time("back")));
        report(&format!("next, over {what}"), (0..40).map(|_| playtest.time("next")));
    }
    playtest.ask("break scripts/main.lua:2");
    for command in ["reverse", "when game.state.late"] {
        report(command, (1..=10).map(|step| time_at(&mut playtest, 1740 + 6 * step, command)));
    }

    let commands = ["when game.state.early".to_owned(), format!("log {RARE_LINE} self.x")];
    let round = |_| {
        let replay = Playtest::start(game.path(), "main").time("advance 1800");
        (replay, commands.each_ref().map(|command| time_at(&mut playtest, 1800, command) / replay))
    };
    let rounds: Vec<_> = (0..ROUNDS).map(round).collect();
    println!("  {:<32} {:>6.0} ms", "a replay of it all", median(rounds.iter().map(|it| it.0).collect()));
    for (index, command) in commands.iter().enumerate() {
        println!("  {command:<32} {:>6.2}× that", median(rounds.iter().map(|it| it.1[index]).collect()));
    }
}
