//! Opening a script's line in the author's own editor.

use std::path::Path;
use std::process::{Command, Stdio};

use egui::{RichText, Ui};

use super::theme;
use crate::lua::Site;
use crate::playtest::Playtest;

const TERMINAL_EDITORS: &str = "vi vim nvim nano pico hx helix micro kak joe ne mcedit";
/// The usual terminals, with the argument that comes before a command.
const TERMINALS: [(&str, &str); 7] = [
    ("x-terminal-emulator", "-e"),
    ("gnome-terminal", "--"),
    ("konsole", "-e"),
    ("foot", "-e"),
    ("alacritty", "-e"),
    ("kitty", "-e"),
    ("xterm", "-e"),
];

fn name_of(program: &str) -> String {
    Path::new(program).file_stem().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// Splits `EDITOR` into a program and its arguments. On Windows, a backslash is part of a path.
fn split(command: &str, is_windows: bool) -> Option<Vec<String>> {
    if Path::new(command).is_file() {
        return Some(vec![command.to_owned()]);
    }
    let escaped = if is_windows { command.replace('\\', "\\\\") } else { command.to_owned() };
    shlex::split(&escaped).filter(|words| !words.is_empty())
}

/// Returns a command that leaves Retake's own terminal alone. An editor that needs a terminal gets a new one.
fn command(words: &[String]) -> Result<Command, String> {
    // Unlike `Command`, this also finds `code.cmd` on Windows.
    let program = which::which(&words[0]).map_err(|_| "it was not found")?;
    let needs_terminal = TERMINAL_EDITORS.split(' ').any(|name| name == name_of(&words[0]))
        || words.iter().any(|word| matches!(&word[..], "-nw" | "--tty"));
    let mut command = Command::new(&program);
    if needs_terminal && cfg!(windows) {
        command = Command::new("conhost");
        command.arg(&program);
    } else if needs_terminal {
        let chosen = std::env::var("TERMINAL").ok();
        let mut terminals = chosen.iter().map(|name| (&name[..], "-e")).chain(TERMINALS);
        let (terminal, flag) = terminals
            .find(|(name, _)| which::which(name).is_ok())
            .ok_or("it needs a terminal; name one in TERMINAL, or set VISUAL to an editor with a window")?;
        command = Command::new(terminal);
        command.arg(flag).arg(program);
    }
    // A process outside the terminal's own group cannot read from it.
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    command.args(&words[1..]).stdin(Stdio::null());
    Ok(command)
}

/// The arguments that open `file` at `line`, which differ from editor to editor.
fn arguments(program: &str, file: &str, line: u32) -> Vec<String> {
    match &*name_of(program) {
        "code" | "code-insiders" | "codium" | "cursor" => vec!["--goto".to_owned(), format!("{file}:{line}")],
        "subl" | "zed" | "zeditor" | "hx" | "helix" => vec![format!("{file}:{line}")],
        "kate" | "idea" | "mate" => vec!["--line".to_owned(), line.to_string(), file.to_owned()],
        "notepad" => vec![file.to_owned()],
        _ => vec![format!("+{line}"), file.to_owned()],
    }
}

pub fn open(playtest: &mut Playtest, site: &Site) {
    let named =
        ["VISUAL", "EDITOR"].into_iter().find_map(|name| split(&std::env::var(name).ok()?, cfg!(windows)));
    let Some(words) = named else {
        return playtest.notices.notify(
            "to open a line in your editor, set VISUAL or EDITOR before you start Retake".to_owned(),
        );
    };
    let file = playtest.folder().locate(&site.file).display().to_string();
    let start = |mut command: Command| {
        command.args(arguments(&words[0], &file, site.line)).spawn().map_err(|error| error.to_string())
    };
    match command(&words).and_then(start) {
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

#[cfg(test)]
mod tests {
    #[test]
    fn a_path_keeps_its_backslashes_on_windows() {
        let words = super::split(r#""C:\Program Files\Zed\zed.exe" --add C:\b"#, true).unwrap();
        assert_eq!(words, [r"C:\Program Files\Zed\zed.exe", "--add", r"C:\b"]);
    }
}
