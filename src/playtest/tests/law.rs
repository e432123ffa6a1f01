//! The law of reloading: whatever was done, the live world is that of a fresh run of its take.

use super::Rig;
use crate::take::Take;
use crate::world::Stream;

/// Each file with `N` for a number that edits change. Between them they use every kind of thing that the world has.
const FILES: [(&str, &str); 6] = [
    (
        "main",
        "tiles { rows = { '#########', '#.......#', '#..##...#', '#.......#', '#########' }, tile = 64, legend = { ['#'] = { solid = true } } }
        depth { { y = 0, scale = 0.5 }, { y = 400, scale = 1 } }
        local hero = spawn { name = 'hero', pos = { 100, 100 }, speed = 100 + N, size = 16, depth = true, remember = 2, solid = true }
        local lift = spawn { pos = { 400, 200 }, size = { 64, 8 }, solid = 'top', motion = path.circle(20):over(2 + N) + spin(40) }
        spawn { pos = { 400, 100 }, size = 8, gravity = 500 }
        spawn { pos = { 100, 200 }, size = 8 }:trail(hero)
        spawn { rail = path.curve { { 0, 0 }, { 90, N }, { 9, 90 } } }:move_to { 500, 9 }
        for n = 1, 3 do spawn { pos = { 120 * n, 220 }, size = 12, behavior = require 'guard' } end
        camera:track(hero, { lag = 0.2 })
        parallax { layers = { spawn {} } }
        hero:on('enter', function(self, other) self.met = other end)
        on('click', function(point) hero:walk_to(point) end)
        on('key', function(key)
          if key == 'c' then play(require 'talk', hero) elseif key == 'g' then game.go 'scenes' elseif key == 'r' then hero:rewind(1)
          elseif key == 'p' then game.paused = not game.paused else tween(hero, { alpha = math.random() }, { duration = 0.3 }) end
        end)",
    ),
    ("scenes/scenes", "game.state.visits = (game.state.visits or 0) + N spawn { behavior = require 'guard' } wait(0.2) game.go 'main'"),
    (
        "guard",
        "local pace = require 'pace'
        return behavior { defaults = { speed = pace, keen = N }, initial = 'roam', update = function(self) self.turns = (self.turns or 0) + 1 end,
          states = { roam = function(self) race(self:wander { every = { 0.1, 0.4 } }, 0.5) return 'hunt' end,
            hunt = function(self) race(self:chase(find 'hero' or self, { spread = N }), 0.4) return 'roam' end } }",
    ),
    ("pace", "return 50 + N"),
    (
        "talk",
        "return cutscene(function(hero) fade('black', 0.1) camera:shake(N, 0.2) hero:say('Line N'):wait()
          game.state.picked = choose { 'a', require 'word' }:wait() hero:push { N, 0 }:wait() fade(nil, 0.1) end)",
    ),
    ("word", "return 'word N'"),
];

fn text(file: usize, random: &mut Stream) -> String {
    let whole = FILES[file].1.replace('N', &random.up_to(9).to_string());
    match random.up_to(11) {
        0 => format!("{whole} end end"),
        1 => format!("error('at once') {whole}"),
        2 => format!("after(0.4, error) {whole}"),
        3 => whole.replace("return 'roam'", "return 'nowhere'").replace("hero:push", "hero:shove"),
        _ => whole,
    }
}

/// Plays, clicks, presses a key, seeks or saves.
fn act(rig: &mut Rig, random: &mut Stream) {
    match random.up_to(11) {
        0..=2 => rig.play(random.up_to(40) as u32),
        3 => rig.click(random.share() * 960.0, random.share() * 540.0),
        4..=6 => rig.tap(["c", "g", "r", "p", "t", "space", "space", "1", "2"][random.up_to(8) as usize]),
        7 => rig.seek(random.up_to(rig.playtest.run.take.ticks())),
        _ => {
            let file = random.up_to(5) as usize;
            rig.save(FILES[file].0, &text(file, random));
        }
    }
}

#[test]
fn the_live_world_is_a_fresh_run_of_its_take() {
    let (mut compared, files) = (0, FILES.map(|(name, text)| (name, text.replace('N', "1"))));
    for seed in 0..24 {
        let (mut rig, mut random) =
            (Rig::new(&files.each_ref().map(|(name, text)| (*name, &text[..]))), Stream::new(seed));
        for step in 0..50 {
            act(&mut rig, &mut random);
            if rig.game().host.exit.is_none() && step % 5 == 4 {
                assert_eq!(
                    rig.hash_of(rig.playtest.run.take.clone()),
                    rig.game().hash(),
                    "seed {seed}, step {step}"
                );
                compared += 1;
            }
        }
        // With every file mended, the game goes on from the files on disk, and the take on disk gives it again.
        files.iter().for_each(|(name, text)| rig.save(name, text));
        rig.play(2);
        assert_eq!(rig.playtest.problem(), None, "seed {seed}");
        assert!(rig.playtest.saves.disk.since(rig.game().files()).is_empty(), "seed {seed}");
        rig.playtest.save_take(true);
        assert_eq!(
            rig.hash_of(Take::read(rig.takes().last().unwrap()).unwrap().0),
            rig.game().hash(),
            "seed {seed}"
        );
    }
    assert!(compared > 150, "only {compared} worlds were compared");
}

#[test]
fn an_understudy_changes_no_world_and_no_take() {
    let (mut stood_in, files) = (0, FILES.map(|(name, text)| (name, text.replace('N', "1"))));
    for seed in 0..12 {
        let [(alone, _), (helped, replays)] = [false, true].map(|rehearses| {
            let (mut rig, mut random) =
                (Rig::new(&files.each_ref().map(|(name, text)| (*name, &text[..]))), Stream::new(seed));
            rig.play(300);
            let mut step = |step: u32| {
                match step % 4 {
                    0 => rig.tap("c"),
                    2 => rig.save("talk", &text(4, &mut random)),
                    _ => act(&mut rig, &mut random),
                }
                if rehearses {
                    rig.rehearse();
                }
                let events: Vec<_> =
                    rig.playtest.run.take.scenes.iter().map(|it| it.events.clone()).collect();
                (rig.game().hash(), events)
            };
            ((0..24).map(&mut step).collect::<Vec<_>>(), rig.replayed_from)
        });
        assert!(alone == helped, "seed {seed}");
        stood_in += replays.iter().filter(|from| **from > 0).count();
    }
    assert!(stood_in > 20, "it stood in only {stood_in} times");
}
