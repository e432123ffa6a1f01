//! The source's folders depend one way only.

use crate::scratch::project;

/// Each may use only those before it.
const LAYERS: [&str; 16] = [
    "lua",
    "pages",
    "motion",
    "space",
    "content",
    "action",
    "world",
    "take",
    "saves",
    "script",
    "game",
    "recording",
    "system",
    "playtest",
    "player",
    "window",
];

/// The files below a folder of `src/` that name one of these paths.
fn naming(folder: &str, paths: &[String]) -> Vec<String> {
    let files = walkdir::WalkDir::new(project("src").join(folder)).into_iter().flatten();
    let names_one = |text: String| paths.iter().any(|path| text.contains(path));
    let found = files.filter(|file| std::fs::read_to_string(file.path()).is_ok_and(names_one));
    found.map(|file| file.path().display().to_string()).collect()
}

#[test]
fn no_folder_uses_one_above_it() {
    for (place, layer) in LAYERS.iter().enumerate() {
        let above: Vec<String> =
            LAYERS[place + 1..].iter().chain(&["cli"]).map(|it| format!("crate::{it}::")).collect();
        assert_eq!(naming(layer, &above), [""; 0]);
    }
    assert!(!naming("game", &["crate::script::".to_owned()]).is_empty());
}

#[test]
fn only_the_game_uses_the_bindings() {
    let bindings = ["api::", "sandbox::"].map(str::to_owned);
    for folder in
        ["script/host.rs", "script/made", "script/scheduler", "script/services", "script/values", "recording"]
    {
        assert_eq!(naming(folder, &bindings), [""; 0]);
    }
    assert!(!naming("game", &bindings).is_empty());
}
