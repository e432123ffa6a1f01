//! What particles add to making a frame, and to a replay.

use std::time::Instant;

use retake::Painter;

use crate::median;
use crate::workloads::{open_from, time};

pub fn run() {
    let mut games = [0, 20_000].map(|count| open_from("sparks", "", count));
    let mut painter = Painter::default();
    let mut triangles = 0;
    let rounds = (0..61).map(|_| {
        games.each_mut().map(|game| {
            let tick = time(game, 300);
            let began = Instant::now();
            triangles = painter.count_triangles(game);
            [tick, began.elapsed().as_secs_f64() * 1e3]
        })
    });
    let rounds: Vec<[[f64; 2]; 2]> = rounds.collect();
    let frame = median(rounds.iter().map(|[without, with]| with[1] - without[1]).collect());
    let replay = median(rounds.iter().map(|[without, with]| with[0] / without[0]).collect());
    println!("20,000 particles add {frame:.2} ms to a frame of {triangles} triangles");
    println!("and {:.1}% to a replay", 100.0 * (replay - 1.0));
}
