//! Going back into a cutscene that plays late in a scene.

use super::Rig;
use crate::script::Value;

/// The cutscenes begin in the ticks 600 and 1,200.
const MAIN: &str = "local hero = spawn { name = 'hero', speed = 60 }
    on('click', function(point) hero:move_to(point) end)
    wait(10) play(require 'talk', hero) wait(10) play(require 'talk', hero)";

fn talk(offset: &str) -> String {
    format!("return cutscene(function(hero) hero:move_by {{ {offset} }}:wait() end)")
}

/// The hero has walked to (100, 0), and is a second into the first cutscene.
fn rehearsed() -> Rig {
    let mut rig = Rig::new(&[("main", MAIN), ("talk", &talk("120, 0"))]);
    rig.click(100.0, 0.0);
    rig.play(658);
    rig.rehearse();
    rig
}

#[test]
fn each_edit_to_a_late_cutscene_replays_only_the_cutscene() {
    let mut rig = rehearsed();
    rig.save("talk", &talk("0, 120"));
    rig.assert_at("hero", [100.0, 60.0]);
    rig.rehearse();
    rig.play(600);
    rig.rehearse();
    rig.save("talk", &talk("-120, 0"));
    rig.assert_at("hero", [40.0, 120.0]);
    assert_eq!((rig.tick(), &rig.replayed_from[..]), (1260, &[599, 1199][..]));
}

#[test]
fn a_scene_edit_and_a_seek_to_before_the_cutscene_replay_from_the_start() {
    let mut rig = rehearsed();
    rig.save("main", &MAIN.replace("speed = 60", "speed = 6"));
    // The click is heard at the end of the first tick.
    rig.assert_at("hero", [65.9, 0.0]);
    assert_eq!(rig.replayed_from, [0]);
    for (tick, from) in [(599, 599), (598, 0)] {
        let mut rig = rehearsed();
        rig.seek(tick);
        assert_eq!((rig.tick(), &rig.replayed_from[..]), (tick, &[from][..]));
    }
}

#[test]
fn an_answer_stays_with_a_choice_that_was_open_before_the_cutscene() {
    let main = format!(
        "task(function() local picked = choose {{ 'a', 'b' }}:wait() find('hero').picked = picked end) {MAIN}"
    );
    let mut rig = Rig::new(&[("main", &main), ("talk", &talk("120, 0"))]);
    rig.play(630);
    rig.rehearse();
    rig.tap("2");
    rig.save("talk", &talk("0, 120"));
    assert_eq!((rig.field("hero", "picked"), &rig.replayed_from[..]), (Value::Number(2.0), &[599][..]));
}
