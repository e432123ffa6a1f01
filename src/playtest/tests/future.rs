//! Tests that the recorded future survives edits, that each file's edits keep their ticks, and that no take
//! is lost.

use super::{Command, Options, Rig};
use crate::playtest::archive;
use crate::script::Value;
use crate::system::read_take;
use crate::take::Ending;

const MAIN: &str = "local hero = spawn { name = 'hero', behavior = require 'walker' }
    on('click', function(point) hero.y = point.y end)";

fn walker(speed: u32) -> String {
    format!(
        "return behavior {{ update = function(self, dt) if input.down 'right' then self.x = self.x + {speed} * dt end end }}"
    )
}

/// The hero walks right for four seconds.
fn walked() -> Rig {
    let mut rig = Rig::new(&[("main", MAIN), ("walker", &walker(60))]);
    ["press right", "advance 4", "release right", "advance 1"].iter().for_each(|line| _ = rig.enter(line));
    rig
}

fn lengths(rig: &mut Rig) -> Vec<u64> {
    rig.playtest.history.save();
    rig.takes().iter().map(|path| read_take(path).unwrap().0.ticks()).collect()
}

#[test]
fn play_in_the_past_follows_the_recording_and_makes_no_take() {
    let mut rig = walked();
    let hash = rig.game().hash();
    for _ in 0..25 {
        rig.seek(60);
        rig.play(240);
        assert_eq!((rig.span(), rig.game().hash()), ((300, 300), hash));
    }
    rig.play(10);
    assert_eq!(lengths(&mut rig), [310]);
}

#[test]
fn a_save_or_a_replay_in_the_past_keeps_the_length_also_on_disk() {
    let mut rig = walked();
    rig.seek(60);
    rig.save("main", &MAIN.replace("'hero',", "'hero', x = 5,"));
    rig.save("walker", &walker(120));
    assert_eq!(rig.span(), (61, 300));
    let take = rig.recorded();
    rig.play(239);
    rig.assert_at("hero", [5.0 + 60.0 + 360.0, 0.0]);
    assert_eq!(rig.hash_of(&take, 300), rig.game().hash());
    rig.seek(60);
    rig.enter("replay");
    assert_eq!(rig.span(), (60, 300));
    rig.assert_at("hero", [125.0, 0.0]);
    assert_eq!(lengths(&mut rig), [300, 300]);
}

#[test]
fn only_a_new_key_or_click_branches_and_the_future_stays_on_disk() {
    let mut rig = walked();
    let hash = rig.game().hash();
    rig.seek(60);
    rig.tap("alt");
    rig.enter("release left");
    assert_eq!(rig.span(), (62, 300));
    rig.click(0.0, 7.0);
    rig.play(10);
    rig.assert_at("hero", [62.0, 7.0]);
    assert_eq!(lengths(&mut rig), [300, 74]);
    let (left, ending) = read_take(&rig.takes()[0]).unwrap();
    assert_eq!((rig.hash_of(&left, 300), ending), (hash, Ending::Complete));

    rig.execute(Command::Open(rig.takes()[0].clone()));
    rig.seek(300);
    assert_eq!(rig.game().hash(), hash);
}

#[test]
fn a_branch_keeps_an_edit_that_was_made_in_the_future_that_it_left() {
    let mut rig = walked();
    rig.save("walker", &walker(600));
    rig.seek(270);
    assert_eq!(rig.playtest.old_code(), ["scripts/walker.lua"]);
    ["press right", "advance 1"].iter().for_each(|line| _ = rig.enter(line));
    rig.assert_at("hero", [840.0, 0.0]);
    assert!(rig.playtest.old_code().is_empty());
}

/// Two seconds at a speed of 60, and two at 120.
fn walked_across_an_edit() -> Rig {
    let mut rig = Rig::new(&[("main", MAIN), ("walker", &walker(60))]);
    ["press right", "advance 2"].iter().for_each(|line| _ = rig.enter(line));
    rig.save("walker", &walker(120));
    rig.play(119);
    rig.assert_at("hero", [360.0, 0.0]);
    rig
}

