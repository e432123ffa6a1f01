//! Tests of work and memory use, which scripts cannot observe.

use super::{Game, Setup};
use crate::content::Settings;
use crate::system::Folder;
use crate::take::{Checkpoint, Moment, Save, Start};
use crate::world::moves;
use crate::world::picture::Drawable;

fn played(script: &str, ticks: u32) -> Game {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("game.lua"), script).unwrap();
    let mut game = Game::open(folder.path().join("game.lua")).unwrap();
    (0..ticks).for_each(|_| game.tick().unwrap());
    game
}

#[test]
fn two_hundred_walkers_among_moving_solids_share_one_route_graph() {
    let script = "tiles { rows = { '#...#', '..#..' }, pos = { 300, 300 }, legend = { ['#'] = { solid = true } } }
        for n = 1, 10 do spawn { pos = { n * 90, 400 }, solid = true, motion = path.circle(60):over(3) } end
        local walker = behavior(function(self) self:walk_to { math.random(1000), math.random(1000) }:wait() end)
        for n = 1, 200 do spawn { pos = { n * 5, n % 7 * 30 }, size = 8, solid = true, behavior = walker } end";
    let game = played(script, 300);
    assert_eq!(game.world().navigation.graphs.borrow().build_count, 1);
    assert!(
        game.entities().filter(|entity| entity.pos()[1] > 300.0).count() > 60,
        "the walkers have gone somewhere"
    );
}

#[test]
fn a_companion_that_falls_behind_for_an_hour_keeps_a_bounded_trail() {
    let game = played("spawn { speed = 1 }:trail(spawn { motion = path.circle(500):over(9) })", 216_000);
    let crumbs = moves::all_paths_ahead(game.world(), |_| true).next().unwrap().len();
    assert!((100..5_000).contains(&crumbs), "{crumbs} crumbs");
}

#[test]
fn a_million_tiles_draw_only_those_in_view() {
    let script = "local rows = {} for row = 1, 1000 do rows[row] = ('#'):rep(1000) end
        tiles { rows = rows, legend = { ['#'] = {} } } camera.pos = { 16000, 16000 }";
    let picture = played(script, 1).picture();
    let Drawable::Quads(quads) = &picture.items[0].drawable else { panic!("tiles are quads") };
    // The view is 30 × 17 tiles, and a margin is drawn round it.
    assert!((30 * 17..40 * 24).contains(&quads.len()), "{} quads", quads.len());
}

#[test]
fn spawning_and_removing_uses_the_same_storage_again() {
    let game = played("every(0.001, function() local spark = spawn {} wait(0.1) spark:remove() end)", 6_000);
    let highest = game.entities().map(|entity| entity.id.slot()).max().unwrap();
    assert!(
        highest < 10_000 && game.lua_memory() < 4 << 20,
        "slot {highest} of 100,000 spawned, {} bytes",
        game.lua_memory()
    );
}

/// Saves a moment in the first script, and alters the moment to look as if it was saved some ticks sooner under other
/// rules. Then loads it in the second script. Returns the tick that play resumes from, and the edition of the running
/// script.
fn loaded_under_other_rules(first: &str, second: &str, sooner: u64) -> serde_json::Value {
    let script = |edition, code| {
        format!("edition = {edition} game.load 'a' {code} game.save('a', {{ moment = true }})")
    };
    let mut slots = played(&script(1, first), 120).host.saving.slots().clone();
    let slot = std::rc::Rc::make_mut(&mut slots).get_mut("a").unwrap().as_mut().unwrap();
    let mut moment = Moment::decode(slot.moment.as_ref().unwrap()).unwrap();
    moment.rules += 1;
    moment.scene.ticks -= sooner;
    moment.checkpoint = moment.checkpoint.map(|it| Checkpoint { hash: Some(0), ..it });
    *slot = Save { moment: Some(moment.encode([])), ..Save::clone(slot) }.into();

    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("game.lua"), script(2, second)).unwrap();
    let folder = Folder::open(&folder.path().join("game.lua")).unwrap();
    let files = folder.files();
    let mut game = Game::begin(
        Setup::new(std::rc::Rc::new(folder)),
        files,
        Start { slots, ..Start::of(&Settings::default()) },
    );
    game.follow_scenes().unwrap();
    game.evaluate("{ game.tick, edition }").unwrap()
}

#[test]
fn other_rules_change_neither_the_call_that_a_moment_resumes_from_nor_its_files() {
    let first = "spawn { x = 1 } wait(1)";
    for (second, edition) in
        [(first, 2), ("spawn { x = 2 } wait(1)", 1), ("wait(1) game.state.new = true", 1)]
    {
        for sooner in [0, 3] {
            assert_eq!(loaded_under_other_rules(first, second, sooner), serde_json::json!([60, edition]));
        }
    }
}

#[test]
fn each_fast_path_returns_what_its_native_does() {
    let mut game = played(include_str!("fast_paths_test.lua"), 30);
    let lua = &game.lua;
    lua.scope(|| {
        let globals = lua.push_globals();
        let metatables = globals.get("metatables").table().unwrap();
        for name in ["hero", "point"] {
            metatables.set(name, globals.get(name).metatable().unwrap().0);
        }
    });
    game.tick().unwrap();
    assert!(game.has_quit());
}
