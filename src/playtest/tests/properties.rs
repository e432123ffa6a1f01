//! Property tests of reloading: after any sequence of actions, the live world equals a fresh run of its take.

use super::{Command, Rig};
use crate::playtest::comparison::have_same_hashes;
use crate::recording::{Feed, Run};
use crate::world::Stream;

/// The game's files. `N` stands for a number that edits change. Together, the files use every feature
/// of the world.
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
        return behavior { defaults = { speed = pace.value, keen = N }, initial = 'roam', update = function(self) self.turns = pace.count(self.state) + N end,
          states = { roam = function(self) race(self:wander { every = { 0.1, 0.4 } }, 0.5) return 'hunt' end,
            hunt = function(self) race(self:chase(find 'hero' or self, { spread = N }), 0.4) return 'roam' end } }",
    ),
    (
        "pace",
        "local pace, calls = { value = 50 + N, seen = {} }, 0
        function pace.count(key) calls = calls + N pace.seen[key] = calls return calls end return pace",
    ),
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

/// A file's text with random numbers.
/// Most of the numbers are 1, so that most edits change only a function or two.
fn with_numbers(file: usize, random: &mut Stream) -> String {
    let mut parts = FILES[file].1.split('N');
    let first = parts.next().unwrap().to_owned();
    parts.fold(first, |text, part| {
        format!("{text}{}{part}", if random.up_to(3) == 0 { random.up_to(9) } else { 1 })
    })
}

/// The same code, with comments, other line breaks and other names for some locals.
fn with_other_layout(text: &str, random: &mut Stream) -> String {
    let name = format!("local_{}", random.up_to(99));
    let text = text.replace("shopper", &name).replace("calls", &name).replace("lift", &name);
    let mut parts = text.split(" end");
    let first = parts.next().unwrap().to_owned();
    parts.fold(first, |text, part| {
        text + [" end", "\nend", " -- a comment\n\n end"][random.up_to(2) as usize] + part
    })
}

fn text(file: usize, random: &mut Stream) -> String {
    let source = with_numbers(file, random);
    match random.up_to(13) {
        6 | 7 => with_other_layout(&source, random),
        0 => format!("{source} end end"),
        1 => format!("error('at once') {source}"),
        2 => format!("after(0.4, error) {source}"),
        4 if file == 0 => format!("after({}, function() game.go 'scenes' end) {source}", random.up_to(3)),
        5 => source.replace("game.go 'scenes'", "").replace("wait(0.2)", "wait(0.6)"),
        3 => source.replace("return 'roam'", "return 'nowhere'").replace("hero:push", "hero:shove"),
        _ => source,
    }
}

/// Plays, gives input or a command, seeks, loops, keeps or saves.
fn random_action(rig: &mut Rig, random: &mut Stream) {
    let length = rig.span().1;
    let kind = random.up_to(19);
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
    let has_failed = rig.playtest.execute(command.clone()).is_err();
    rig.run_until_idle();
    if has_failed || kind == 14 {
        assert_eq!((rig.game().hash(), rig.span()), before, "{command:?}");
    }
}

fn rig(ticks_between_snapshots: u64) -> Rig {
    let files = FILES.map(|(name, text)| (name, text.replace('N', "1")));
    let mut rig = Rig::new(&files.each_ref().map(|(name, text)| (*name, &text[..])));
    rig.playtest.history.snapshots.fixed_interval = Some(ticks_between_snapshots);
    rig
}

/// The number of seeds to run. `RETAKE_SEEDS` overrides the default.
fn seeds(default: u64) -> u64 {
    std::env::var("RETAKE_SEEDS").map_or(default, |seeds| seeds.parse().unwrap())
}

#[test]
fn the_live_world_is_a_fresh_run_of_its_take() {
    let mut compared = 0;
    for seed in 0..seeds(24) {
        let mut rig = rig(1 + seed % 30);
        let mut random = Stream::new(seed);
        for step in 0..80 {
            random_action(&mut rig, &mut random);
            if rig.game().host.exit.is_none() && step % 4 == 3 {
                let take = rig.recorded();
                assert_eq!(rig.hash_of(&take, rig.span().0), rig.game().hash(), "seed {seed}, step {step}");
                compared += 1;
            }
        }
        // With every file fixed, the game continues with the files on disk.
        FILES.iter().for_each(|(name, text)| rig.save(name, &text.replace('N', "1")));
        ["loop off", "replay"].iter().for_each(|line| _ = rig.enter(line));
        rig.tap("t");
        assert_eq!(rig.playtest.problem(), None, "seed {seed}");
        assert!(rig.playtest.disk.files.since(rig.game().files()).is_empty(), "seed {seed}");
        let take = rig.recorded();
        assert_eq!(rig.hash_of(&take, take.ticks()), rig.game().hash(), "seed {seed}");
    }
    assert!(compared > 12 * seeds(24), "only {compared} worlds were compared");
}

