//! Tests that every example in the README and in `docs/` runs.
//! Each page is one game, which its blocks build up in order.

use crate::scratch::{Scratch, project};

/// Each fenced block that is one of a game's files, with that file's name.
fn blocks(page: &str) -> Vec<(String, String)> {
    let mut found = Vec::new();
    let mut lines = page.lines();
    let mut before = "";
    while let Some(line) = lines.next() {
        if let Some(language) = line.strip_prefix("```") {
            let code: Vec<&str> = lines.by_ref().take_while(|line| *line != "```").collect();
            let named_in_code = code
                .first()
                .and_then(|first| first.strip_prefix("-- ")?.split([' ', ':']).next())
                .filter(|name| name.ends_with(".lua"));
            let named = before.strip_prefix("<!-- ").and_then(|rest| rest.strip_suffix(" -->"));
            let file = if language == "lua" { named_in_code.or(Some("scripts/main.lua")) } else { named };
            found.extend(file.map(|file| (file.to_owned(), code.join("\n"))));
        }
        before = line;
    }
    found
}

#[test]
fn every_example_runs() {
    let pages = std::fs::read_dir(project("docs"))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .chain([project("README.md")]);
    let mut count = 0;
    for page in pages.filter(|page| page.extension().is_some_and(|it| it == "md")) {
        let game = Scratch::with_main("");
        let blocks = blocks(&std::fs::read_to_string(&page).unwrap());
        game.copy(&project("assets"), "assets");
        // The demo's translations are stale for any other scripts.
        std::fs::remove_dir_all(game.path("assets/languages")).unwrap();
        let run = |command: &str| {
            let result = game.run(command);
            assert!(
                result.code == Some(0) && !result.err.contains("warning"),
                "{}: {result:?}",
                page.display()
            );
        };
        for (file, code) in &blocks {
            game.write(file, code);
            match &file[..] {
                "scripts/main.lua" => run("sim --seconds 2"),
                test if test.starts_with("tests/") => run("test"),
                _ => {}
            }
        }
        run("check");
        count += blocks.len();
    }
    assert!(count > 20, "only {count} examples were found");
}
