//! `retake export`: writing one executable that holds a runtime and the game's files.

use std::collections::BTreeSet;
use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use super::check::{check, check_names};
use super::new::unique_id;
use super::runtime::Runtime;
use super::{Failure, export_web, file_problem, has_extension, literals, outputs, pluralize, start};
use crate::builder::Builder;
use crate::content::{
    Assets, File, FileKind, Files, Layout, Problem, SETTINGS, Settings, Source, is_forbidden, portable_name,
    resolve,
};
use crate::system::{Folder, MAX_LISTED, Pack, temp_file_beside, terminal};

#[derive(clap::Args)]
pub struct Export {
    /// The game's folder, or its one .lua file
    #[arg(default_value = ".")]
    game: PathBuf,
    /// The executable to write; with --web, a folder or a .zip
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Make it of this `retake`, which may be built for another system; with --web, of this player
    #[arg(long, value_name = "FILE")]
    runtime: Option<PathBuf>,
    /// Write a page that plays the game in a browser
    #[arg(long)]
    web: bool,
    /// Give the page a button that saves the tester's take
    #[arg(long, requires = "web")]
    playtest: bool,
}

/// The files that have been asked for and exist.
fn used(files: &Files) -> Vec<String> {
    let mut names: Vec<String> = files.base.known().keys().cloned().collect();
    names.retain(|name| !name.starts_with("tests/") && files.get(name) != File::Missing);
    names
}

/// The folders that the strings in a script begin with, as `"../art/" .. name` begins with `art`.
fn folders_named_in(script: &str, layout: &Layout) -> Vec<String> {
    let folders = literals::strings(script).into_iter().filter_map(|text| {
        let fixed = text.split('%').next()?;
        let folder = fixed.strip_suffix('/').or(fixed.rsplit_once('/').map(|(folder, _)| folder))?;
        let is_whole_name = fixed == text && FileKind::of(&text).is_some();
        resolve(layout.assets(), folder).ok().filter(|folder| !is_whole_name && !folder.is_empty())
    });
    folders.collect()
}

/// The files in `subfolder` that a game can load.
fn loadable(folder: &Folder, subfolder: &str) -> Result<Vec<String>, Problem> {
    let mut names = folder.list(subfolder);
    if names.len() > MAX_LISTED / 2 && folder.layout == Layout::Folder {
        let problem =
            Problem::in_file(subfolder, format!("this folder has more than {} files", MAX_LISTED / 2));
        return Err(problem.advise("move those that the game does not use out of it."));
    }
    names.retain(|name| FileKind::of(name).is_some() && !name.starts_with("tests/"));
    Ok(names)
}

/// The files to export: all scripts and assets, and the files that they name elsewhere in the folder.
/// A single script may be among unrelated files, so only the files that it names, directly or indirectly, are
/// exported.
fn contents(folder: &Folder, files: &Files) -> Result<Vec<String>, Problem> {
    let mut found = BTreeSet::new();
    let mut listed = BTreeSet::new();
    let mut unread = used(files);
    let mut folders = if folder.layout == Layout::Folder {
        vec!["scripts".into(), "assets".into()]
    } else {
        vec!["voice".into(), "languages".into()]
    };
    while !unread.is_empty() || !folders.is_empty() {
        for subfolder in folders.drain(..).filter(|subfolder: &String| listed.insert(subfolder.clone())) {
            unread.extend(loadable(folder, &subfolder)?);
        }
        // Reading a file requests every file that it names.
        // Errors are ignored, since `check` has reported any that matter.
        for name in unread.iter().filter(|name| found.insert(String::clone(name))) {
            match FileKind::of(name) {
                Some(FileKind::Script) => {
                    check_names(name, files);
                    folders.extend(folders_named_in(&files.text(name).unwrap_or_default(), &folder.layout));
                }
                Some(FileKind::Data) => drop(Assets::new(files.clone()).check(name)),
                _ => {}
            }
        }
        unread = used(files).into_iter().filter(|name| !found.contains(name)).collect();
    }
    Ok(found.into_iter().collect())
}

/// The id from the settings.
/// A game that never saves may use the name of its folder, or of its single script, instead.
fn id_of(folder: &Folder, files: &Files, names: &[String]) -> Result<String, Problem> {
    if let Some(id) = Settings::read(files)?.id {
        return Ok(id);
    }
    let name = match &folder.layout {
        Layout::Folder => folder.root.file_name().unwrap_or("game".as_ref()).to_string_lossy(),
        Layout::Script(name) => name[..name.len() - ".lua".len()].into(),
    };
    let is_safe = portable_name(name.trim_start_matches('.')).is_ok();
    let default_id =
        if is_safe { name.to_string() } else { format!("_{}_", name.replace(is_forbidden, "_")) };
    let scripts = names.iter().filter(|name| FileKind::of(name) == Some(FileKind::Script));
    let scripts: Vec<_> = scripts.filter_map(|name| files.text(name).ok()).collect();
    if !literals::may_save(scripts.iter().map(|script| &**script)) {
        return Ok(default_id);
    }
    let help = format!(
        "add the line id = {} at the top of {SETTINGS}. If players have saves from an earlier export, write id = {} instead, to keep them.",
        toml::Value::from(unique_id(&name)),
        toml::Value::from(default_id),
    );
    let problem =
        "this game saves, but has no id, so it could share its saved games with another of the same name";
    Err(Problem::in_file(SETTINGS, problem).help(help))
}

