//! Tests of the player's settings, from launch to launch and across loads.

use crate::scratch::Scratch;

const SHOW: &str = "print(game.music_volume, game.sound_volume, game.language, game.fullscreen)";
const LAUNCH: &str = "sim --seconds 1 --saves saves";

#[test]
fn settings_persist_wherever_saved_games_go_to_disk_and_are_not_a_slot() {
    let game = Scratch::with_main(&format!(
        "{SHOW} assert(#game.saves() == 0) game.music_volume, game.language, game.fullscreen = 0.5, 'en_GB', true"
    ));
    let [defaults, chosen] = ["1.0\t1.0\tnil\tfalse\n", "0.5\t1.0\ten_GB\ttrue\n"];
    assert_eq!([LAUNCH, "sim", "sim"].map(|launch| game.run(launch).assert_ok().out), [defaults; 3]);
    assert_eq!(game.run(&format!("{LAUNCH} --record a.take")).assert_ok().out, chosen);
    assert_eq!(game.list("saves"), ["settings.toml"]);
    std::fs::remove_dir_all(game.path("saves")).unwrap();
    assert_eq!(game.run("sim --take a.take --saves saves").assert_ok().out, chosen);
    assert!(!game.path("saves").exists());
}

#[test]
fn a_moment_is_replayed_with_its_own_settings_and_continues_with_the_players() {
    let game = Scratch::with_main(&format!(
        "game.load 'now' game.sound_volume = 0.25 local heard = ''
        every(0.5, function() heard = heard .. game.music_volume .. ' ' game.save('now', {{ moment = true }}) end)
        on('loaded', function() print(heard) {SHOW} end)"
    ));
    game.run(LAUNCH).assert_ok();
    game.write("saves/settings.toml", "\u{feff}music_volume = 0\r\nfullscreen = true\r\n");
    assert_eq!(game.run(LAUNCH).assert_ok().out, "1.0 1.0 \n0.0\t1.0\tnil\ttrue\n");
    game.write("saves/settings.toml", "music_volume = 0.5");
    assert_eq!(game.run(LAUNCH).assert_ok().out, "1.0 1.0 0.0 0.0 \n0.5\t1.0\tnil\tfalse\n");
    assert_eq!(game.read("saves/settings.toml"), b"music_volume = 0.5");
}

#[test]
fn a_volume_that_is_tweened_away_is_back_at_the_next_launch() {
    let game =
        Scratch::with_main("print(game.music_volume) tween(game, { music_volume = 0 }, { duration = 0.5 })");
    assert_eq!([LAUNCH; 2].map(|launch| game.run(launch).assert_ok().out), ["1.0\n"; 2]);
}

#[test]
fn invalid_settings_are_ignored_and_unknown_settings_are_kept() {
    let game = Scratch::with_main(&format!("{SHOW} game.sound_volume = 2"));
    for (text, kept_in) in [
        ("music_volume = -1\nlanguage = '../x'\nlater = 7", "settings.toml"),
        ("later = 7\n[", "settings.toml.replaced-1"),
    ] {
        game.write("saves/settings.toml", text);
        assert_eq!(game.run(LAUNCH).assert_ok().out, "1.0\t1.0\tnil\tfalse\n");
        assert_eq!(game.run(LAUNCH).assert_ok().out, "1.0\t2.0\tnil\tfalse\n");
        assert!(String::from_utf8(game.read(&format!("saves/{kept_in}"))).unwrap().contains("later = 7"));
    }
}
