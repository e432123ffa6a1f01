//! Tests of what a notice says about an edit, and of where an edit to a finished cutscene seeks to.

use super::Rig;
use crate::playtest::{Mark, preview};
use crate::take::Position;

const MAIN: &str = "local hero = spawn { name = 'hero', speed = 60 } spawn { name = 'other' }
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
    for (then, expected, tick) in [
        ("b.hp = 3", "0.00 s: \"b\"", 0),
        ("b.hp = 3 wait(90.25) b.x = 2", "90.25 s: \"b\" is at [2.0, 0.0], and was at [0.0, 0.0]", 5415),
        ("b.hp = 3 wait(0.1) b.x = 1 wait(0.1) b.x = 0 wait(90.05) b.x = 2", "0.10 s: \"b\"", 6),
    ] {
        rig.save("main", &main(then));
        rig.assert_notice(expected);
        let marks = rig.playtest.history.marks().into_iter().filter(|(_, mark)| *mark == Mark::Change);
        assert_eq!((marks.collect::<Vec<_>>(), rig.tick()), (vec![(tick, Mark::Change)], 6000));
    }
}

#[test]
fn a_finished_cutscene_goes_to_just_before_its_first_change_and_keeps_the_future() {
    let mut rig = Rig::new(&[("main", MAIN), ("talk", &talk("Old."))]);
    rig.play(900);
    rig.save("talk", &format!("-- a comment\n{}", talk("Old.")));
    assert_eq!(rig.span(), (900, 900));
    rig.save("talk", &talk("New."));
    rig.assert_notice("3.00 s: \"hero\" says \"New.\", and said \"Old.\"");
    assert_eq!((rig.span(), rig.playtest.pacing.paused), ((179, 900), false));
}

#[test]
fn a_cutscene_of_an_earlier_scene_is_offered_and_shown_as_old_until_then() {
    let mut rig = Rig::new(&[("main", MAIN), ("talk", &talk("Old.")), ("scenes/next", "")]);
    rig.play(300);
    rig.tap("a");
    rig.save("talk", &talk("New."));
    rig.assert_notice("it played in the scene \"main\" at 1.0 s");
    let offer = rig.playtest.notices.all()[0].offer.clone().unwrap();
    rig.seek(100);
    assert_eq!(rig.playtest.old_code(), ["scripts/talk.lua"]);
    rig.seek(303);
    rig.execute(offer.command);
    assert_eq!((rig.span(), rig.playtest.old_code()), ((179, 303), Vec::new()));
}

#[test]
fn a_change_of_appearance_or_of_the_state_is_named() {
    for (main, expected) in [
        ("game.background = N > 1 and 'red' or 'blue'", "the background differs"),
        ("spawn { name = 'sign', text = 'a', size = 99, text_size = 9 * N }", "\"sign\""),
        (
            "spawn { name = 'sign', text = 'a', size = 99, align = N > 1 and 'left' or 'right' }",
            "the look of \"sign\" differs",
        ),
        ("wait(0.5) camera:shake(N, 0.1)", "the camera differs"),
        ("spawn {}:say('a', { style = { text_size = 9 * N } })", "the look of the dialogue differs"),
        ("game.state.bag = { coins = { 0, N } }", "game.state.bag.coins[2] is 2, and was 1"),
        ("game.state.door = N > 1 or nil", "game.state.door is true, and was nil"),
    ] {
        let mut rig = Rig::new(&[("main", &main.replace('N', "1"))]);
        rig.play(60);
        rig.save("main", &main.replace('N', "2"));
        rig.assert_notice(expected);
    }
}

#[test]
fn a_brief_change_late_in_a_long_scene_is_found_and_so_is_the_lack_of_one() {
    let main = |x: u32, unused: u32| {
        format!(
            "local a, _ = spawn {{ name = 'a' }}, {unused} wait(300.2) a.x = {x} wait(0.1) a.x = 0 wait(9) a.x = {x}"
        )
    };
    let mut rig = Rig::new(&[("main", &main(1, 1))]);
    rig.enter("advance 310");
    rig.save("main", &main(2, 1));
    rig.assert_notice("first change at 300.20 s");
    rig.save("main", &main(2, 2));
    rig.assert_notice("nothing differs");
}

#[test]
fn a_long_replay_hashes_rarely_far_from_its_end_and_still_names_the_first_change() {
    let main = |at: f64| format!("local a = spawn {{ name = 'a' }} wait({at}) a.x = 1");
    let mut rig = Rig::new(&[("main", &main(200.0))]);
    rig.enter("advance 300");
    for at in [100.5, 37.25] {
        rig.save("main", &main(at));
        rig.assert_notice(&format!("first change at {at:.2} s"));
    }
    let take = rig.recorded();
    let hash_at = |second: u64| take.hash_at(Position { scene: 0, tick: 60 * second });
    let hashed: Vec<u64> = (1..300).filter(|second| hash_at(*second).is_some()).collect();
    assert_eq!(hashed, (15..=240).step_by(15).chain(241..300).collect::<Vec<_>>());
    assert_eq!(hash_at(45), Some(rig.hash_of(&take, 60 * 45)));
}

#[test]
fn a_preview_has_the_edit_to_what_has_stood_still_and_leaves_what_has_moved() {
    let main = |color: &str, more: &str| {
        let script = format!(
            "game.background = '{color}' {more} spawn {{ pos = {{ 50, 50 }}, color = '{color}' }} spawn {{ pos = {{ 150, 50 }} }}
            spawn {{ name = 'hero', pos = {{ 0, 200 }}, color = '{color}' }}:move_by {{ 100, 0 }}"
        );
        Rig::new(&[("main", &script)])
    };
    let mut current = main("red", "spawn { pos = { 9, 9 } }");
    let old = main("red", "spawn { pos = { 9, 9 } }");
    current.play(60);
    let shown = |new: Rig| {
        let picture = preview::preview(current.game().world(), old.game().world(), new.game().world());
        let items =
            picture.items.iter().map(|item| format!("{} {}", item.transform.origin, item.color.hex()));
        [picture.background.hex()].into_iter().chain(items).collect::<Vec<_>>()
    };
    let hero = "[100, 200] #ff0000";
    assert_eq!(shown(main("blue", "")), ["#0000ff", "[50, 50] #0000ff", "[150, 50] #ffffff", hero]);
    let added = shown(main("red", "spawn { pos = { 9, 9 } } spawn { pos = { 9, 99 } }"));
    assert_eq!(
        added,
        ["#ff0000", "[9, 9] #ffffff", "[50, 50] #ff0000", "[150, 50] #ffffff", "[9, 99] #ffffff", hero]
    );
}
