//! Tests of files as other programs write them, and of saves that send no event.

use std::process::Command;

use image::codecs::gif::GifEncoder;
use image::{Delay, Frame, ImageEncoder, RgbaImage};
use serde_json::json;

use crate::scratch::{RETAKE, Scratch, project, run_to_end};

fn with_sound(name: &str, arguments: &str) -> Scratch {
    let game = Scratch::with_main(&format!("sound('{name}'):wait() print(game.tick) game.quit()"));
    game.write("assets/.keep", "");
    let mut ffmpeg = Command::new("ffmpeg");
    run_to_end(
        ffmpeg.args(["-f", "lavfi", "-i"]).args(arguments.split(' ')).arg(game.path("assets").join(name)),
    )
    .assert_ok();
    game
}

#[test]
#[ignore = "needs ffmpeg"]
fn a_sound_has_its_length_or_is_refused_by_its_codecs_name() {
    let quiet_end = "anoisesrc=d=10:seed=1 -af volume=0:enable='gt(t,1)' -q:a 2 -write_xing 0";
    let ticks: u32 = with_sound("a.mp3", quiet_end).run("sim").assert_ok().out.trim().parse().unwrap();
    assert!((600..605).contains(&ticks), "{ticks}");
    for (file, encoder, codec) in
        [("a.ogg", "libopus", "Opus"), ("a.wav", "g722 -ar 16000", "G.722"), ("a.wav", "ac3", "AC-3")]
    {
        with_sound(file, &format!("sine=d=1 -c:a {encoder}")).run("check").assert_fails(1, &[codec]);
    }
}

#[test]
fn an_animated_gif_has_the_size_of_one_frame_and_a_photo_is_turned() {
    let game = Scratch::with_main(
        "print(spawn({ sprite = 'a.gif' }).size, spawn({ sprite = 'a.jpg' }).size) game.quit()",
    );
    let mut gif = Vec::new();
    let frame = |ms| Frame::from_parts(RgbaImage::new(2, 2), 0, 0, Delay::from_numer_denom_ms(ms, 1));
    GifEncoder::new(&mut gif).encode_frames([frame(400), frame(0)]).unwrap();
    game.write("assets/a.gif", gif);
    let mut jpeg = Vec::new();
    let mut encoder = image::codecs::jpeg::JpegEncoder::new(&mut jpeg);
    // One field: the orientation, which is a quarter turn.
    encoder
        .set_exif_metadata(b"MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0".to_vec())
        .unwrap();
    encoder.write_image(&[0; 8], 4, 2, image::ExtendedColorType::L8).unwrap();
    game.write("assets/a.jpg", jpeg);
    assert_eq!(game.run("sim").assert_ok().out, "vec(2, 2)\tvec(2, 4)\n");
}

#[test]
fn a_sheet_without_its_empty_frames_keeps_its_tags() {
    let game =
        Scratch::with_main("spawn({ sprite = 'a.json' }):animate('run'):wait() print(game.tick) game.quit()");
    let frame = |duration| json!({ "frame": { "w": 1, "h": 1 }, "duration": duration });
    let frames =
        json!({ "a 0.aseprite": frame(100), "a 2.aseprite": frame(200), "a 3.aseprite": frame(300) });
    let sheet = json!({ "frames": frames, "meta": { "frameTags": [{ "name": "run", "from": 2, "to": 3 }] } });
    game.write("assets/a.json", sheet.to_string());
    game.write("assets/a.png", std::fs::read(project("tests/api/assets/dot.png")).unwrap());
    assert_eq!(game.run("sim").assert_ok().out, "30\n");
}

fn map_with(object: serde_json::Value) -> String {
    let layer = json!({ "type": "objectgroup", "objects": [object] });
    json!({ "type": "map", "width": 1, "height": 1, "tilewidth": 8, "tileheight": 8, "layers": [layer] })
        .to_string()
}

