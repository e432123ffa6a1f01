//! Tests of the rarer forms of Tiled's files, and of the errors for faulty files.

use crate::scratch::{CommandOutput, Scratch};

const WALL: &str =
    "local function wall_at(p) local hit = raycast(vec(p[1], p[2] - 3), p) return hit and hit.entity end";
const SHEET: &str = r#"tilewidth="16" tileheight="16"><image source="t.png"/>"#;

fn game(attributes: &str, inside: &str) -> Scratch {
    let game = Scratch::empty();
    let size = if attributes.contains("tilewidth") { "" } else { r#"tilewidth="16" tileheight="16""# };
    game.write("assets/a.tmx", format!("<map width=\"2\" height=\"1\" {size} {attributes}>\n{inside}</map>"));
    game.write("assets/sub/s.tsx", format!("<tileset {}</tileset>", SHEET.replace("t.png", "../t.png")));
    image::GrayImage::new(32, 16).save(game.path("assets/t.png")).unwrap();
    game
}

fn objects(inside: &str) -> Scratch {
    game("", &format!("<objectgroup name=\"things\">{inside}</objectgroup>"))
}

fn with(name: &str, properties: &str) -> String {
    format!(r#"<object name="{name}" x="8" y="9"><properties>{properties}</properties></object>"#)
}

fn load(game: &Scratch, script: &str) -> CommandOutput {
    game.write(
        "scripts/main.lua",
        format!("local map = load_map 'a.tmx' local o, l = map.objects, map.layers {WALL}\n{script}"),
    );
    game.run("sim --seconds 2 --sync-test")
}

#[track_caller]
fn prints(game: &Scratch, script: &str, expected: &str) {
    let result = load(game, script).assert_ok();
    assert_eq!((result.out.trim().replace('\t', " "), &result.err[..]), (expected.to_owned(), ""));
}

#[test]
fn tiles_keep_the_files_numbers_however_they_are_stored() {
    let sets = format!(
        r#"<tileset firstgid="1" {SHEET}</tileset><tileset firstgid="101" source="sub/s.tsx"></tileset>"#
    );
    for data in [
        r#"<data><tile/><tile gid="102"/></data>"#,
        "<data encoding=\"csv\">\r\n0,268435558\r\n</data>",
        r#"<data encoding="base64"> AAAAAGYAAAA= </data>"#,
    ] {
        let game = game(r#"orientation="hexagonal""#, &format!(r#"{sets}<layer name="a">{data}</layer>"#));
        prints(
            &game,
            "print(l.a:get(1, 1), l.a:get(2, 1)) l.a:set(1, 1, 101) print(l.a:get(1, 1))",
            "nil 102\n101",
        );
    }
}

#[test]
fn an_infinite_map_is_as_large_as_its_tiles_reach() {
    let chunk = |x| format!(r#"<chunk x="{x}" y="2" width="2" height="1">1,2</chunk>"#);
    let inside = format!(
        r#"<tileset {SHEET}</tileset><layer name="a"><data encoding="csv">{}{}</data></layer>"#,
        chunk(-4),
        chunk(64)
    );
    prints(
        &game(r#"infinite="1""#, &inside),
        "print(map.size, l.a:get(l.a:cell_at { -40, 40 }))",
        "vec(1056, 48) 2",
    );
}

#[test]
fn shapes_follow_an_isometric_map_and_an_isometric_grid() {
    let isometric = r#"orientation="isometric" tilewidth="16" tileheight="8""#;
    let square = r#"<objectgroup><object name="r" width="8" height="8"/></objectgroup>"#;
    prints(&game(isometric, square), "print(at({ 2, 4 })[1] == o.r, #at { 15, 7 })", "true 0");
    let set = format!(
        r#"<tileset {SHEET}<grid orientation="isometric" width="16" height="8"/><tile id="0">{square}</tile></tileset>"#
    );
    let game = game(isometric, &format!(r#"{set}<layer name="a"><data encoding="csv">1,0</data></layer>"#));
    prints(&game, "print(wall_at { 14, 4 } == l.a, wall_at { 2, 1 }, wall_at { 4, -4 })", "true nil nil");
}

#[test]
fn a_shaped_tile_is_a_wall_except_on_a_one_way_layer_or_in_a_one_way_group() {
    let set = format!(
        r#"<tileset {SHEET}<tile id="0"><objectgroup><object width="16" height="8"/></objectgroup></tile></tileset>"#
    );
    let top = r#"<properties><property name="solid" value="top"/></properties>"#;
    for (of_group, of_layer, expected) in [("", "", "12"), ("", top, "0"), (top, "", "0")] {
        let inside = format!(
            r#"{set}<group>{of_group}<layer>{of_layer}<data encoding="csv">1,0</data></layer></group>"#
        );
        let script = "local e = spawn { pos = { 8, 40 }, size = 8, vy = -40 } wait(1) print(math.floor(e.y))";
        prints(&game("", &inside), script, expected);
    }
}

#[test]
fn thin_objects_are_lines_and_a_capsule_is_round() {
    let game = objects(
        r#"<properties><property name="solid" value="true"/></properties>
        <object name="floor" y="50" width="100"/><object x="300" y="300"/><object x="400" height="9"><ellipse/></object>
        <object x="500"><polyline points="0,0"/></object><object x="600"><polygon points="0,0 0,0"/></object>
        <object name="pill" x="200" width="60" height="20"><capsule/></object>"#,
    );
    let script = "local e = spawn { pos = { 90, 0 }, size = 8, gravity = 900 } wait(1)
        print(math.floor(e.y + 0.5), e.ground == o.floor, wall_at { 302, 302 }, wall_at { 201, 1 }, wall_at { 230, 1 } == o.pill)
        print(math.abs(map.paths.pill.length - 80 - 20 * math.pi) < 1e-3)";
    prints(&game, script, "46 true nil nil true\ntrue");
}

#[test]
fn a_group_carries_its_members_and_positions_stay_in_map_space() {
    let game = game(
        "",
        &format!(
            r#"<tileset {SHEET}</tileset><group name="ship" offsetx="100">
            <layer name="deck"><properties><property name="solid" type="bool" value="true"/></properties><data encoding="csv">1,1</data></layer>
            <objectgroup name="crew" offsety="5"><object name="cook" x="1" y="2" width="4" height="4"/></objectgroup></group>"#
        ),
    );
    let script = "print(o.cook.pos, o.cook.world_pos, l.deck.pos, l.ship.pos)
        local rider = spawn { pos = { 116, -4 }, size = 8, gravity = 900 } wait(0.2)
        l.ship:move_by({ 50, 0 }, { duration = 0.5 }):wait() wait(0.1)
        print(o.cook.world_pos, at({ 153, 20 })[1], math.floor(rider.x + 0.5))
        o.cook:move_to(rider, { duration = 0.1 }):wait() print((o.cook.world_pos - rider.pos):length() < 1e-6)
        l.ship:remove() print(o.cook.alive, l.deck.alive)";
    prints(
        &game,
        script,
        "vec(101, 7) vec(101, 7) vec(100, 0) vec(100, 0)\nvec(151, 7) nil 166\ntrue\nfalse false",
    );
}

#[test]
fn properties_may_be_unset_and_a_file_is_named_from_the_file_that_holds_it() {
    let unset = ["color", "int", "bool", "object"]
        .map(|kind| format!(r#"<property name="my_{kind}" type="{kind}" value=""/>"#));
    let game = objects(&format!(r#"{}<object template="sub/o.tx"/>"#, with("a", &unset.concat())));
    let template = with("b", r#"<property name="icon" type="file" value="i.png"/>"#);
    game.write("assets/sub/o.tx", format!("<template>{template}</template>"));
    prints(
        &game,
        "print(o.a.my_color, o.a.my_int, o.a.my_bool, o.a.my_object, o.b.icon)",
        "nil 0 false nil sub/i.png",
    );
}

#[test]
fn a_classes_members_are_alike_in_xml_and_json() {
    let game = objects(&with(
        "a",
        r##"<property name="loot" type="class"><properties><property name="glow" type="color" value="#80ff0000"/>
        <property name="icon" type="file" value="sub/../t.png"/><property name="worth" type="float" value="2"/></properties></property>"##,
    ));
    let loot = r##"{ "name": "loot", "type": "class", "value": { "glow": "#80ff0000", "icon": "sub/../t.png", "worth": 2 } }"##;
    let layer =
        format!(r#"{{ "type": "objectgroup", "objects": [{{ "name": "a", "properties": [{loot}] }}] }}"#);
    game.write("assets/a.tmj", format!(r#"{{ "tilewidth": 8, "tileheight": 8, "layers": [{layer}] }}"#));
    let script = "for _, it in ipairs { o.a.loot, load_map('a.tmj').objects.a.loot } do print(it.glow, it.icon, it.worth) end";
    prints(&game, script, "#ff000080 t.png 2\n#ff000080 t.png 2");
}

#[test]
fn a_clashing_property_is_converted_or_warned_of_once() {
    let properties = r#"<property name="speed" value="0.5"/><property name="depth" type="int" value="3"/><property name="hp" value="3"/>
        <property name="sprite" value="gone.png"/><property name="behavior" value="angry"/><property name="visible" value="False"/>"#;
    let game = objects(&[with("a", properties), with("b", properties)].concat());
    let result =
        load(&game, "print(o.b.speed, o.b.depth, o.b.sprite, o.b.visible, type(o.b.hp))").assert_ok();
    assert_eq!(result.out, "0.5\tfalse\tnil\tfalse\tstring\n");
    for name in ["depth", "sprite", "behavior"] {
        assert_eq!(result.err.matches(&format!("the property \"{name}\"")).count(), 1, "{}", result.err);
    }
    assert!(result.err.contains("assets/a.tmx, object \"a\" at 8, 9"), "{}", result.err);
}

#[test]
fn an_error_names_the_file_at_fault_and_the_place_in_it() {
    let broken = game("", r#"<tileset source="sub/s.tsx"/>"#);
    broken.write(
        "assets/sub/s.tsx",
        format!("\n\n<tileset name=\"s\" margin=\"wide\" {}</tileset>", SHEET.replace("t.png", "../t.png")),
    );
    load(&broken, "").assert_fails(1, &["assets/sub/s.tsx:3", "tileset \"s\"", "margin expects a number"]);
    broken.write("assets/sub/s.tsx", format!("<tileset {SHEET}</tileset>"));
    load(&broken, "").assert_fails(1, &["assets/sub/s.tsx:1", "assets/sub/t.png"]);
    load(&game("", r#"<layer name="a"><data encoding="csv">0</data></layer>"#), "")
        .assert_fails(1, &["assets/a.tmx:2", "layer \"a\"", "takes 2 tiles"]);
    load(&game("", r#"<layer width="9999" height="9999"/>"#), "").assert_fails(1, &["4096 × 4096"]);
    load(&game("", &format!(r#"<tileset {SHEET}<tileoffset x="1e8"/></tileset>"#)), "")
        .assert_fails(1, &["32768 px"]);
    let deleted = load(&objects(r#"<object id="7" gid="40"/>"#), "").assert_ok();
    assert!(deleted.err.contains("object 7: no tileset has its tile 40"), "{}", deleted.err);
}

#[test]
fn other_editors_files_are_told_which_export_to_use() {
    for (file, text, script, words) in [
        ("w.ldtk", "{}", "load_map 'w.ldtk'", "Tiled TMX"),
        ("w.json", r#"{ "jsonVersion": "1.5" }"#, "load_map 'w.json'", "LDtk"),
        ("w.lua", "return {}", "load_map 'w.lua'", "Lua export"),
        ("w.json", r#"{ "textures": [] }"#, "spawn { sprite = 'w.json' }", "JSON (Hash)"),
    ] {
        let game = Scratch::with_main(script);
        game.write(&format!("assets/{file}"), text);
        game.run("sim").assert_fails(1, &[file, words]);
    }
}

#[test]
fn a_ping_pong_that_plays_once_ends_on_its_first_frame() {
    let game = game("", "");
    let frames = [r#"{ "frame": { "w": 8, "h": 8 } }"#; 3].join(",");
    let tag = r#"{ "name": "p", "from": 0, "to": 2, "direction": "pingpong" }"#;
    game.write("assets/t.json", format!(r#"{{ "frames": [{frames}], "meta": {{ "frameTags": [{tag}] }} }}"#));
    prints(&game, "local e = spawn { sprite = 't.json' } e:animate('p'):wait() wait() print(e.frame)", "1");
}
