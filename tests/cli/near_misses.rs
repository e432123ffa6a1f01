//! Tests of file names and characters that are almost right.

use crate::scratch::Scratch;

#[test]
fn a_file_with_nearly_the_right_name_is_suggested() {
    for name in ["scripts/Main.lua", "Scripts/main.lua", "scripts/main.lua.txt", "scripts/main.lua.lua"] {
        let game = Scratch::empty();
        game.write(name, "");
        game.run("sim").assert_fails(1, &[name, "rename it to scripts/main.lua"]);
    }
    let game = Scratch::with_main("wait(9) spawn { sprite = 'art/hero.png' }");
    game.write("Retake.toml", "");
    assert!(game.run("sim --seconds 1").assert_ok().err.contains("there is Retake.toml"));
    game.write("assets/Art/Hero.png", "");
    game.run("check").assert_fails(1, &["assets/Art/Hero.png, but letter case counts"]);
}

#[test]
fn a_word_processors_characters_are_named_in_the_error() {
    for (line, words) in [
        ("print(“a”)", "column 7 has a curly quote"),
        ("x =\u{a0}1", "no-break space"),
        ("x = 2 – 1", "dash"),
    ] {
        Scratch::with_main(&format!("print '“fine”'\n{line}"))
            .run("sim")
            .assert_fails(1, &["main.lua:2", words]);
    }
}

#[test]
fn a_name_with_an_accent_loads_and_reloads_however_it_is_composed() {
    for (written, on_disk) in [("caf\u{e9}", "cafe\u{301}"), ("cafe\u{301}", "caf\u{e9}")] {
        let game = Scratch::with_main(&format!("way = path.load '{written}/{written}'"));
        let file = format!("assets/paths/{on_disk}/{on_disk}.json");
        game.write(&file, r#"{ "points": [[0, 0], [5, 0]] }"#);
        let mut playtest = game.console();
        assert_eq!(playtest.value("= way.length"), 5.0);
        game.write(&file, r#"{ "points": [[0, 0], [7, 0]] }"#);
        playtest.wait_for("reloaded");
        assert_eq!(playtest.value("= way.length"), 7.0);
    }
}