#[test]
fn a_comment_changes_nothing_and_undoing_an_edit_brings_the_old_world_back() {
    let mut rig = walked_across_an_edit();
    let hash = rig.game().hash();
    rig.save("main", &format!("-- a comment\n{MAIN}"));
    rig.assert_notice("nothing differs");
    assert_eq!(rig.game().hash(), hash);
    rig.save("main", &MAIN.replace("'hero',", "'hero', x = 5,"));
    rig.assert_at("hero", [365.0, 0.0]);
    rig.save("main", MAIN);
    assert_eq!(rig.game().hash(), hash);
    rig.enter("replay");
    rig.assert_at("hero", [480.0, 0.0]);
}

#[test]
fn incompatible_old_and_new_files_are_all_replaced_by_the_current_files() {
    let mut rig = walked_across_an_edit();
    rig.save("walker", &format!("function new_helper() end {}", walker(120)));
    rig.save("main", &format!("{MAIN} new_helper()"));
    rig.assert_notice("with your current files");
    assert_eq!(rig.playtest.problem(), None);
    rig.assert_at("hero", [482.0, 0.0]);
}

#[test]
fn an_error_that_the_current_files_have_too_does_not_move_another_files_edits() {
    let mut rig = walked_across_an_edit();
    let hash = rig.game().hash();
    for mistake in ["oops()", "wait(1) oops()", "wait(3) oops()"] {
        rig.save("main", &format!("{MAIN} {mistake}"));
        assert!(rig.playtest.fault().unwrap().message.contains("oops"));
    }
    rig.save("main", MAIN);
    assert_eq!((rig.span(), rig.game().hash()), ((240, 240), hash));
    rig.assert_notice("nothing differs");
}

#[test]
fn the_original_take_is_backed_up_once_before_edits_change_it() {
    let mut rig = walked();
    let hash = rig.game().hash();
    for x in 1..30 {
        rig.save("main", &MAIN.replace("'hero',", &format!("'hero', x = {x},")));
    }
    assert_eq!(lengths(&mut rig), [300, 300]);
    assert_eq!(rig.hash_of(&read_take(&rig.takes()[1]).unwrap().0, 300), hash);
}

#[test]
fn pruning_counts_runs_and_then_bytes() {
    let mut rig = walked();
    for _ in 0..25 {
        rig.play(1);
        rig.enter("restart");
    }
    assert_eq!(rig.takes().len(), 26);
    let folder = rig.folder.path().join(".retake");
    (2..=22).for_each(|run| std::fs::write(folder.join(format!("{run:04}.take")), [0; 100]).unwrap());
    std::fs::write(folder.join("notes.take"), "").unwrap();
    for (max_bytes, oldest, count) in [(u64::MAX, "0004.take", 20), (550, "0018.take", 6)] {
        archive::prune(&folder, 23, max_bytes);
        assert!(rig.takes()[0].ends_with(oldest) && rig.takes().len() == count, "{:?}", rig.takes());
    }
}

#[test]
fn the_future_goes_on_through_later_scenes_after_an_edit() {
    let main = "on('key', function() game.state.from = 1 game.go 'next' end)";
    let next = "local hero = spawn { name = 'hero', from = game.state.from } on('click', function(at) hero.pos = at end)";
    let mut rig = Rig::new(&[("main", main), ("scenes/next", next)]);
    ["advance 1", "press a", "advance 1", "click 3 4", "advance 1", "seek 0.5"]
        .iter()
        .for_each(|it| _ = rig.enter(it));
    rig.save("main", &main.replace("= 1", "= 2"));
    assert_eq!(rig.span(), (30, 180));
    rig.seek(180);
    rig.assert_at("hero", [3.0, 4.0]);
    assert_eq!(rig.field("hero", "from"), Value::Number(2.0));
}

