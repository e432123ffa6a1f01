//! Planning a route of runs and jumps across a level of 200 × 60 tiles.

use retake::Game;

use crate::workloads::time;
use crate::{in_project, median};

pub fn run() {
    let rounds: Vec<[f64; 3]> = (0..9)
        .map(|_| {
            let mut game = Game::open(in_project("benches/games/level.lua")).unwrap();
            time(&mut game, 1);
            let first = time(&mut game, 1);
            let later: Vec<f64> = (0..100).map(|_| time(&mut game, 1)).collect();
            [first, median(later.clone()), later.into_iter().fold(0.0, f64::max)]
        })
        .collect();
    let [first, later, slowest] =
        [0, 1, 2].map(|it| median(rounds.iter().map(|round| round[it] / 1e3).collect()));
    println!(
        "the first plan, with its surfaces: {first:.2} ms; later ones: {later:.3} ms, and the slowest {slowest:.3} ms"
    );
}