/// Warns of the loadable files beside a single script that the export does not hold.
fn warn_of_omitted_files(folder: &Folder, names: &[String]) {
    let mut omitted = loadable(folder, "").unwrap_or_default();
    omitted.retain(|name| !names.contains(name));
    if !omitted.is_empty() {
        let more =
            if omitted.len() > 10 { format!(", and {} more", omitted.len() - 10) } else { String::new() };
        omitted.truncate(10);
        let problem =
            Problem::new(format!("these files beside the script are left out: {}{more}", omitted.join(", ")));
        terminal::warn(&problem.advise(
            "if the game loads one by a computed name, write its whole name as a string in the script.",
        ));
    }
}

impl Export {
    pub(super) fn run(self, host: &Builder) -> Result<(), Failure> {
        let folder = start::open(&self.game)?;
        let runtime = if self.web { self.web_runtime(host)? } else { self.desktop_runtime()? };
        let files = check(&folder, host)?;
        let names = contents(&folder, &files)?;
        let id = id_of(&folder, &files, &names)?;
        let title = Settings::read(&files)?.title;
        let written = if self.web {
            let mut pack = Vec::new();
            Pack::write(&mut pack, &id, &folder, &names)
                .and_then(|()| export_web::write(&self.out, &title, self.playtest, &runtime.program, &pack))
        } else {
            self.warn_of_runtime_limits(&runtime, &names);
            self.write(&runtime, &id, &folder, &names)
        };
        let size = written.map_err(|error| file_problem(&self.out, "write it", error))?;
        if folder.layout != Layout::Folder {
            warn_of_omitted_files(&folder, &names);
        }
        let out = self.out.display();
        let count = pluralize(names.len(), "file");
        terminal::note(&format!("wrote {out}: {count} of the game, {:.1} MB in all", size as f64 / 1e6));
        Ok(())
    }

    /// Checks `--out`, and reads the program that the game is appended to.
    fn desktop_runtime(&self) -> Result<Runtime, Failure> {
        let is_missing_or_empty =
            self.out.metadata().map_or(true, |metadata| metadata.is_file() && metadata.len() == 0);
        let is_an_export = self.out.is_file() && matches!(Pack::open(&self.out), Ok(Some(_)));
        if !is_missing_or_empty && !is_an_export {
            return Err(outputs::overwrite_error("--out", &self.out, "is not an exported game"));
        }
        let current_exe = || {
            std::env::current_exe()
                .map_err(|error| Problem::new(format!("cannot find this program: {error}")))
        };
        Runtime::read(&self.runtime.clone().map_or_else(current_exe, Ok)?, false).map_err(Failure::Usage)
    }

    /// Checks `--out`, and reads the player for browsers.
    fn web_runtime(&self, host: &Builder) -> Result<Runtime, Failure> {
        if !host.extensions.functions.is_empty() || !host.extensions.moves.is_empty() {
            let problem =
                Problem::new("the player for browsers lacks the functions and moves that this program adds");
            return Err(Failure::Usage(problem.advise("export without --web.")));
        }
        export_web::check_output(&self.out)?;
        let path = self.runtime.clone().map_or_else(export_web::find_player, Ok).map_err(Failure::Usage)?;
        Runtime::read(&path, true).map_err(Failure::Usage)
    }

    /// Returns the executable's size in bytes.
    fn write(&self, runtime: &Runtime, id: &str, folder: &Folder, names: &[String]) -> io::Result<u64> {
        let mut out = BufWriter::new(temp_file_beside(&self.out)?);
        out.write_all(&runtime.program)?;
        Pack::write(&mut out, id, folder, names)?;
        let temp_file = out.into_inner()?;
        #[cfg(unix)]
        temp_file.as_file().set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o755))?;
        Ok(temp_file.persist(&self.out)?.metadata()?.len())
    }

    fn warn_of_runtime_limits(&self, runtime: &Runtime, names: &[String]) {
        let warn = |what: &str, help: &str| terminal::warn(&Problem::new(what).advise(help));
        if !runtime.has_sound && names.iter().any(|name| FileKind::of(name) == Some(FileKind::Sound)) {
            warn(
                "the game has sounds, but the runtime was built without sound, so it will be silent",
                "build Retake with --features audio.",
            );
        }
        if !runtime.has_window {
            warn(
                "the runtime was built without its window, so the game runs only with --headless",
                "build Retake with its default features.",
            );
        }
        if runtime.is_for_windows && !has_extension(&self.out, "exe") {
            warn("Windows starts only programs whose names end in .exe", "rename the file.");
        }
    }
}
