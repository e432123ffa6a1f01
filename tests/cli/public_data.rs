//! Tests of easings, routes, sprite sheets and maps against public data.

use std::path::Path;

use crate::scratch::{Scratch, data};

fn numbers(text: &str) -> Vec<Vec<f64>> {
    text.lines().map(|line| line.split('\t').filter_map(|cell| cell.parse().ok()).collect()).collect()
}

#[test]
#[ignore = "reads ../shared/data"]
fn every_easing_has_its_published_values() {
    let folder = data("easing");
    let table = std::fs::read_to_string(folder.join("values.tsv")).unwrap();
    let rows: Vec<Vec<&str>> = table.lines().skip(1).map(|row| row.split('\t').collect()).collect();
    let script: String =
        rows.iter().map(|row| format!("print(('%.17g'):format(ease.{}({})))\n", row[0], row[1])).collect();
    let values = numbers(&Scratch::with_main(&script).run("sim --seconds 0").assert_ok().out);
    assert_eq!(values.len(), 651);
    rows.iter().zip(values).for_each(|(row, value)| {
        assert!((value[0] - row[2].parse::<f64>().unwrap()).abs() < 1e-12, "{row:?}: {value:?}")
    });
}

/// For each query, in cells: the route's length in tiles, whether the route arrives, and how many of its
/// sample points are inside a wall.
fn routes(folder: &Path, map: &str, tile: f64, queries: &[[f64; 4]]) -> Vec<Vec<f64>> {
    let rows =
        std::fs::read_to_string(folder.join(map)).unwrap().lines().skip(4).collect::<Vec<_>>().join("\n");
    let listed: String = queries.iter().map(|[a, b, c, d]| format!("{{ {a}, {b}, {c}, {d} }},\n")).collect();
    let script = format!(
        "local layer = tiles {{ rows = [[{rows}]], tile = {tile}, legend = {{ ['@'] = {{ solid = true }}, T = {{ solid = true }} }} }}
        walk_area {{ {{ 0, 0 }}, {{ layer.size.x, 0 }}, layer.size, {{ 0, layer.size.y }} }}
        local function walled(p) return layer:get(layer:cell_at(p)) ~= '.' end
        for _, q in ipairs {{ {listed} }} do
          local way, arrives = route(vec(q[1], q[2]) * {tile}, vec(q[3], q[4]) * {tile})
          local inside, e = 0, {tile} * 1e-4
          for d = 0, way.length, {tile} / 3 do
            local p = way:at_distance(d)
            if walled(p + vec(e, e)) and walled(p + vec(-e, e)) and walled(p + vec(e, -e)) and walled(p - vec(e, e)) then inside = inside + 1 end
          end
          print(way.length / {tile}, arrives and 1 or 0, inside) wait()
        end"
    );
    let found = numbers(&Scratch::with_main(&script).run("sim").assert_ok().out);
    assert_eq!(found.len(), queries.len());
    found
}

#[test]
#[ignore = "reads ../shared/data"]
fn routes_in_the_arena_are_the_true_shortest() {
    let folder = data("pathfinding");
    let listed = &numbers(&std::fs::read_to_string(folder.join("arena.anyangle.tsv")).unwrap())[1..];
    let queries: Vec<[f64; 4]> = listed.iter().map(|row| [row[0], row[1], row[2], row[3]]).collect();
    assert_eq!(queries.len(), 160);
    for tile in [1.0, 10.0, 32.0] {
        for (row, found) in listed.iter().zip(routes(&folder, "arena.map", tile, &queries)) {
            assert!(
                (found[0] - row[4]).abs() < 1e-3 && found[1..] == [1.0, 0.0],
                "{row:?} at {tile} px: {found:?}"
            );
        }
    }
}

#[test]
#[ignore = "reads ../shared/data"]
fn routes_are_never_longer_than_the_grids_and_cross_no_wall() {
    let folder = data("pathfinding");
    for map in ["arena.map", "den312d.map", "den520d.map", "16room_000.map"] {
        let mut listed = numbers(&std::fs::read_to_string(folder.join(format!("{map}.scen"))).unwrap());
        listed.retain(|row| row.len() == 8);
        let queries: Vec<[f64; 4]> =
            listed.iter().map(|row| [row[3], row[4], row[5], row[6]].map(|cell| cell + 0.5)).collect();
        for (row, found) in listed.iter().zip(routes(&folder, map, 16.0, &queries)) {
            assert!(found[0] <= row[7] + 1e-3 && found[1..] == [1.0, 0.0], "{map} {row:?}: {found:?}");
        }
    }
}

fn game_with(set: &str) -> Scratch {
    let game = Scratch::empty();
    game.copy(&data(set), "assets");
    game
}

fn sim(game: &Scratch, script: &str) -> String {
    game.write("scripts/main.lua", script);
    game.run("sim --hash --seconds 4").assert_ok().out
}

#[test]
#[ignore = "reads ../shared/data"]
fn every_map_loads_and_json_gives_the_same_world_as_xml() {
    let game = game_with("tiled");
    let files = walkdir::WalkDir::new(game.path("assets")).into_iter().flatten();
    let names: Vec<String> = files
        .map(|entry| entry.path().strip_prefix(game.path("assets")).unwrap().display().to_string())
        .collect();
    let load = |name: &str| sim(&game, &format!("local map = load_map '{name}' print(map.size, #all())"));
    let loaded: Vec<String> =
        names.iter().filter(|name| name.ends_with(".tmx")).map(|name| load(name)).collect();
    assert_eq!(loaded.len(), 23);
    for name in ["examples/desert", "examples/sticker-knight/map/sandbox"] {
        assert_eq!(load(&format!("{name}.tmj")), load(&format!("{name}.tmx")));
    }
    assert!(load("examples/hexagonal-mini.tmx").starts_with("vec(287, 183)"));
}

#[test]
#[ignore = "reads ../shared/data"]
fn a_sheets_export_and_its_own_file_show_the_same_frames() {
    let game = game_with("aseprite");
    let frames = |file: &str, tag: &str| {
        let played = sim(
            &game,
            &format!(
                "local e = spawn {{ sprite = '{file}' }} e:animate('{tag}', {{ loop = 'repeat' }}) while true do print(e.frame, e.size) wait() end"
            ),
        );
        played.lines().take(200).map(str::to_owned).collect::<Vec<_>>()
    };
    for stem in ["excalibur/beetle", "goaseprite/16x16Deliveryman"] {
        let export: serde_json::Value =
            serde_json::from_slice(&game.read(&format!("assets/{stem}.json"))).unwrap();
        for tag in export["meta"]["frameTags"].as_array().unwrap() {
            let [exported, own] = ["json", "aseprite"]
                .map(|form| frames(&format!("{stem}.{form}"), tag["name"].as_str().unwrap()));
            let kinds: std::collections::BTreeSet<_> = exported.iter().collect();
            assert_eq!(kinds.len() as u64, tag["to"].as_u64().unwrap() - tag["from"].as_u64().unwrap() + 1);
            assert_eq!(exported, own);
        }
    }
    assert!(sim(&game, "print(spawn { sprite = 'kayahr/kayahr.aseprite.json' }.frame)").starts_with("1\n"));
}
