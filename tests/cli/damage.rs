//! Tests that a damaged file either loads or gives an error, and never causes a panic or a hang.

use rand_xoshiro::Xoshiro256StarStar;
use rand_xoshiro::rand_core::{Rng, SeedableRng};

use crate::scratch::{Scratch, data, project};

fn mutated(original: &[u8], seed: u64) -> Vec<u8> {
    let mut random = Xoshiro256StarStar::seed_from_u64(seed);
    let mut bytes = original.to_vec();
    let mut below = |limit: usize| random.next_u64() as usize % limit.max(1);
    let offset = below(bytes.len());
    let digits: Vec<usize> = (0..bytes.len().min(2000)).filter(|at| bytes[*at].is_ascii_digit()).collect();
    match below(6) {
        0 => bytes.truncate(offset),
        1 => bytes[offset] ^= 1 << below(8),
        2 => _ = bytes.drain(offset..original.len().min(offset + below(40))),
        3 => bytes[below(original.len().min(200))] = 255,
        _ => {
            let at = digits.get(below(digits.len())).copied().unwrap_or(offset);
            bytes.splice(at..=at, ["0", "-1", "99999", "4294967295", "1e308", "NaN", ""][below(7)].bytes());
        }
    }
    bytes
}

fn assert_survives_damage(game: &Scratch, file: &str, script: &str, arguments: &str) {
    let original = game.read(file);
    game.write("scripts/main.lua", script);
    game.run(arguments).assert_ok();
    for seed in 0..60 {
        game.write(file, mutated(&original, seed));
        let result = game.run(arguments);
        let is_reported = result.code == Some(1)
            && result.err.contains("error: ")
            && !result.err.contains("ran for")
            && !result.err.contains("stuck");
        assert!(
            (result.code == Some(0) || is_reported) && !result.err.contains("panicked"),
            "{file}, seed {seed}: {result:?}"
        );
    }
    game.write(file, original);
}

#[test]
fn damaged_takes_and_paths_cause_no_panic_or_hang() {
    let game = Scratch::empty();
    game.copy(&project("tests/fixtures"), "assets/paths");
    assert_survives_damage(
        &game,
        "assets/paths/version-1.take",
        "",
        "sim --take assets/paths/version-1.take",
    );
    assert_survives_damage(
        &game,
        "assets/paths/version-1.json",
        "spawn {}:follow(path.load 'version-1')",
        "sim --seconds 1",
    );
}

#[test]
#[ignore = "reads ../shared/data"]
fn damaged_maps_and_sheets_of_the_public_data_cause_no_panic_or_hang() {
    let maps = data("tiled/examples");
    let sheets = data("aseprite/excalibur");
    let game = Scratch::empty();
    [maps, sheets].iter().for_each(|folder| game.copy(folder, "assets"));
    let maps = [
        ("desert.tmj", "desert.tmj"),
        ("desert.tsx", "desert.tmx"),
        ("hexagonal-mini.tmx", "hexagonal-mini.tmx"),
        ("forest/forest.tmx", "forest/forest.tmx"),
    ];
    for (file, map) in maps {
        assert_survives_damage(
            &game,
            &format!("assets/{file}"),
            &format!("load_map '{map}' spawn {{ gravity = 99 }} at {{ 9, 9 }}"),
            "sim --seconds 0.1",
        );
    }
    for (file, sprite) in [
        ("beetle.json", "beetle.json"),
        ("beetle.png", "beetle.json"),
        ("beetle.aseprite", "beetle.aseprite"),
    ] {
        assert_survives_damage(
            &game,
            &format!("assets/{file}"),
            &format!("print(spawn {{ sprite = '{sprite}' }}.frame)"),
            "sim --seconds 0.1 --hash",
        );
    }
}

#[test]
fn a_truncated_or_oversized_image_is_refused_by_name() {
    let game = Scratch::with_main("spawn { sprite = 'a.png' }");
    game.write("assets/a.png", "");
    image::GrayImage::new(8193, 1).save(game.path("assets/a.png")).unwrap();
    game.run("sim").assert_fails(1, &["main.lua:1", "assets/a.png", "8192"]);
    image::GrayImage::from_fn(64, 64, |x, y| [(x * y) as u8].into()).save(game.path("assets/a.png")).unwrap();
    game.write("assets/a.png", &game.read("assets/a.png")[..200]);
    game.run("sim").assert_fails(1, &["main.lua:1", "assets/a.png"]);
}
