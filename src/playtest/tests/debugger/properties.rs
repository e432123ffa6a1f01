//! Seeded properties of the debugger. Each random game keeps its own record of the lines that it runs, which is the
//! brute-force answer.

use serde_json::Value as Json;

use super::{Rig, brief};
use crate::rng::Rng;

const VARIABLES: usize = 3;

/// Writes a script in which each statement has a line of its own, and records that it has run.
struct Generator {
    rng: Rng,
    lines: Vec<String>,
    /// The lines that record themselves.
    recorded: Vec<usize>,
}

impl Generator {
    fn statement(&mut self, code: &str) {
        let variable = self.rng.below(VARIABLES);
        let line = self.lines.len() + 1;
        self.recorded.push(line);
        self.lines.push(format!(
            "v[{variable}] = #trail + 1 trail[#trail + 1] = {{ {line}, game.time, {variable} }} {code}"
        ));
    }

    fn block(&mut self, depth: u32, may_wait: bool) {
        for _ in 0..1 + self.rng.below(3) {
            let (open, close, may_wait) = match self.rng.below(if depth == 0 { 2 } else { 10 }) {
                1 if may_wait => {
                    let ticks = 1 + self.rng.below(40);
                    self.statement(&format!("wait({ticks} / 60)"));
                    continue;
                }
                0 | 1 => {
                    self.statement("");
                    continue;
                }
                2 => ("for _ = 1, 2 do", "end", may_wait),
                3 => ("task(function()", "end)", true),
                4 => ("pcall(function(...)", "error('caught') end)", may_wait),
                5 => ("coroutine.wrap(function()", "end)()", false),
                6 => ("every(0.7, function()", "end)", true),
                7 => ("play(function()", "end)", true),
                8 => ("_ = setmetatable({}, { __index = function()", "end }).missing", false),
                _ => (
                    "spawn { behavior = behavior { update = function() if math.random(50) == 1 then",
                    "end end } }",
                    false,
                ),
            };
            self.lines.push(open.to_owned());
            // What an `update` or a timer starts would multiply.
            self.block(
                if open.starts_with("spawn") || open.starts_with("every") { 0 } else { depth - 1 },
                may_wait,
            );
            self.lines.push(close.to_owned());
        }
    }
}

/// Returns a game that has been played, the lines that record themselves, and the record.
fn random_game(seed: u64) -> (Rig, Generator, Vec<Json>) {
    let mut generator =
        Generator { rng: Rng::new(seed), lines: vec!["v, trail = {}, {}".to_owned()], recorded: Vec::new() };
    (0..3).for_each(|_| generator.block(3, true));
    let mut rig = Rig::new(&[("main", &generator.lines.join("\n"))]);
    rig.enter("advance 3");
    let trail = rig.enter("= trail").as_array().unwrap().clone();
    (rig, generator, trail)
}

fn stop_of(entry: &Json) -> String {
    format!("main:{}@{}", entry[0], (entry[1].as_f64().unwrap() * 60.0 - 1e-6).ceil().abs())
}

fn visit(rig: &mut Rig, command: &str) -> Vec<String> {
    std::iter::from_fn(|| Some(rig.enter(command)).filter(|stop| !stop.is_null()))
        .map(|stop| brief(&stop))
        .take(2000)
        .collect()
}

fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("RETAKE_SEEDS").map_or(12, |count| count.parse().unwrap())
}

#[test]
fn going_back_visits_the_same_stops_as_going_on_in_reverse() {
    for seed in seeds() {
        let (mut rig, mut generator, trail) = random_game(seed);
        let hash = rig.game().hash();
        let lines: Vec<usize> =
            (0..3).map(|_| generator.recorded[generator.rng.below(generator.recorded.len())]).collect();
        lines.iter().for_each(|line| drop(rig.enter(&format!("break scripts/main.lua:{line}"))));
        let hits = trail.iter().filter(|entry| lines.iter().any(|line| entry[0] == *line));
        let mut expected: Vec<String> = hits.map(stop_of).collect();

        rig.enter("seek 0");
        assert_eq!(visit(&mut rig, "continue"), expected, "seed {seed}");
        assert_eq!(rig.game().hash(), hash);
        expected.reverse();
        assert_eq!(visit(&mut rig, "reverse"), expected, "seed {seed}");
        let logged = rig.enter(&format!("log scripts/main.lua:{} trail[#trail + 1]", lines[0]));
        assert_eq!(
            logged.as_array().unwrap().len(),
            trail.iter().filter(|entry| entry[0] == lines[0]).count()
        );
    }
}

#[test]
fn when_finds_each_change_of_a_variable_and_no_other_line() {
    for seed in seeds() {
        let (mut rig, _, trail) = random_game(seed);
        let expected: Vec<String> = trail.iter().rev().filter(|entry| entry[2] == 0).map(stop_of).collect();
        assert_eq!(visit(&mut rig, "when v and v[0]"), expected, "seed {seed}");
    }
}

#[test]
fn back_undoes_any_series_of_steps() {
    for seed in seeds() {
        let (mut rig, mut generator, _) = random_game(seed);
        rig.enter("seek 0");
        let look = |rig: &mut Rig, command: &str| {
            (rig.enter(command), rig.enter("= trail and #trail"), rig.enter("stack"))
        };
        let steps = (0..20).map(|_| look(&mut rig, ["step", "step", "next", "out"][generator.rng.below(4)]));
        let mut stops: Vec<_> = steps.take_while(|(stop, ..)| !stop.is_null()).collect();
        // If the last step found no line, the first `back` returns to the stop before it.
        stops.truncate(19);
        for stop in stops.iter().rev() {
            assert_eq!(&look(&mut rig, "back"), stop, "seed {seed}");
        }
    }
}
