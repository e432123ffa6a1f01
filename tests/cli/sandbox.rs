//! Tests that scripts can reach nothing outside their game's folder.

use crate::scratch::Scratch;

fn beside_a_secret(script: &str) -> Scratch {
    let folder = Scratch::empty();
    folder.write("secret.lua", "print 'leaked'");
    folder
        .write("secret.tsx", r#"<tileset name="s" tilewidth="1" tileheight="1" tilecount="0" columns="0"/>"#);
    folder.write("secret.json", r#"{ "points": [[0, 0]] }"#);
    let map = r#"<map version="1" orientation="orthogonal" width="1" height="1" tilewidth="1" tileheight="1"><tileset firstgid="1" source="../../secret.tsx"/></map>"#;
    folder.write("game/assets/a.tmx", map);
    folder.write("game/scripts/main.lua", script);
    folder
}

#[test]
fn names_cannot_leave_the_folder() {
    for script in [
        "require '../../secret'",
        "require '..\\\\..\\\\secret'",
        "path.load '../../../secret'",
        "load_map 'a.tmx'",
        "game.go '../../../secret'",
        "sound '/a.wav'",
    ] {
        assert_eq!(
            beside_a_secret(script).run("sim game").assert_fails(1, &["main.lua:1", "outside"]).out,
            ""
        );
    }
}

#[cfg(unix)]
#[test]
fn a_link_may_lead_to_the_game_but_not_out_of_it() {
    let folder = beside_a_secret("print 'in' require 'link'");
    std::os::unix::fs::symlink(folder.path("secret.lua"), folder.path("game/scripts/link.lua")).unwrap();
    std::os::unix::fs::symlink(folder.path("game"), folder.path("alias")).unwrap();
    assert_eq!(folder.run("sim alias").assert_fails(1, &["outside"]).out, "in\n");
}

#[test]
fn binary_chunks_do_not_load() {
    let game = Scratch::with_main("print((load(string.dump(function() end), 'x', 'b'))) require 'binary'");
    game.write("scripts/binary.lua", "\x1bLuaT");
    assert_eq!(game.run("sim").assert_fails(1, &["binary chunk"]).out, "nil\n");
}
