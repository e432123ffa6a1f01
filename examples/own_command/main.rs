//! The whole `retake` command, with a move of its own: the window, its tools, hot reload, takes and `export`.
//!
//! `cargo run --example own_command -- run`

use std::process::ExitCode;

use retake::{Game, Move, Mover, Value};

#[derive(Clone)]
struct Glide {
    /// The pixels that are left, to the right.
    left: f64,
}

impl Move for Glide {
    fn advance(&mut self, mover: &mut Mover, seconds: f64) -> Option<f64> {
        let (needed, way) = (self.left / mover.speed, self.left.min(mover.speed * seconds));
        mover.pos = [mover.pos[0] + way, mover.pos[1] + way / 4.0];
        self.left -= way;
        (needed <= seconds).then_some(seconds - needed)
    }
}

/// Runs the command that this process was given.
pub fn main() -> ExitCode {
    Game::builder(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/own_command/kite.lua"))
        // A move that can be cloned lets the timeline take snapshots while it runs.
        .add_clonable_move("glide", |values| match *values {
            [Value::Number(left)] if left >= 0.0 => Ok(Glide { left }),
            _ => Err("expects a distance".to_owned()),
        })
        .run_command()
}
