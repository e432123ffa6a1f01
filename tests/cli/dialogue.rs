//! Tests of dialogue, fonts and music across scenes, takes and edits, of their warnings, and of `retake
//! strings`.

use serde_json::json;

use crate::scratch::{Scratch, project, system_font};

const TALK: &str = "local dialogue = require 'retake.dialogue'
    game.language = game.state.language
    dialogue.style { letters = 10 }
    dialogue.draw { line = function(it) line = it end }
    local guard = spawn {}
    play(function()
      guard:say('Halt!', { duration = false }):wait()
      picked = choose({ 'No', dialogue.translate('{n} coins', { n = 3 }) }):wait()
      guard:say('Go on.', { duration = false }):wait()
      print('picked', picked)
    end)";

fn french(halt: &str) -> String {
    let entries =
        format!("msgid \"Halt!\"\nmsgstr \"{halt}\"\n\nmsgid \"{{n}} coins\"\nmsgstr \"{{n}} écus\"\n");
    format!("\u{feff}{}", entries.replace('\n', "\r\n"))
}

fn warnings(script: &str, seconds: u32) -> Vec<String> {
    let result = Scratch::with_main(script).run(&format!("sim --seconds {seconds}")).assert_ok();
    result
        .err
        .lines()
        .filter_map(|line| Some(line.strip_prefix("warning: scripts/main.lua:")?.to_owned()))
        .collect()
}

#[test]
fn answers_that_were_recorded_in_one_language_hold_in_another() {
    let game = Scratch::with_main(TALK);
    game.write("assets/languages/fr.PO", french("Arrêtez-vous tout de suite, au nom du roi !"));
    let mut playtest = game.console();
    let press =
        |key: &str, seconds: f64| format!("advance {seconds}, press {key}, advance 0.05, release {key}");
    playtest.send_all(
        &[press("space", 1.0), press("2", 0.3), press("space", 0.1), press("space", 0.1)].join(", "),
    );
    playtest.send_all("advance 1, quit");
    playtest.wait_for_exit();
    game.write("scripts/main.lua", TALK.replace("game.state.language", "'fr'"));
    assert_eq!(game.run("sim --inputs .retake/0001.take").assert_ok().out, "picked\t2\n");
}

#[test]
fn a_saved_translation_shows_in_the_middle_of_its_line_and_a_broken_one_waits() {
    let game = Scratch::with_main(&TALK.replace("game.state.language", "'fr'"));
    game.write("assets/languages/fr.po", french("Halte-là !"));
    let mut playtest = game.console();
    playtest.send_all("advance 0.5");
    game.write("assets/languages/fr.po", french("Arrêtez !"));
    playtest.wait_for("reloaded");
    assert_eq!(playtest.value("= { line.shown, game.time }"), json!(["Arrêt", 0.5]));
    for (broken, line) in [("Un \"mot", 2), ("Un\"\nmot \"", 3), ("Un\"\nmsgstr \"", 3), ("Un\nmot", 2)] {
        game.write("assets/languages/fr.po", french(broken));
        playtest.wait_for(&format!("error: assets/languages/fr.po:{line}: cannot read these translations"));
    }
    assert_eq!(playtest.value("= line.text"), json!("Arrêtez !"));
}

#[test]
fn a_take_holds_its_skips() {
    let game = Scratch::with_main(&TALK.replace("picked = ", "--"));
    let mut playtest = game.console();
    playtest.send_all("advance 1, press escape, advance 1, quit");
    playtest.wait_for_exit();
    let result = game.run("sim --take .retake/0001.take").assert_ok();
    assert_eq!((&result.out[..], &result.err[..]), ("picked\tnil\n", ""));
}

#[test]
fn music_language_and_volumes_last_through_scenes_seeks_and_edits() {
    let game = Scratch::with_main(
        "game.language, game.music_volume, game.speed = 'en', 0.5, 0.5 game.music 'road.ogg' wait(1) game.go 'next'",
    );
    let next = "music = game.music 'road.ogg' wait(1.5) print(game.language, game.music_volume, game.speed)";
    game.write("scripts/scenes/next.lua", next);
    game.write("assets/road.ogg", std::fs::read(project("assets/music/road.ogg")).unwrap());
    let mut playtest = game.console();
    playtest.send_all("advance 5, seek 1, seek 3");
    game.write("scripts/scenes/next.lua", format!("{next} -- edited"));
    playtest.wait_for("reloaded");
    assert!((playtest.value("= music.time").as_f64().unwrap() - 3.0).abs() < 1e-9);
    playtest.send_all("advance 2, quit");
    playtest.wait_for_exit();
    let result = game.run("sim --take .retake/0001.take").assert_ok();
    assert_eq!((&result.out[..], &result.err[..]), ("en\t0.5\t1.0\n", ""));
}

#[test]
fn a_take_holds_a_fonts_metrics_and_a_change_to_them_replays_the_scene() {
    let game = Scratch::with_main(
        "width = spawn({ text = 'illé', font = 'a.ttf', text_size = 2048 }):measure_text().x print(width)",
    );
    game.write("assets/a.ttf", system_font("truetype/noto/NotoSans-Regular.ttf"));
    let mut playtest = game.console();
    playtest.send_all("advance 1");
    game.write("assets/a.ttf", system_font("truetype/dejavu/DejaVuSansMono.ttf"));
    playtest.wait_for("at the scene's start");
    // Each of the second font's letters is 1,233 of its 2,048 units wide.
    assert_eq!(playtest.value("= width"), json!(4932.0));
    playtest.send_all("quit");
    playtest.wait_for_exit();
    std::fs::remove_file(game.path("assets/a.ttf")).unwrap();
    assert_eq!(game.run("sim --take .retake/0001.take").assert_ok().out, "4932.0\n");
}