#[test]
fn a_projects_classes_give_defaults_in_a_playtest_its_take_and_an_export() {
    let game = Scratch::with_main(
        "load_map 'maps/a.tmj' it = find 'orc' print(it.hp, it.loot.gold, it.loot.gems, it.mood)",
    );
    let loot = json!({ "name": "loot", "type": "class", "propertytype": "Loot", "value": { "gems": 7 } });
    game.write(
        "assets/maps/a.tmj",
        map_with(json!({ "id": 1, "name": "orc", "type": "Enemy", "properties": [loot] })),
    );
    let member = |name, value| json!({ "name": name, "type": "int", "value": value });
    let project = |hp| {
        let loot = json!({ "name": "loot", "type": "class", "propertyType": "Loot", "value": { "gold": 5 } });
        let behavior = json!({ "name": "behavior", "type": "string", "value": "" });
        let enemy =
            json!({ "name": "Enemy", "useAs": ["object"], "members": [member("hp", hp), loot, behavior] });
        json!({ "propertyTypes": [enemy, { "name": "Loot", "members": [member("gold", 5), member("gems", 2)] }] }).to_string()
    };
    game.write("My game.tiled-project", project(3));
    let expected = "3\t5\t7\tnil\n";
    assert_eq!(game.run("sim --seconds 1 --record a.take").assert_ok().out, expected);
    game.run("export --out exported").assert_ok();

    let mut playtest = game.console();
    playtest.send_all("advance 1");
    game.write("My game.tiled-project", project(4));
    playtest.wait_for("reloaded");
    assert_eq!(playtest.value("= it.hp"), 4);
    assert_eq!(game.run("sim --take a.take").assert_ok().out, expected);
    assert_eq!(
        run_to_end(Command::new(game.path("exported")).args(["--headless", "--seconds", "0"])).out,
        expected
    );
}

#[test]
fn errors_name_their_cause() {
    let circular = json!({ "propertyTypes": [{ "name": "A", "members": [{ "name": "a", "type": "class", "propertyType": "A" }] }] });
    for (script, file, contents, cause) in [
        ("load_map 'a.world'", "assets/a.world", "{}".to_owned(), "this is a Tiled world"),
        (
            "load_map 'a.tmj'",
            "assets/a.tmj",
            map_with(json!({ "x": null })),
            "x expects a number, got \"null\"",
        ),
        ("load_map 'a.tmj'", "assets/a.tiled-project", circular.to_string(), "contains itself"),
        ("", "retake.toml", "rate =\u{a0}60".to_owned(), "a no-break space"),
        ("local s = ('x'):rep(600e6)", "unused", String::new(), "the limit of 512 MB"),
    ] {
        let game = Scratch::with_main(script);
        game.write("assets/a.tmj", map_with(json!({})));
        game.write(file, contents);
        game.run("sim").assert_fails(1, &[cause]);
    }
}

#[test]
fn a_version_may_have_a_fraction_of_zero_and_a_slot_past_the_limit_says_so() {
    let game = Scratch::with_main(
        "print(path.load('a').length, game.saves()[1].scene, select(2, game.load 'z')) game.quit()",
    );
    game.write("assets/paths/a.json", r#"{ "version": 1.0, "points": [[0, 0], [5, 0]] }"#);
    for slot in (0..1000).map(|number| number.to_string()).chain(["z".to_owned()]) {
        game.write(&format!("saves/{slot}.json"), r#"{ "version": 1.0, "scene": "main", "state": {} }"#);
    }
    let expected = "5.0\tmain\tthere is no saved game \"z\" among the first 1000, which is the limit\n";
    assert_eq!(game.run("sim --saves saves").assert_ok().out, expected);
}

#[test]
fn a_save_that_sends_no_event_is_noticed() {
    let game = Scratch::with_main("number = 1");
    game.write("elsewhere/.keep", "");
    // A write through a hard link sends no event to the first name's folder.
    std::fs::hard_link(game.path("scripts/main.lua"), game.path("elsewhere/link")).unwrap();
    let mut playtest = game.console();
    playtest.send_all("advance 1");
    game.write("elsewhere/link", "number = 22");
    playtest.wait_for("reloaded");
    assert_eq!(playtest.value("= number"), 22);
}

#[test]
#[cfg(all(unix, feature = "window"))]
fn an_mp4_needs_an_encoder_of_h264() {
    let game = Scratch::with_main("");
    game.write("bin/ffmpeg", "#!/bin/sh\necho ' V....D mpeg4 MPEG-4 part 2'");
    std::fs::set_permissions(game.path("bin/ffmpeg"), std::os::unix::fs::PermissionsExt::from_mode(0o755))
        .unwrap();
    let mut render = Command::new(RETAKE);
    render.current_dir(game.path("")).env("PATH", game.path("bin")).args(["render", "--out", "a.mp4"]);
    run_to_end(&mut render).assert_fails(1, &["this ffmpeg has no H.264 encoder"]);
}
