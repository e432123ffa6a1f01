//! Tests of `retake report`, and of the files that `retake export --web` writes.

use serde_json::{Value, json};

use crate::scratch::{RETAKE, Scratch};

const GAME: &str = "local hero = spawn { name = 'hero', pos = { 100, 100 }, speed = 100 }
camera:track(hero)
hero:say('<b>Hi</b>', { duration = 1 }):wait()
if choose({ 'Left', 'Right', 'Up' }):wait() == 1 then
  hero:say('Done'):wait()
  hero:move_by({ 100, 0 }):wait()
else
  wait(1) error 'lost'
  hero:say('Done'):wait()
end";

fn played() -> Scratch {
    let game = Scratch::with_main(GAME);
    for (name, key) in [("a", 1), ("b", 2), ("c", 2)] {
        let mut playtest = game.play(&["--console", "--paused", "--record", &format!("takes/{name}.take")]);
        playtest.send_all(&format!("advance 2, press {key}, advance 0.5, release {key}, click 5 5"));
        playtest.ask("advance 15");
        playtest.send_all("quit");
        playtest.wait_for_exit();
    }
    game.write("takes/d.take", "not a take");
    game
}

#[test]
fn a_report_sums_up_takes_and_passes_over_a_damaged_one() {
    let game = played();
    assert!(game.run("report takes --out r.json").assert_ok().err.contains("replaying 4 of 4"));
    let report: Value = serde_json::from_slice(&game.read("r.json")).unwrap();
    let first = &report["takes"][0];
    assert_eq!((&first["seconds"], &first["error"]), (&json!(17.5), &Value::Null));
    assert_eq!(
        (&first["transcript"][1]["speaker"], &first["transcript"][1]["text"]),
        (&json!("hero"), &json!("Done"))
    );
    let scene = &first["scenes"][0];
    assert_eq!([&scene["idle"], &scene["missed_clicks"]].map(|it| it.as_array().unwrap().len()), [1, 1]);
    assert!(scene["path"][0].as_array().unwrap().last().unwrap()[0].as_f64().unwrap() > 190.0);
    assert_eq!(report["takes"][3]["is_damaged"], true);

    let options = report["choices"][0]["options"].as_array().unwrap().iter();
    assert_eq!(Vec::from_iter(options.map(|it| it["picks"].as_array().unwrap().len())), [1, 2, 0]);
    let unseen = [(4, "Up"), (9, "Done")]
        .map(|(line, text)| json!({ "file": "scripts/main.lua", "line": line, "text": text }));
    assert_eq!(report["unseen"], json!(unseen));
    let [error] = &report["errors"].as_array().unwrap()[..] else { panic!("{report}") };
    assert_eq!((&error["line"], error["moments"].as_array().unwrap().len()), (&json!(8), 2));
    let command = error["moments"][0]["command"].as_str().unwrap();
    game.run(&command.replace("retake run", "sim")).assert_fails(1, &["main.lua:8: lost"]);
}

#[test]
fn a_page_keeps_texts_as_text_and_replaces_only_a_report() {
    let game = played();
    for _ in 0..2 {
        game.run("report . takes/a.take --out r.html").assert_ok();
    }
    let page = String::from_utf8(game.read("r.html")).unwrap();
    assert!(page.contains("&lt;b&gt;Hi") && !page.contains("<b>") && page.contains("<polyline"));
    game.write("mine.html", "<p>mine");
    game.run("report takes --out mine.html").assert_fails(2, &["is not a report"]);
}

#[test]
fn a_web_export_replaces_only_its_own_kind() {
    let game = Scratch::with_main("spawn {}");
    game.write("player.wasm", [b"\0asm", &std::fs::read(RETAKE).unwrap()[..]].concat());
    for _ in 0..2 {
        game.run("export --web --runtime player.wasm --out site").assert_ok();
    }
    assert!(["index.html", "game.pack"].iter().all(|name| game.list("site").contains(&name.to_string())));
    game.write("mine/index.html", "mine");
    game.write("mine.zip", "mine");
    for out in ["mine", "mine.zip"] {
        game.run(&format!("export --web --runtime player.wasm --out {out}"))
            .assert_fails(2, &["would replace"]);
    }
    game.run("export --web --runtime none.wasm --out site").assert_fails(2, &["make web"]);
    game.run("export --runtime player.wasm --out game").assert_fails(2, &["needs --web"]);
}