#[test]
fn a_letter_that_no_font_has_is_named_once() {
    let script = "for _ = 1, 3 do spawn({}):say('é ж 日日') end\nchoose { '日本' }\nspawn { text = '本語' }";
    let expected = [
        "1: no font has \"日\" (U+65E5)",
        "2: no font has \"本\" (U+672C)",
        "3: no font has \"語\" (U+8A9E)",
    ];
    assert_eq!(warnings(script, 1), expected);

    let game = Scratch::with_main(
        "spawn { text = '╔', font = 'a.ttf' } spawn({}):say('╔', { style = { font = { 'b.ttf', 'a.ttf' } } })",
    );
    game.write("assets/a.ttf", system_font("truetype/dejavu/DejaVuSansMono.ttf"));
    game.write("assets/b.ttf", system_font("truetype/noto/NotoSans-Regular.ttf"));
    assert_eq!((game.run("sim").err, warnings("spawn { text = '╔' }", 1).len()), (String::new(), 1));
}

#[test]
fn a_skip_stops_after_a_minute_on_one_condition_or_event_and_not_on_many_or_on_time() {
    let skipped = |body: &str, seconds| warnings(&format!("play(function()\n{body} end):skip()"), seconds);
    for stall in [
        "event('never'):wait()",
        "wait(1, function() end)",
        "task(function() wait(function() end) end):wait()",
    ] {
        assert_eq!(skipped(stall, 59), [""; 0]);
        assert_eq!(
            skipped(stall, 200),
            ["2: the skip of this cutscene has stopped: it has waited here for a minute of the game"]
        );
    }
    for fine in [
        "wait(150)",
        "race(event 'never', 150)",
        "every(50, function() emit 'x' end) while true do event('x'):wait() end",
    ] {
        assert_eq!(skipped(fine, 200), [""; 0]);
    }
    assert!(skipped("while true do wait() end", 1801)[0].contains("30 minutes"));
}

#[test]
fn a_wrong_option_is_an_error() {
    for (script, message) in [
        ("choose({ 'a' }, { duraton = 1 })", "choose has no option \"duraton\""),
        ("cutscene(print, 5)", "cutscene expects a table of options, got 5"),
        ("fade('red', 1, { hud = 0 })", "fade expects true or false for hud, got 0"),
        ("cutscene(print, { keys = 'pp' })", "cutscene has no key \"pp\""),
    ] {
        Scratch::with_main(script).run("sim").assert_fails(1, &[&format!("main.lua:1: {message}")]);
    }
}

#[test]
fn a_games_own_module_shadows_the_built_in_one() {
    let game = Scratch::with_main("print(require 'retake.dialogue')");
    game.write("scripts/retake/dialogue.lua", "return 'mine'");
    assert_eq!(game.run("sim").assert_ok().out, "mine\n");
}

#[test]
fn strings_lists_each_text_once_with_its_locations_and_nothing_else() {
    let script = r#"local dialogue <const> = require "retake.dialogue" -- guard:say "a comment"
        local _, lines = dialogue.translate, { "One", "Two" }
        guard:say("Say \"\u{e9}\"\n" .. 'twice', { name = "Guard", portrait = "guard.png" }):wait()
        choose({ "One", has_key and "Open" or 'Knock', false, count .. " coins" }):wait()
        find("hero"):say(lines[math.random(2)]) print "no" spawn { text = _ [[Long]] }
        dialogue.caption 'One' guard:say ""
        local more, word = {}, "Hi" more[#more + 1] = "Buy" table.insert(more, "Sell") word = "Bye" choose(more) guard:say(word)
        local sum = 1"#;
    let game = Scratch::with_main(&(script.to_owned() + &" + 1".repeat(50_000)).replace('\n', "\r\n"));
    let template = game.run("strings").assert_ok().out;
    game.write("game.pot", template);
    // gettext's own reader writes each text on one line.
    let read =
        std::process::Command::new("msgcat").arg("--no-wrap").arg(game.path("game.pot")).output().unwrap();
    let read = String::from_utf8(read.stdout).unwrap().replace(
        "\"
\"", "",
    );
    let entries = read
        .split(
            "

",
        )
        .skip(1)
        .map(|entry| {
            let field = |name| entry.lines().find_map(|line| line.strip_prefix(name)).unwrap();
            let text: String = serde_json::from_str(field("msgid ")).unwrap();
            format!("{text} {}", field("#: ").replace("scripts/main.lua:", ""))
        });
    assert_eq!(
        entries.collect::<Vec<_>>(),
        [
            "One 2 4 6",
            "Two 2",
            "Say \"é\"\ntwice 3",
            "Guard 3",
            "Open 4",
            "Knock 4",
            "Long 5",
            "Hi 7",
            "Buy 7",
            "Sell 7",
            "Bye 7"
        ]
    );
    game.write("scripts/broken.lua", "\nsay(");
    game.run("strings").assert_fails(1, &["scripts/broken.lua:2"]);
}
