//! What a notice says of an edit, and where an edit to a finished cutscene goes.

use super::Rig;
use crate::playtest::Mark;
use crate::script::Value;

const STAGE: &str = "local hero = spawn { name = 'hero', speed = 60 } spawn { name = 'other' }
    on('key', function() game.go 'next' end) wait(1) play(require 'talk', hero)";

fn talk(line: &str) -> String {
    format!(
        "return cutscene(function(hero) hero:move_by {{ 120, 0 }}:wait() hero:say('{line}', {{ duration = 0.3 }}):wait() end)"
    )
}

#[test]
fn the_notice_names_the_first_moment_and_entity_that_differ() {
    let main = |then: &str| format!("spawn {{ name = 'a' }} local b = spawn {{ name = 'b' }} {then}");
    let mut rig = Rig::new(&[("main", &main(""))]);
    rig.play(6000);
    for (then, told, tick) in [
        ("b.hp = 3", "0.00 s: \"b\"", 0),
        ("b.hp = 3 wait(90.25) b.x = 2", "90.25 s: \"b\" is at [2.0, 0.0], and was at [0.0, 0.0]", 5415),
        ("b.hp = 3 wait(0.1) b.x = 1 wait(0.1) b.x = 0 wait(90.05) b.x = 2", "0.10 s: \"b\"", 6),
    ] {
        rig.save("main", &main(then));
        rig.assert_told(told);
        let marks = rig.playtest.marks().into_iter().filter(|(_, mark)| *mark == Mark::Change);
        assert_eq!((marks.collect::<Vec<_>>(), rig.tick()), (vec![(tick, Mark::Change)], 6000));
    }
}

#[test]
fn a_finished_cutscene_goes_to_just_before_its_first_change_and_keeps_the_future() {
    let mut rig = Rig::new(&[("main", STAGE), ("talk", &talk("Old."))]);
    rig.play(900);
    rig.save("talk", &format!("-- a comment\n{}", talk("Old.")));
    assert_eq!(rig.span(), (900, 900));
    rig.save("talk", &talk("New."));
    rig.assert_told("3.00 s: \"hero\" says \"New.\", and said \"Old.\"");
    assert_eq!((rig.span(), rig.playtest.is_paused()), ((179, 900), false));
}

#[test]
fn a_cutscene_of_an_earlier_scene_is_offered_and_shown_as_old_until_then() {
    let mut rig = Rig::new(&[("main", STAGE), ("talk", &talk("Old.")), ("scenes/next", "")]);
    rig.play(300);
    rig.tap("a");
    rig.save("talk", &talk("New."));
    rig.assert_told("it played in the scene \"main\" at 1.0 s");
    let offer = rig.playtest.notices()[0].offer.clone().unwrap();
    rig.seek(100);
    assert_eq!(rig.playtest.old_code(), ["scripts/talk.lua"]);
    rig.seek(303);
    rig.obey(offer.command);
    assert_eq!((rig.span(), rig.playtest.old_code()), ((179, 303), Vec::new()));
}

#[test]
fn an_instance_of_an_old_class_gets_an_offer_to_replay_and_a_plain_helper_does_not() {
    let class = |pace: u32| {
        format!("local Pace = {{}} Pace.__index = Pace function Pace.get() return {pace} end return Pace")
    };
    for (start, is_offered) in [("self.pace = setmetatable({}, Pace)", true), ("self.pace = nil", false)] {
        let walker = format!(
            "local Pace = require 'pace' return behavior {{ start = function(self) {start} end,
              update = function(self) self.got = (self.pace or Pace).get() end }}"
        );
        let main = "spawn { name = 'a', behavior = require 'walker' }";
        let mut rig = Rig::new(&[("main", main), ("walker", &walker), ("pace", &class(1))]);
        rig.play(9);
        rig.save("pace", &class(2));
        let offer = rig.playtest.notices().iter().find_map(|notice| notice.offer.clone());
        assert_eq!(offer.is_some(), is_offered);
        if let Some(offer) = offer {
            rig.obey(offer.command);
        }
        assert_eq!(rig.field("a", "got"), Value::Number(2.0));
    }
}
