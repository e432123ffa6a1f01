//! Opening a script's line in the author's own editor.

use std::path::Path;
use std::process::Command;

use egui::{RichText, Ui};

use super::theme;
use crate::lua::Site;
use crate::playtest::Playtest;

/// The arguments that open `file` at `line`, which differ from editor to editor.
fn arguments(program: &str, file: &str, line: u32) -> Vec<String> {
    match &*Path::new(program).file_stem().unwrap_or_default().to_string_lossy() {
        "code" | "code-insiders" | "codium" | "cursor" => vec!["--goto".to_owned(), format!("{file}:{line}")],
        "subl" | "zed" | "zeditor" | "hx" | "helix" => vec![format!("{file}:{line}")],
        "kate" | "idea" | "mate" => vec!["--line".to_owned(), line.to_string(), file.to_owned()],
        "notepad" => vec![file.to_owned()],
        _ => vec![format!("+{line}"), file.to_owned()],
    }
}

pub fn open(playtest: &mut Playtest, site: &Site) {
    let named = ["VISUAL", "EDITOR"].into_iter().filter_map(|name| shlex::split(&std::env::var(name).ok()?));
    let Some(words) = named.into_iter().find(|words| !words.is_empty()) else {
        return playtest.notices.notify(
            "to open a line in your editor, set VISUAL or EDITOR before you start Retake".to_owned(),
        );
    };
    let file = playtest.folder().locate(&site.file).display().to_string();
    match Command::new(&words[0]).args(&words[1..]).args(arguments(&words[0], &file, site.line)).spawn() {
        Ok(mut editor) => drop(std::thread::spawn(move || editor.wait())),
        Err(error) => playtest.notices.notify(format!("cannot start the editor \"{}\": {error}", words[0])),
    }
}

pub fn link(ui: &mut Ui, playtest: &mut Playtest, site: &Site) {
    let text = format!("{}:{}", site.file.rsplit('/').next().unwrap_or_default(), site.line);
    if ui
        .link(RichText::new(text).monospace().color(theme::BLUE))
        .on_hover_text(format!("Open {}", site.file))
        .clicked()
    {
        open(playtest, site);
    }
}