#[test]
fn the_from_option_fast_forwards_only_once() {
    let options = Options { from: 20.0, ..Options::default() };
    let mut rig = Rig::with(&[("main", "")], Default::default(), options);
    rig.run_until_idle();
    rig.seek(300);
    rig.play(1);
    assert_eq!(rig.span(), (301, 1200));
}

#[test]
fn a_loop_plays_again_and_again_and_a_behaviors_edit_lands_at_its_start() {
    let mut rig = walked();
    ["loop 1 2", "advance 10.5"].iter().for_each(|line| _ = rig.enter(line));
    assert_eq!(rig.span(), (90, 300));
    rig.save("walker", &walker(120));
    rig.assert_notice("at the loop's start");
    rig.assert_at("hero", [120.0, 0.0]);
    rig.enter("advance 1.25");
    rig.assert_at("hero", [150.0, 0.0]);
    ["loop off", "advance 1"].iter().for_each(|line| _ = rig.enter(line));
    assert_eq!((rig.span(), lengths(&mut rig).len()), ((165, 300), 2));
}

/// A scene in which the hero leaves through a door at x = `door`, to a scene in which a click moves the hero.
fn with_door(door: u32) -> String {
    format!("{MAIN} wait(function() return hero.x >= {door} end) game.go 'next'")
}

#[test]
fn input_that_a_changed_end_of_a_scene_leaves_out_comes_back_when_the_edit_is_undone() {
    for (door, expected) in [(90, "ends early"), (999, "no longer ends")] {
        let mut rig = Rig::new(&[("main", &with_door(180)), ("walker", &walker(60)), ("scenes/next", MAIN)]);
        let played =
            ["press right", "advance 2", "click 0 5", "advance 2", "release right", "click 0 9", "advance 2"];
        played.iter().for_each(|line| _ = rig.enter(line));
        let hash = rig.game().hash();
        rig.seek(30);
        rig.save("main", &with_door(door));
        (0..3).for_each(|_| rig.seek(999));
        rig.assert_notice(expected);
        assert_eq!(rig.span(), (360, 360));
        rig.seek(30);
        rig.save("main", &with_door(180));
        rig.seek(999);
        assert_eq!((rig.span(), rig.game().hash()), ((360, 360), hash));
    }
}

#[test]
fn a_seek_stops_before_a_quit_that_an_edit_has_put_in_its_way() {
    let mut rig = walked();
    rig.seek(30);
    rig.save("main", &format!("{MAIN} wait(2) game.quit()"));
    rig.seek(300);
    assert_eq!((rig.span(), rig.playtest.is_over(true)), ((119, 300), false));
    rig.play(1);
    assert!(rig.playtest.is_over(true));
}

#[test]
fn a_seek_through_incompatible_files_still_reaches_its_tick() {
    let adding =
        |field: &str| format!("return behavior {{ update = function(self) self.x = self.x + {field} end }}");
    let main = |field: &str| format!("spawn {{ name = 'hero', {field} = 1, behavior = require 'walker' }}");
    let mut rig = Rig::new(&[("main", &main("k")), ("walker", &adding("self.k"))]);
    rig.play(120);
    rig.save("walker", &adding("(self.j or 2)"));
    rig.seek(0);
    rig.save("main", &main("j"));
    rig.seek(121);
    rig.assert_at("hero", [121.0, 0.0]);
}

#[test]
fn a_key_just_after_a_fix_does_not_lose_the_click_that_led_to_the_fault() {
    let mut rig = Rig::new(&[("main", "on('click', error)")]);
    rig.play(10);
    rig.click(30.0, 40.0);
    rig.save("main", "on('click', function(point) spawn { name = 'mark', pos = point } end)");
    rig.tap("space");
    rig.assert_at("mark", [30.0, 40.0]);
}
