//! Tests of `keep`, which holds an entity on its recorded path after an edit.

use super::Rig;
use crate::script::Value;

/// The hero runs right at 60 pixels a second, to a coin at 200.
fn level(wall: u32) -> String {
    format!(
        "local hero = spawn {{ name = 'hero', size = 10, gravity = 600, behavior = require 'runner' }} camera:track(hero)
        spawn {{ pos = {{ 0, 10 }}, size = {{ 9999, 10 }}, solid = true }} spawn {{ x = {wall}, size = 10, solid = true }}
        spawn {{ x = 200, size = 10 }}:on('enter', function(coin, who) if who == hero then hero.took = game.tick coin:remove() end end)"
    )
}

fn runner(speed: u32) -> String {
    format!("return behavior {{ update = function(self) self.vx = input.down 'right' and {speed} or 0 end }}")
}

fn played(settings: &str) -> Rig {
    let mut rig = Rig::new(&[("main", &level(900)), ("runner", &runner(60)), ("retake.toml", settings)]);
    ["press right", "advance 4", "release right"].iter().for_each(|line| _ = rig.enter(line));
    rig
}

#[test]
fn a_kept_hero_goes_through_a_moved_wall_and_takes_the_same_coin_also_in_the_take() {
    for (settings, commands) in [("[playtest]\nkeep = 'hero'", &[][..]), ("", &["keep hero"])] {
        let mut rig = played(settings);
        let took = rig.field("hero", "took");
        let hash = rig.game().hash();
        let pos = rig.game().find("hero").unwrap().pos();
        commands.iter().for_each(|line| _ = rig.enter(line));
        rig.save("main", &format!("{} -- a comment", level(900)));
        assert_eq!(rig.game().hash(), hash);
        rig.save("main", &level(100));
        rig.assert_at("hero", pos);
        assert!(took != Value::Nil && rig.field("hero", "took") == took);
        let take = rig.recorded();
        assert_eq!(rig.hash_of(&take, 240), rig.game().hash());

        rig.enter("keep off");
        rig.save("main", &level(110));
        assert_eq!(rig.field("hero", "took"), Value::Nil);
    }
}

#[test]
fn keep_is_offered_when_an_edit_has_moved_the_hero_and_works_after_further_edits() {
    let mut rig = played("");
    let pos = rig.game().find("hero").unwrap().pos();
    rig.save("main", &level(800));
    assert!(rig.playtest.notices.all()[0].offer.is_none());
    rig.save("main", &level(100));
    rig.save("main", &level(120));
    rig.execute(rig.playtest.notices.all()[0].offer.clone().unwrap().command);
    rig.assert_at("hero", pos);
}

#[test]
fn keep_ends_at_a_loops_start_and_at_a_branch() {
    let mut rig = played("[playtest]\nkeep = 'hero'");
    rig.save("main", &level(50));
    ["loop 2 3", "advance 0.5"].iter().for_each(|line| _ = rig.enter(line));
    let x = |rig: &Rig| rig.game().find("hero").unwrap().pos()[0];
    for speed in [120, 240] {
        rig.save("runner", &runner(speed));
        assert!((x(&rig) - (120.0 + 0.5 * f64::from(speed))).abs() < 1e-6, "{}", x(&rig));
    }
    ["seek 1.5", "release right", "advance 1"].iter().for_each(|line| _ = rig.enter(line));
    assert!((x(&rig) - 90.0).abs() < 1e-6, "{}", x(&rig));
    let take = rig.recorded();
    assert_eq!(rig.hash_of(&take, 150), rig.game().hash());
}

#[test]
fn a_misspelt_name_in_the_settings_warns_and_loses_nothing() {
    let mut rig = played("");
    let pos = rig.game().find("hero").unwrap().pos();
    rig.save("main", &level(100));
    rig.save("retake.toml", "playtest.keep = 'hreo'");
    rig.assert_notice("\"hreo\"");
    rig.save("retake.toml", "playtest.keep = 'hero'");
    rig.assert_at("hero", pos);
}

#[test]
fn the_entity_that_input_moves_is_offered_and_no_marker_pet_or_camera_target() {
    let main = |speed: u32| {
        format!(
            "local marker, pet = spawn {{ name = 'marker' }}, spawn {{ name = 'pet', speed = 999 }}
            local hero = spawn {{ name = 'hero', speed = {speed} }}
            camera:track(spawn {{ name = 'target', parent = hero, visible = false }}) pet:trail(hero)
            on('click', function(point) marker.pos = point hero:move_to(point) end)"
        )
    };
    let mut rig = Rig::new(&[("main", &main(60))]);
    ["advance 1", "click 900 0", "advance 2"].iter().for_each(|line| _ = rig.enter(line));
    rig.save("main", &main(90));
    assert_eq!(rig.playtest.notices.all()[0].offer.as_ref().unwrap().label, "Keep hero where it went");
}

#[test]
fn keep_does_not_hang_when_a_scene_no_longer_ends() {
    let main = "spawn { name = 'hero' } wait(1) game.go 'next'";
    let mut rig = Rig::new(&[("main", main), ("scenes/next", "")]);
    rig.play(120);
    rig.seek(30);
    rig.save("main", "spawn { name = 'hero' }");
    rig.save("main", "spawn { name = 'hero', x = 1 }");
    rig.enter("keep hero");
    assert_eq!(rig.playtest.keep.kept(), Some("hero"));
}
