//! Benchmarks of routes in worst-case scenes, and of crowds with avoidance.

use crate::median;
use crate::workloads::{open_from, time};

/// The milliseconds of each of a workload's first ticks.
fn ticks(workload: &str, count: u32, ticks: usize) -> Vec<f64> {
    let mut game = open_from("cliffs", workload, count);
    (0..ticks).map(|_| time(&mut game, 1) / 1e3).collect()
}

fn mean(samples: &[f64]) -> f64 {
    samples.iter().sum::<f64>() / samples.len() as f64
}

pub fn cliffs() {
    let first = |workload, count, rounds| median((0..rounds).map(|_| ticks(workload, count, 1)[0]).collect());
    for count in [1_000, 10_000] {
        println!("a route among {count} solids: {:.1} ms", first("crates", count, 5));
    }
    for width in [1024, 4096] {
        println!("the first route across {width}² tiles: {:.0} ms", first("big_map", width, 3));
    }
    let walk = ticks("polygon", 1_000, 300);
    println!(
        "a walk round a solid of 1,000 points: {:.1} ms for its route, {:.1} ms in all",
        walk[0],
        walk.iter().sum::<f64>()
    );
    let second = |workload| mean(&ticks(workload, 512, 61 * 60)[60..]) * 60.0;
    let change = second("tile_door") - second("strollers");
    println!("a change of a tile on 512² tiles, with new routes for ten walkers: {change:.1} ms");
    for count in [30, 40, 1_000] {
        println!(
            "{count} walkers of as many sizes: {:.1} µs each in a tick",
            mean(&ticks("radii", count, 600)) * 1e3 / f64::from(count)
        );
    }
    println!("100 solid walkers with one target: {:.2} ms a tick", mean(&ticks("solids", 100, 600)));
}

/// The minimum distance between any two positions, capped at `within`.
fn closest(mut positions: Vec<[f64; 2]>, within: f64) -> f64 {
    positions.sort_by(|a, b| a[0].total_cmp(&b[0]));
    let distances = positions.iter().enumerate().flat_map(|(index, one)| {
        let near = positions[index + 1..].iter().take_while(move |other| other[0] - one[0] < within);
        near.map(move |other| (other[0] - one[0]).hypot(other[1] - one[1]))
    });
    distances.fold(within, f64::min)
}

pub fn crowds() {
    for (workload, count) in [("square", 1_000), ("ring", 1_000), ("door", 100)] {
        let mut game = open_from("crowds", workload, count);
        let mut ticks = Vec::new();
        let mut min_distance = f64::MAX;
        while !game.has_quit() {
            assert!(ticks.len() < 60 * 300, "some never arrive");
            ticks.push(time(&mut game, 1) / 1e3);
            min_distance =
                min_distance.min(closest(game.entities().map(|entity| entity.pos()).collect(), 12.0));
        }
        let busiest = ticks.chunks(60).map(mean).fold(0.0, f64::max);
        println!(
            "{workload}: {count} all arrive in {:.0} s; {:.2} ms a tick, {busiest:.2} in the busiest second; overlap {:.3} of a radius",
            ticks.len() as f64 / 60.0,
            mean(&ticks),
            (12.0 - min_distance) / 6.0
        );
    }
}
