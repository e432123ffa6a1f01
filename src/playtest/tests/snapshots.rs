//! Tests of seeking back through snapshots. The rig takes a snapshot every fifty ticks.

use super::{Command, Options, Rig};
use crate::playtest::snapshots::BUDGET_BYTES;
use crate::script::{Extensions, Move, Mover, Value};
use crate::take::Position;

/// The cutscenes begin in the ticks 600 and 1,200.
const MAIN: &str = "local hero = spawn { name = 'hero', speed = 60 }
    on('click', function(point) hero:move_to(point) end)
    wait(10) play(require 'talk', hero) wait(10) play(require 'talk', hero)";

fn talk(offset: &str) -> String {
    format!("return cutscene(function(hero) hero:move_by {{ {offset} }}:wait() end)")
}

/// The hero has walked to (100, 0), and is a second into the first cutscene.
fn in_the_cutscene() -> Rig {
    let mut rig = Rig::new(&[("main", MAIN), ("talk", &talk("120, 0"))]);
    rig.click(100.0, 0.0);
    rig.play(658);
    rig
}

#[test]
fn each_edit_to_a_late_cutscene_replays_from_the_snapshot_before_it() {
    let mut rig = in_the_cutscene();
    rig.save("talk", &talk("0, 120"));
    rig.assert_at("hero", [100.0, 60.0]);
    rig.play(600);
    rig.save("talk", &talk("-120, 0"));
    rig.assert_at("hero", [40.0, 120.0]);
    assert_eq!((rig.tick(), &rig.replayed_from[..]), (1260, &[550, 1150][..]));
}

#[test]
fn a_scene_edit_replays_from_the_start_and_leaves_no_old_snapshot() {
    let mut rig = in_the_cutscene();
    rig.save("main", &MAIN.replace("speed = 60", "speed = 6"));
    // The click is handled at the end of the first tick.
    rig.assert_at("hero", [65.9, 0.0]);
    for (tick, x) in [(301, 30.0), (49, 4.8), (601, 60.0)] {
        rig.seek(tick);
        rig.assert_at("hero", [x, 0.0]);
    }
    assert_eq!(rig.replayed_from, [0, 300, 0, 600]);
}

#[test]
fn an_answer_stays_with_a_choice_that_was_open_before_the_cutscene() {
    let main = format!(
        "task(function() local picked = choose {{ 'a', 'b' }}:wait() find('hero').picked = picked end) {MAIN}"
    );
    let mut rig = Rig::new(&[("main", &main), ("talk", &talk("120, 0"))]);
    rig.play(630);
    rig.tap("2");
    rig.save("talk", &talk("0, 120"));
    assert_eq!((rig.field("hero", "picked"), &rig.replayed_from[..]), (Value::Number(2.0), &[550][..]));
}

#[test]
fn a_snapshot_outlives_its_scene() {
    let main = "game.state.at = (game.state.at or vec(0, 0)) + { 0, 10 }
        spawn { name = 'hero', pos = game.state.at, speed = 60 }:move_by { 999, 0 } wait(2) game.go 'main'";
    let mut rig = Rig::new(&[("main", main)]);
    rig.play(1200);
    for (tick, pos) in [(175, [55.0, 20.0]), (1190, [110.0, 100.0]), (60, [60.0, 10.0])] {
        rig.seek(tick);
        rig.assert_at("hero", pos);
    }
    assert_eq!(rig.replayed_from, [170, 1180, 50]);
}

#[derive(Clone)]
struct Drift(f64);

impl Move for Drift {
    fn advance(&mut self, mover: &mut Mover, seconds: f64) -> Option<f64> {
        self.0 += seconds;
        mover.pos[0] = 60.0 * self.0;
        (self.0 > 2.0).then_some(0.0)
    }
}

#[test]
fn no_snapshot_is_taken_while_a_move_from_rust_runs_unless_it_can_be_copied() {
    for (copy, from) in [(None, 50), (Some(Drift::clone as fn(&Drift) -> Drift), 150)] {
        let mut extensions = Extensions::default();
        extensions.add_move("drift", |_| Ok(Drift(0.0)), copy);
        let main = "local hero = spawn { name = 'hero' } wait(1) hero:drift()";
        let mut rig = Rig::with(&[("main", main)], extensions, Options::default());
        rig.play(300);
        rig.seek(160);
        rig.assert_at("hero", [100.0, 0.0]);
        assert_eq!(rig.replayed_from, [from]);
        assert_eq!(rig.playtest.execute(Command::Evaluate("1".into())).is_ok(), copy.is_some());
    }
}

#[test]
fn snapshots_far_from_the_playhead_are_evicted_first_to_stay_in_budget() {
    let mut rig = Rig::new(&[("main", "local ballast = ('x'):rep(2e6) wait(1e9) print(ballast)")]);
    rig.play(6000);
    let snapshots = &rig.playtest.history.snapshots;
    assert!(snapshots.bytes(0) <= BUDGET_BYTES);
    let kept = |ticks: std::ops::Range<u64>| {
        let at = |tick| Position { scene: 0, tick };
        ticks
            .step_by(50)
            .filter(|tick| snapshots.before(at(*tick)).is_some_and(|it| it.position == at(*tick)))
            .count()
    };
    let (far, near) = (kept(0..1500), kept(4500..6000));
    assert!(far > 0 && near > far && near + far < 60, "{far} far and {near} near");
}
