//! Retake inside a Rust program with no window: a Lua function and a move of its own.
//!
//! `cargo run --example no_window`

use retake::{Game, Move, Mover, Output, Value};

const SCRIPT: &str = r#"
local frog = spawn { name = "frog" }
for _ = 1, 3 do
  frog:hop(metres(2), 0.5):wait()
  print("landed at", frog.pos)
end
game.quit()
"#;

/// A hop to the right, along a parabola.
struct Hop {
    length: f64,
    seconds: f64,
    /// The share of it that has been made.
    made: f64,
}

impl Move for Hop {
    fn advance(&mut self, mover: &mut Mover, seconds: f64) -> Option<f64> {
        let left = seconds - (1.0 - self.made) * self.seconds;
        let is_over = left > -1e-9;
        let (before, now) = (self.made, if is_over { 1.0 } else { self.made + seconds / self.seconds });
        let height = |share: f64| self.length * share * (1.0 - share);
        mover.pos[0] += self.length * (now - before);
        mover.pos[1] -= height(now) - height(before);
        self.made = now;
        is_over.then_some(left)
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder = tempfile::tempdir()?;
    let script = folder.path().join("frog.lua");
    std::fs::write(&script, SCRIPT)?;

    let mut game = Game::builder(&script)
        .function("metres", |values| match values {
            [Value::Number(metres)] => Ok(Value::Number(metres * 32.0)),
            _ => Err("expects a number".to_owned()),
        })
        .add_move("hop", |values| match *values {
            [Value::Number(length), Value::Number(seconds)] if seconds > 0.0 => {
                Ok(Hop { length, seconds, made: 0.0 })
            }
            _ => Err("expects a length and seconds above zero".to_owned()),
        })
        .open()?;

    let mut highest = 0.0_f64;
    while !game.has_quit() {
        game.tick()?;
        highest = game.find("frog").map_or(highest, |frog| highest.max(-frog.pos()[1]));
        for output in game.take_output() {
            if let Output::Print(line) = output {
                println!("{line}");
            }
        }
    }
    println!("{:.1} s of hops, {highest:.1} px high", game.time());
    Ok(())
}