#[test]
fn snapshots_and_forecasts_change_no_world_and_no_take() {
    let mut restored = 0;
    for seed in 0..seeds(12) {
        let [(without_snapshots, _), (with_snapshots, replays)] = [u64::MAX, 7].map(|every| {
            let mut rig = rig(every);
            let mut random = Stream::new(1000 + seed);
            let mut step = |_| {
                random_action(&mut rig, &mut random);
                if every == 7 {
                    let hero = rig.game().find("hero").map(|hero| hero.id);
                    rig.playtest.selection.select(&rig.playtest.history, hero);
                    rig.playtest.selection.update(&mut rig.playtest.history);
                }
                let scenes = rig.playtest.history.run().take.scenes.iter();
                (rig.span(), rig.game().hash(), scenes.map(|it| it.events.clone()).collect::<Vec<_>>())
            };
            ((0..60).map(&mut step).collect::<Vec<_>>(), rig.replayed_from)
        });
        for (step, (without_snapshots, with_snapshots)) in
            without_snapshots.iter().zip(&with_snapshots).enumerate()
        {
            assert_eq!(
                (without_snapshots.0, without_snapshots.1),
                (with_snapshots.0, with_snapshots.1),
                "seed {seed}, step {step}"
            );
            assert!(without_snapshots.2 == with_snapshots.2, "seed {seed}, step {step}");
        }
        restored += replays.iter().filter(|from| **from > 0).count() as u64;
    }
    assert!(restored > 4 * seeds(12), "only {restored} replays began after the start");
}

/// Plays and gives input, with no edits.
fn play_a_while(rig: &mut Rig, random: &mut Stream) {
    for _ in 0..12 {
        match random.up_to(2) {
            0 => rig.play(random.up_to(40) as u32),
            1 => rig.click(random.next_f64() * 960.0, random.next_f64() * 540.0),
            _ => rig.tap(["c", "r", "t", "space", "space", "1", "2"][random.up_to(6) as usize]),
        }
    }
}

/// Seeks to some of the timeline's first `length` ticks, then back to the current tick, and returns each
/// hash.
fn sample_hashes(rig: &mut Rig, length: u64) -> Vec<u64> {
    let now = rig.span().0;
    let mut hash_at = |tick| {
        rig.seek(tick);
        rig.game().hash()
    };
    (0..=8).map(|part| length * part / 8).chain([now]).map(&mut hash_at).collect()
}

#[test]
fn a_change_of_comments_or_layout_leaves_every_hash_as_it_was() {
    for seed in 0..seeds(12) {
        let mut rig = rig(1 + seed % 30);
        let mut random = Stream::new(2000 + seed);
        let mut texts = FILES.map(|(_, text)| text.replace('N', "1"));
        for _ in 0..4 {
            play_a_while(&mut rig, &mut random);
            let file = random.up_to(5) as usize;
            texts[file] = with_numbers(file, &mut random);
            rig.save(FILES[file].0, &texts[file]);
        }
        rig.seek(random.up_to(rig.span().1));
        let span = rig.span();
        let before = sample_hashes(&mut rig, span.1);
        let recorded = rig.recorded();
        rig.replayed_from.clear();
        for (file, text) in texts.iter().enumerate() {
            rig.save(FILES[file].0, &with_other_layout(text, &mut random));
        }
        assert_eq!((rig.span(), &rig.replayed_from[..]), (span, &[][..]), "seed {seed}");
        assert_eq!(sample_hashes(&mut rig, span.1), before, "seed {seed}");
        let take = rig.recorded();
        assert!(have_same_hashes(&recorded, &take), "seed {seed}");
        assert_eq!(rig.hash_of(&take, span.1), before[8], "seed {seed}");
    }
}

#[test]
fn a_scenes_edit_equals_a_fresh_run_of_the_new_file() {
    let mut late = 0;
    for seed in 0..seeds(12) {
        let mut rig = rig(1 + seed % 30);
        let mut random = Stream::new(3000 + seed);
        play_a_while(&mut rig, &mut random);
        for _ in 0..6 {
            let source = FILES[0].1.replace('N', "1");
            let number = 2 + random.up_to(7);
            let text = match random.up_to(3) {
                0 => with_numbers(0, &mut random),
                1 => source.replace("rewind(1)", &format!("rewind(0.{number}) game.state.rewound = true")),
                2 => {
                    source.replace("hero:walk_to(point)", &format!("hero:walk_to(point + vec({number}, 0))"))
                }
                _ => source.replace("jump = 500", &format!("jump = {number}00")),
            };
            rig.save("main", &with_other_layout(&text, &mut random));
            late += u64::from(rig.replayed_from.pop() > Some(0));
            let take = rig.recorded();
            let base_files = rig.playtest.folder().files().base;
            let mut fresh = Run::new(
                rig.game().setup.clone(),
                base_files,
                take.scenes[0].start.clone(),
                Feed::inputs_of(&take),
            );
            (0..rig.tick()).for_each(|_| _ = fresh.step());
            assert_eq!(fresh.game.hash_with_appearance(), rig.game().hash_with_appearance(), "seed {seed}");
        }
    }
    assert!(late > seeds(12) / 2, "only {late} replays began after the start");
}

#[test]
fn undoing_edits_brings_the_old_world_back() {
    for seed in 0..seeds(12) {
        let mut rig = rig(1 + seed % 30);
        let mut random = Stream::new(4000 + seed);
        play_a_while(&mut rig, &mut random);
        let length = rig.span().1;
        let before = sample_hashes(&mut rig, length);
        rig.execute(Command::Loop(Some((random.up_to(length / 2), length))));
        for _ in 0..5 {
            rig.seek(length);
            let file = random.up_to(5) as usize;
            rig.save(FILES[file].0, &with_numbers(file, &mut random));
        }
        for (name, text) in FILES {
            rig.seek(length);
            rig.save(name, &text.replace('N', "1"));
        }
        rig.seek(length);
        assert_eq!(sample_hashes(&mut rig, length), before, "seed {seed}");
    }
}
