//! Tests of seeking, of the size of a playtest's take and pictures, and of the selected entity's forecast.

use glam::DVec2;

use super::Rig;
use crate::playtest::thumbnails;
use crate::world::{Stream, UserInput};

const MAIN: &str = "local hero = spawn { name = 'hero', speed = 60 } spawn {}:wander()
    on('click', function(point) hero:move_to(point) end) on('key', function() game.go 'main' end)";

#[test]
fn seeking_gives_the_hash_that_a_tick_first_had() {
    let mut rig = Rig::new(&[("main", MAIN)]);
    let mut hashes = Vec::new();
    for round in 0..6 {
        if round % 2 == 0 {
            rig.click(500.0, f64::from(round) * 50.0)
        } else {
            rig.tap("a")
        }
        for _ in 0..20 {
            rig.play(1);
            hashes.push((rig.span().0, rig.game().hash()));
        }
    }
    let mut random = Stream::new(1);
    for (tick, hash) in
        (0..60).map(|_| hashes[random.up_to(119) as usize]).chain(hashes[30..50].iter().copied())
    {
        rig.seek(tick);
        assert_eq!(rig.game().hash(), hash, "tick {tick}");
    }
}

#[test]
fn an_hour_of_keys_and_mouse_takes_under_two_megabytes() {
    let mut rig = Rig::new(&[("main", "spawn {}")]);
    let mut random = Stream::new(2);
    let mut mouse = DVec2::ZERO;
    for _ in 0..7200 {
        for _ in 0..28 {
            mouse = (mouse + DVec2::new(random.between((-30.0, 30.0)), random.between((-30.0, 30.0))))
                .clamp(DVec2::ZERO, DVec2::new(960.0, 540.0));
            rig.playtest.user_input(UserInput::Point(mouse));
            rig.play(1);
        }
        rig.tap(["left", "right", "space", "mouse_left"][random.up_to(3) as usize]);
        rig.playtest.history.save();
    }
    let bytes = rig.takes()[0].metadata().unwrap().len();
    assert!(rig.tick() == 216_000 && bytes < 2_000_000, "{bytes} bytes");
}

#[test]
fn the_stored_pictures_are_bounded_and_reach_back_to_the_start() {
    let mut rig = Rig::new(&[(
        "main",
        "for n = 1, 500 do spawn { pos = { n, 9 } } end game.background = 'red' wait(1) game.background = 'blue'",
    )]);
    for _ in 0..3000 {
        rig.playtest.pictures();
        rig.play(1);
    }
    assert!(rig.playtest.thumbnails.bytes <= thumbnails::MAX_BYTES);
    rig.playtest.scrub(10);
    assert_eq!((rig.playtest.pictures().1.background.hex(), rig.tick()), ("#ff0000".to_owned(), 3000));
}

#[test]
fn the_selections_future_changes_as_the_script_is_saved() {
    let going = |to: &str| format!("spawn {{ name = 'hero', speed = 60 }}:move_to {{ {to} }}:wait()");
    let mut rig = Rig::new(&[("main", &going("999, 0"))]);
    rig.play(60);
    let hero = rig.game().find("hero").unwrap().id;
    assert_eq!(
        rig.game().inspect(hero).tasks.iter().map(|it| (&it.site.file[..], it.site.line)).collect::<Vec<_>>(),
        [("scripts/main.lua", 1)]
    );
    rig.playtest.selection.select(&rig.playtest.history, Some(hero));
    for (to, end) in [("999, 0", DVec2::new(240.0, 0.0)), ("0, 999", DVec2::new(0.0, 240.0))] {
        rig.save("main", &going(to));
        (0..300).for_each(|_| rig.playtest.selection.update(&mut rig.playtest.history));
        assert!(
            rig.playtest.selection.past_and_future(&rig.playtest.history).1.last().unwrap().distance(end)
                < 1e-6
        );
        assert_eq!(
            (rig.span(), rig.playtest.selection.past_and_future(&rig.playtest.history).0.len()),
            ((60, 60), 60)
        );
    }
}
