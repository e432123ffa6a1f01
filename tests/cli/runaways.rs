//! Tests that a script which never ends, or grows past a limit, is stopped with an error at its line.

use crate::scratch::Scratch;

#[test]
fn an_endless_loop_is_stopped_wherever_it_hides() {
    let loops = [
        "while true do end",
        "while true do pcall(function() while true do end end) end",
        "coroutine.wrap(function() while true do end end)()",
        "while true do coroutine.resume(coroutine.create(function() while true do end end)) end",
        "xpcall(function() while true do end end, function() while true do end end)",
        "xpcall(error, function() while true do end end)",
        "local function f() return f() end f()",
        "spawn { behavior = behavior { update = function() while true do end end } }",
        "task(function() local _ <close> = setmetatable({}, { __close = function() while true do end end }) wait(9) end):cancel()",
        "coroutine.wrap(function() local _ <close> = setmetatable({}, { __close = function() while true do end end }) while true do end end)()",
        "local function f() local _ <close> = setmetatable({}, { __close = f }) while true do end end pcall(f)",
        "table.move({}, 1, math.maxinteger - 1, 1)",
        "table.insert(setmetatable({}, { __len = function() return 1 << 60 end }), 1, 0)",
        "string.gsub(('a'):rep(40), ('a?'):rep(40) .. ('a'):rep(40) .. 'b', '')",
        "local function f() return 1 + f() end xpcall(f, function() while true do end end)",
    ];
    std::thread::scope(|scope| {
        for script in loops {
            scope.spawn(move || {
                Scratch::with_main(&format!("\n{script}"))
                    .run("sim")
                    .assert_fails(1, &["scripts/main.lua:2: this script ran for"])
            });
        }
    });
}

#[test]
fn recursion_and_growth_are_stopped_at_their_line() {
    let runaways = [
        "local function f() return 1 + f() end f()",
        "local function f() spawn({}):remove() task(f) end f()",
        "on('x', function() emit 'x' end) emit 'x'",
        "local t = {} while true do t[#t + 1] = ('x'):rep(1000) .. #t end",
        "local s = ('x'):rep(1 << 30)",
        "local t = {} while true do t[#t + 1] = path.arc(1, 0, 6000) end",
        "while true do spawn {} end",
        "for _ = 1, 1000 do spawn { remember = 3600 } end",
        "local p = {} for n = 1, 9e4 do p[n] = { n, 0 } end while true do spawn {}:follow(p) wait() end",
        "while true do after(1, print) end",
        "local p = path.line { { 0, 0 }, { 1, 0 } } while true do p = p .. p end",
        "local t = game.state for _ = 1, 1e4 do t.t = {} t = t.t end game.go 'main'",
        "game.go 'main'",
        "print((('a'):rep(99999)):find '.-.-.-.-b')",
    ];
    for script in runaways {
        Scratch::with_main(&format!("\n{script}")).run("sim").assert_fails(1, &["scripts/main.lua:2: "]);
    }
}

#[test]
fn run_stays_alive_for_the_fix() {
    let game = Scratch::with_main("wait(0.1)\nwhile true do end");
    let mut playtest = game.play(&[]);
    playtest.wait_for("scripts/main.lua:2");
    game.write("scripts/main.lua", "wait(0.2) print 'mended'");
    playtest.wait_for("mended");
}
