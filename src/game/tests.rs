//! Promises about work and memory, which scripts cannot see.

use super::Game;
use crate::world::picture::Figure;

fn played(script: &str, ticks: u32) -> Game {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("game.lua"), script).unwrap();
    let mut game = Game::open(folder.path().join("game.lua")).unwrap();
    (0..ticks).for_each(|_| game.tick().unwrap());
    game
}

#[test]
fn two_hundred_walkers_among_moving_solids_share_one_chart() {
    let script = "tiles { rows = { '#...#', '..#..' }, pos = { 300, 300 }, legend = { ['#'] = { solid = true } } }
        for n = 1, 10 do spawn { pos = { n * 90, 400 }, solid = true, motion = path.circle(60):over(3) } end
        local walker = behavior(function(self) self:walk_to { math.random(1000), math.random(1000) }:wait() end)
        for n = 1, 200 do spawn { pos = { n * 5, n % 7 * 30 }, size = 8, solid = true, behavior = walker } end";
    let game = played(script, 300);
    assert_eq!(game.world().navigation.charts.borrow().made, 1);
    assert!(
        game.entities().filter(|entity| entity.pos()[1] > 300.0).count() > 60,
        "the walkers have gone somewhere"
    );
}

#[test]
fn a_companion_that_falls_behind_for_an_hour_keeps_a_bounded_trail() {
    let game = played("spawn { speed = 1 }:trail(spawn { motion = path.circle(500):over(9) })", 216_000);
    let crumbs = game.world().ways().next().unwrap().len();
    assert!((100..5_000).contains(&crumbs), "{crumbs} crumbs");
}

#[test]
fn a_million_tiles_draw_only_those_in_view() {
    let script = "local rows = {} for row = 1, 1000 do rows[row] = ('#'):rep(1000) end
        tiles { rows = rows, legend = { ['#'] = {} } } camera.pos = { 16000, 16000 }";
    let picture = played(script, 1).picture();
    let Figure::Quads(quads) = &picture.items[0].figure else { panic!("tiles are quads") };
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
