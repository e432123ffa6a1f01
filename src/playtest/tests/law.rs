//! The law of reloading: whatever was done, the live world is that of a fresh run of its take.

use super::{Command, Rig};
use crate::world::Stream;

/// Each file with `N` for a number that edits change. Between them they use every kind of thing that the world has.
const FILES: [(&str, &str); 6] = [
    (
        "main",
        "tiles { rows = { '#########', '#.......#', '#..##...#', '#.......#', '#########' }, tile = 64, legend = { ['#'] = { solid = true } } }
        depth { { y = 0, scale = 0.5 }, { y = 400, scale = 1 } }
        local hero = spawn { name = 'hero', pos = { 100, 100 }, speed = 100 + N, size = 16, depth = true, remember = 2, solid = true }
        local lift = spawn { pos = { 400, 200 }, size = { 64, 8 }, solid = 'top', motion = path.circle(20):over(2 + N) + spin(40) }
        spawn({ pos = { 400, 100 }, size = 8, gravity = 500, solid = true }):set_physics { bounce = 0.N, friction = 9, pushable = true }
        local dog = spawn { pos = { 500, 240 }, size = 10, gravity = 900, speed = 150 + N }
        every(0.7, function()
          dog:travel_to((raycast(hero, hero.pos + vec(0, 999)) or {}).point or hero, { jump = 500 })
          spawn({ pos = dog.pos, hitbox = false }):set_lifetime(0.N):jump_to(hero)
        end)
        spawn { pos = { 100, 200 }, size = 8 }:trail(hero)
        spawn { rail = path.curve { { 0, 0 }, { 90, N }, { 9, 90 } } }:move_to { 500, 9 }
        for n = 1, 3 do spawn { pos = { 120 * n, 220 }, size = 12, behavior = require 'guard' } end
        for n = 1, 4 do
          local shopper = spawn { pos = { 80 + 20 * n, 140 }, size = 8, radius = 5 + N / 4, solid = n == 1 }
          every(0.6, function() shopper:walk_to(n > 2 and hero or { math.random(70, 400), 100 }, { avoid = true }) end)
        end
        camera:track(hero, { lag = 0.2 })
        parallax { layers = { spawn {} } }
        local seen = setmetatable({}, { __mode = 'k' })
        every(0.3, function() seen[{}] = true hero.seen, hero.held = 0, collectgarbage 'count' for _ in pairs(seen) do hero.seen = hero.seen + 1 end end)
        hero:on('enter', function(self, other) self.met = other end)
        on('click', function(point) hero:walk_to(point) end)
        on('key', function(key)
          if key == 'c' then play(require 'talk', hero) elseif key == 'g' then game.go 'scenes' elseif key == 'r' then hero:rewind(1)
          elseif key == 'p' then game.paused = not game.paused
          elseif key == 's' then game.speed, game.language = math.random(0, 4) / 2, not game.language and 'en' or nil game.pause(wait, 0.N) else tween(hero, { alpha = math.random() }, { duration = 0.3 }) end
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
          local dialogue = require 'retake.dialogue' hero:start_flash 'red'
          dialogue.draw { line = N > 4 and function(line) local box = spawn {} while true do box.text = line.shown wait() end end }
          dialogue.caption('Slowly', { duration = N > 6 and 0.3, style = { letters = 2 + N } }):wait()
          game.state.picked = choose({ 'a', require 'word' }, { duration = 1 + N, default = 1 }):wait() hero:push { N, 0 }:wait() fade(nil, 0.1) end)",
    ),
    ("word", "return 'word N'"),
];

fn text(file: usize, random: &mut Stream) -> String {
    let whole = FILES[file].1.replace('N', &random.up_to(9).to_string());
    match random.up_to(11) {
        0 => format!("{whole} end end"),
        1 => format!("error('at once') {whole}"),
        2 => format!("after(0.4, error) {whole}"),
        4 if file == 0 => format!("after({}, function() game.go 'scenes' end) {whole}", random.up_to(3)),
        5 => whole.replace("game.go 'scenes'", "").replace("wait(0.2)", "wait(0.6)"),
        3 => whole.replace("return 'roam'", "return 'nowhere'").replace("hero:push", "hero:shove"),
        _ => whole,
    }
}

