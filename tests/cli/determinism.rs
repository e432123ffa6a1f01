//! Tests that the same files, seed and input give the same world in every process.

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
    let junk = "local junk = {} for n = 1, 9999 do junk[n] = { 'k' .. n, function() end } end junk = nil";
    assert_eq!(run(junk).lines().count(), 167);
    assert_eq!(run(""), run(junk));
}

#[test]
fn the_hash_covers_positions_custom_fields_and_state() {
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
        let scene = scene.unwrap().path();
        let take = take.to_str().unwrap();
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

#[test]
fn every_demo_scene_gives_the_same_with_every_tick_run_twice_from_a_snapshot() {
    for scene in std::fs::read_dir(project("scripts/scenes")).unwrap() {
        let scene = scene.unwrap().path();
        let arguments =
            ["sim", "--hash", "--seconds", "20", "--scene", scene.file_stem().unwrap().to_str().unwrap()];
        let twice = retake(&project(""), &[&arguments[..], &["--sync-test"]].concat());
        assert_eq!(twice.assert_ok().out, retake(&project(""), &arguments).assert_ok().out);
    }
}

#[test]
fn weak_tables_and_the_memory_count_are_the_same_whatever_else_allocates() {
    let game = Scratch::with_main(
        "local seen, late = setmetatable({}, { __mode = 'k' }), {} setmetatable(late, late).__mode = 'v'
        every(0.02, function()
          local bullet, count = spawn { vx = 100, trail = {}, rail = { { 0, 0 }, { 9, 9 } } }, 0
          seen[bullet], late[{}] = tostring(bullet.rail), {}
          after(0.5, function() bullet:remove() end)
          for _ in pairs(seen) do count = count + 1 end
          for _ in pairs(late) do count = count + 1000 end
          print(count, collectgarbage 'count', tostring(all()[1].rail))
        end)",
    );
    let first = game.run("sim --seconds 20 --hash").assert_ok().out;
    let counts: Vec<u32> = first.lines().filter_map(|line| line.split_once('\t')?.0.parse().ok()).collect();
    assert!(counts.len() == 1000 && counts.iter().all(|count| count % 1000 < 100 && count / 1000 < 100));
    for options in ["--record a.take", "--trace a.jsonl --profile", "--sync-test", "--take a.take"] {
        assert!(
            game.run(&format!("sim --seconds 20 --hash {options}")).assert_ok().out == first,
            "{options}"
        );
    }
}

#[test]
fn powers_and_other_math_functions_come_from_libm() {
    let game = Scratch::with_main(
        "for n = 1, 2000 do local x, y = 0.99 - n / 4096, 2.76 + n / 64
          print(string.unpack('i8', string.pack('d', x ^ y + math.pow(y, x) + math.sinh(x) + math.log10(y) + math.sin(('%a'):format(y)))), nil)
        end",
    );
    let printed = game.run("sim --seconds 0").assert_ok().out;
    assert_eq!(printed.lines().count(), 2000);
    for (n, line) in (1..).zip(printed.lines()) {
        let (x, y) = (0.99 - f64::from(n) / 4096.0, 2.76 + f64::from(n) / 64.0);
        let sum = libm::pow(x, y) + libm::pow(y, x) + libm::sinh(x) + libm::log10(y) + libm::sin(y);
        assert_eq!(line, format!("{}\tnil", sum.to_bits() as i64));
    }
}

#[test]
fn an_inline_behaviors_random_stream_depends_on_its_order_and_not_on_its_text() {
    let positions = |count: u32, comment: &str| {
        let script = format!(
            "for _ = 1, {count} do spawn {{ behavior = behavior(function(self) self.x = math.random() end) }} end
            local it = spawn {{ behavior = behavior(function(self) {comment} self.x = math.random() end) }}
            print(it.x, it.x ~= all()[1].x)"
        );
        Scratch::with_main(&script).run("sim --seconds 0").assert_ok().out
    };
    assert!(positions(1, "").ends_with("true\n"));
    assert_eq!(positions(1, ""), positions(5, "-- a comment\n"));
}

/// Each process has other addresses, and `--sync-test` restores a snapshot in every tick.
fn assert_same_in_every_process(script: &str, lines: usize) {
    let game = Scratch::with_main(script);
    let first = game.run("sim --hash --seconds 10").assert_ok().out;
    assert_eq!(first.lines().count(), lines + 1);
    for options in ["", " --profile", " --sync-test", " --record a.take", " --take a.take"].repeat(2) {
        assert_eq!(game.run(&format!("sim --hash --seconds 10{options}")).assert_ok().out, first);
    }
}

#[test]
fn the_length_of_a_table_with_holes_and_object_keys_is_always_the_same() {
    for key in ["spawn {}", "{}", "function() return n end", "coroutine.create(print)", "vec(n, 0)"] {
        let script = format!(
            "local both, live, sum = {{}}, {{}}, 0
            for n = 1, 300 do
              local key, place = {key}, #both + 1
              both[place], both[key], live[#live + 1] = key, place, key
              if #live > 12 then
                local old = table.remove(live, math.random(#live))
                both[both[old]], both[old] = nil, nil
              end
              sum = sum + #both
              if n % 3 == 0 then wait() end
            end
            print(sum)"
        );
        assert_same_in_every_process(&script, 1);
    }
}

#[test]
fn the_count_of_garbage_is_the_same_after_long_strings() {
    assert_same_in_every_process(
        "local keys = {}
        every(0.05, function()
          keys[{}] = 1
          for key in pairs(keys) do if math.random() < 0.3 then keys[key] = nil end end
        end)
        while true do
          for _ = 1, 2 do local text, junk = string.rep('x', 2000), { {}, {}, {} } end
          if game.tick % 200 == 1 then print(collectgarbage 'count') end
          wait()
        end",
        3,
    );
}

#[test]
fn pauses_rides_crates_and_bounces_give_the_same_from_snapshots_and_from_a_take() {
    let game = Scratch::with_main(
        "local swing = path.line({ { 0, 0 }, { 300, -40 } }):over(3, { loop = 'pingpong' })
        local function body(x, fields)
          fields.pos, fields.size, fields.gravity = { x, -30 }, 20, 1600
          return spawn(fields)
        end
        for _, x in ipairs { -200, 620 } do spawn { pos = { x, 20 }, size = { 400, 40 }, solid = true } end
        spawn { pos = { 60, 6 }, size = { 80, 12 }, solid = true, motion = swing }
        local dog = body(-20, { speed = 200 })
        dog:travel_to({ 700, -10 }, { jump = 400 })
        body(-60, { speed = 300 }):trail(dog)
        body(-200, { solid = true }):set_physics { pushable = true }
        body(-300, { behavior = behavior { update = function(self) self.vx = 60 end } })
        body(80, { shape = 'circle' }):set_physics { bounce = 0.8 }
        every(0.11, function() game.pause(wait, math.random() / 20) end)
        wait(8)
        print(dog.x)",
    );
    let expected = game.run("sim --seconds 14 --hash").assert_ok().out;
    assert!(expected.starts_with("700.0\n"), "{expected}");
    for options in ["--sync-test", "--record a.take", "--take a.take"] {
        assert_eq!(game.run(&format!("sim --seconds 14 --hash {options}")).assert_ok().out, expected);
    }
}
