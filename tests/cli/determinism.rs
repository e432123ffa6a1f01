//! The same files, seed and input give the same world in every process.

use crate::scratch::{Scratch, project, retake};

const SCRIPT: &str = "local keys, list = { [print] = 0, [math.floor] = 0, [string.len] = 0, [true] = 0, [2.5] = 0 }, {}
    for n = 1, 40 do keys['k' .. n], keys[{}], keys[spawn { pos = { n, n } }], keys[function() return n end] = n, n, n, n end
    for key, value in pairs(keys) do list[#list + 1] = { rank = math.random(3), text = ('%s %p %d'):format(key, key, value) } end
    table.sort(list, function(a, b) return a.rank < b.rank end)
    for _, item in ipairs(list) do print(item.text) end
    for key in next, keys do if getmetatable(key) == 'entity' then key:wander { directions = 'any' } end end
    print(os.time(), os.clock(), {}, #{ 1, nil, 3, x = 1, y = 2 })";

#[test]
fn ten_processes_print_and_hash_the_same_and_another_seed_does_not() {
    let game = Scratch::with_main(SCRIPT);
    let first = game.run("sim --hash --seconds 3").assert_ok().out;
    assert_eq!(first.lines().count(), 167);
    (1..10).for_each(|_| assert_eq!(game.run("sim --hash --seconds 3").out, first));
    assert_ne!(
        game.run("sim --hash --seconds 3 --seed 1").assert_ok().out.lines().last(),
        first.lines().last()
    );
}

#[test]
fn an_edit_to_dead_code_changes_nothing() {
    let run = |before: &str| {
        Scratch::with_main(&format!("{before} {SCRIPT}")).run("sim --hash --seconds 3").assert_ok().out
    };
    assert_eq!(
        run(""),
        run("local junk = {} for n = 1, 9999 do junk[n] = { 'k' .. n, function() end } end junk = nil")
    );
}

#[test]
fn the_hash_sees_places_own_fields_and_state() {
    let scripts = [
        "spawn {}",
        "spawn { x = 1e-9 }",
        "spawn { hp = 1 }",
        "spawn { hp = 2 }",
        "spawn {} game.state.a = {}",
        "spawn { color = 'red' }",
    ];
    let hashes: std::collections::BTreeSet<_> =
        scripts.iter().map(|it| Scratch::with_main(it).run("sim --hash").assert_ok().out).collect();
    assert_eq!(hashes.len(), scripts.len());
}

#[test]
fn every_demo_scene_plays_back_in_another_process() {
    let takes = Scratch::empty();
    let take = takes.path("a.take");
    for scene in std::fs::read_dir(project("scripts/scenes")).unwrap() {
        let (scene, take) = (scene.unwrap().path(), take.to_str().unwrap());
        let played = retake(
            &project(""),
            &[
                "sim",
                "--hash",
                "--seconds",
                "20",
                "--scene",
                scene.file_stem().unwrap().to_str().unwrap(),
                "--record",
                take,
            ],
        );
        assert_eq!(
            retake(&project(""), &["sim", "--hash", "--take", take]).assert_ok().out,
            played.assert_ok().out
        );
    }
}

#[test]
fn a_vec_in_the_state_goes_to_the_next_scene_and_into_a_take() {
    let game = Scratch::with_main(
        "if game.state.at then print(game.state.at, game.state.deep[1].y) game.quit() end
        game.state = { at = vec(1, 2), deep = { vec(3, 4) } } wait(0.1) game.go 'main'",
    );
    assert_eq!(game.run("sim --record a.take").assert_ok().out, "vec(1, 2)\t4.0\n");
    assert_eq!(game.run("sim --take a.take").assert_ok().out, "vec(1, 2)\t4.0\n");
}