/// Plays, gives input or a command, seeks, loops, keeps or saves.
fn act(rig: &mut Rig, random: &mut Stream) {
    let (length, kind) = (rig.span().1, random.up_to(19));
    let command = match kind {
        0..=3 => return rig.play(random.up_to(60) as u32),
        4 => return rig.click(random.next_f64() * 960.0, random.next_f64() * 540.0),
        5..=7 => {
            return rig.tap(
                ["c", "g", "r", "p", "t", "space", "space", "1", "2", "s", "escape"]
                    [random.up_to(10) as usize],
            );
        }
        8..=10 => Command::Seek(random.up_to(length + length / 2)),
        11 => Command::Loop((random.up_to(2) > 0).then(|| (random.up_to(length), random.up_to(length)))),
        12 => Command::Keep((random.up_to(2) > 0).then(|| "hero".into())),
        13 => Command::Run("local it = spawn { x = math.random(99) } wait(0.2) it:remove()".into()),
        14 => Command::Evaluate("find('hero'):remove(), math.random(), collectgarbage(), tostring {}".into()),
        15 => [Command::Replay, Command::Revisit, Command::Step(-1)][random.up_to(2) as usize].clone(),
        _ => {
            let file = random.up_to(5) as usize;
            return rig.save(FILES[file].0, &text(file, random));
        }
    };
    let before = (rig.game().hash(), rig.span());
    let is_refused = rig.playtest.obey(command.clone()).is_err();
    rig.catch_up();
    if is_refused || kind == 14 {
        assert_eq!((rig.game().hash(), rig.span()), before, "{command:?}");
    }
}

fn rig(ticks_between_snapshots: u64) -> Rig {
    let files = FILES.map(|(name, text)| (name, text.replace('N', "1")));
    let mut rig = Rig::new(&files.each_ref().map(|(name, text)| (*name, &text[..])));
    rig.playtest.history.snapshots.every = Some(ticks_between_snapshots);
    rig
}

/// `RETAKE_SEEDS` asks for more or fewer.
fn seeds(usual: u64) -> u64 {
    std::env::var("RETAKE_SEEDS").map_or(usual, |seeds| seeds.parse().unwrap())
}

#[test]
fn the_live_world_is_a_fresh_run_of_its_take() {
    let mut compared = 0;
    for seed in 0..seeds(24) {
        let (mut rig, mut random) = (rig(1 + seed % 30), Stream::new(seed));
        for step in 0..80 {
            act(&mut rig, &mut random);
            if rig.game().host.exit.is_none() && step % 4 == 3 {
                let take = rig.recorded();
                assert_eq!(rig.hash_of(&take, rig.span().0), rig.game().hash(), "seed {seed}, step {step}");
                compared += 1;
            }
        }
        // With every file mended, the game goes on from the files on disk.
        FILES.iter().for_each(|(name, text)| rig.save(name, &text.replace('N', "1")));
        ["loop off", "replay"].iter().for_each(|line| _ = rig.enter(line));
        rig.tap("t");
        assert_eq!(rig.playtest.problem(), None, "seed {seed}");
        assert!(rig.playtest.saves.disk.since(rig.game().files()).is_empty(), "seed {seed}");
        let take = rig.recorded();
        assert_eq!(rig.hash_of(&take, take.ticks()), rig.game().hash(), "seed {seed}");
    }
    assert!(compared > 12 * seeds(24), "only {compared} worlds were compared");
}

#[test]
fn snapshots_and_forecasts_change_no_world_and_no_take() {
    let mut restored = 0;
    for seed in 0..seeds(12) {
        let [(alone, _), (helped, replays)] = [u64::MAX, 7].map(|every| {
            let (mut rig, mut random) = (rig(every), Stream::new(1000 + seed));
            let mut step = |_| {
                act(&mut rig, &mut random);
                if every == 7 {
                    rig.playtest.select(rig.game().find("hero").map(|hero| hero.id));
                    rig.playtest.update_forecast();
                }
                let scenes = rig.playtest.history.run().take.scenes.iter();
                (rig.span(), rig.game().hash(), scenes.map(|it| it.events.clone()).collect::<Vec<_>>())
            };
            ((0..60).map(&mut step).collect::<Vec<_>>(), rig.replayed_from)
        });
        for (step, (alone, helped)) in alone.iter().zip(&helped).enumerate() {
            assert_eq!((alone.0, alone.1), (helped.0, helped.1), "seed {seed}, step {step}");
            assert!(alone.2 == helped.2, "seed {seed}, step {step}");
        }
        restored += replays.iter().filter(|from| **from > 0).count() as u64;
    }
    assert!(restored > 4 * seeds(12), "only {restored} replays began after the start");
}
