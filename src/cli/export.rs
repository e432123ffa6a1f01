//! `retake export`.

use std::collections::BTreeSet;
use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use super::check::{check, check_names};
use super::runtime::Runtime;
use super::{Failure, counted, file_problem, outputs, start};
use crate::content::{
    Assets, File, Files, Folder, Kind, Layout, Pack, Problem, Settings, draft_beside, is_forbidden,
    portable_name,
};
use crate::game::Builder;
use crate::playtest::terminal;

#[derive(clap::Args)]
pub struct Export {
    /// The game's folder, or its one .lua file
    #[arg(default_value = ".")]
    game: PathBuf,
    /// The executable to write
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Make it of this `retake`, which may be built for another system
    #[arg(long, value_name = "FILE")]
    runtime: Option<PathBuf>,
}

/// The files that have been asked for, and are there.
fn used(files: &Files) -> Vec<String> {
    let mut names: Vec<String> = files.origin.known().keys().cloned().collect();
    names.retain(|name| !name.starts_with("tests/") && files.get(name) != File::Missing);
    names
}

/// All scripts and assets, and what those name elsewhere in the folder. A lone script may lie among anything,
/// so it gets only what it names, and so on from there.
fn contents(folder: &Folder, files: &Files) -> Vec<String> {
    let mut names: Vec<String> = match folder.layout {
        Layout::Folder => [folder.list("scripts"), folder.list("assets")].concat(),
        Layout::Script(_) => Vec::new(),
    };
    names.retain(|name| Kind::of(name).is_some());
    let (mut found, mut unread) = (BTreeSet::new(), [names, used(files)].concat());
    while !unread.is_empty() {
        // Reading one asks for all that it names. What is wrong with it, `check` has told if it matters.
        for name in &unread {
            match Kind::of(name) {
                Some(Kind::Script) => drop(check_names(name, files)),
                Some(Kind::Data) => drop(Assets::new(files.clone()).check(name)),
                _ => {}
            }
        }
        found.extend(unread);
        unread = used(files).into_iter().filter(|name| !found.contains(name)).collect();
    }
    found.into_iter().collect()
}

/// The settings' own, or else the name of the game's folder or of its one script.
fn id_of(folder: &Folder, files: &Files) -> Result<String, Problem> {
    let name = match &folder.layout {
        Layout::Folder => folder.root.file_name().unwrap_or("game".as_ref()).to_string_lossy(),
        Layout::Script(name) => name[..name.len() - ".lua".len()].into(),
    };
    let is_safe = portable_name(name.trim_start_matches('.')).is_ok();
    let own = if is_safe { name.into_owned() } else { format!("_{}_", name.replace(is_forbidden, "_")) };
    Ok(Settings::read(files)?.id.unwrap_or(own))
}

impl Export {
    pub(super) fn run(self, host: &Builder) -> Result<(), Failure> {
        let folder = start::open(&self.game)?;
        let has_nothing_to_lose =
            self.out.metadata().map_or(true, |about| about.is_file() && about.len() == 0);
        let is_an_export = self.out.is_file() && matches!(Pack::open(&self.out), Ok(Some(_)));
        if !has_nothing_to_lose && !is_an_export {
            return Err(outputs::refusal("--out", &self.out, "is not an exported game"));
        }
        let own = || {
            std::env::current_exe()
                .map_err(|error| Problem::new(format!("cannot find this program: {error}")))
        };
        let runtime = Runtime::read(&self.runtime.clone().map_or_else(own, Ok)?).map_err(Failure::Usage)?;
        let files = check(&folder, host)?;
        let (id, names) = (id_of(&folder, &files)?, contents(&folder, &files));
        let size = self
            .write(&runtime, &id, &folder, &names)
            .map_err(|error| file_problem(&self.out, "write it", error))?;
        self.warn_of_lacks(&runtime, &names);
        let (out, count) = (self.out.display(), counted(names.len(), "file"));
        terminal::note(&format!("wrote {out}: {count} of the game, {:.1} MB in all", size as f64 / 1e6));
        Ok(())
    }

    /// Returns its size.
    fn write(&self, runtime: &Runtime, id: &str, folder: &Folder, names: &[String]) -> io::Result<u64> {
        let mut out = BufWriter::new(draft_beside(&self.out)?);
        out.write_all(&runtime.program)?;
        Pack::write(&mut out, id, folder, names)?;
        let draft = out.into_inner()?;
        #[cfg(unix)]
        draft.as_file().set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o755))?;
        Ok(draft.persist(&self.out)?.metadata()?.len())
    }

    fn warn_of_lacks(&self, runtime: &Runtime, names: &[String]) {
        let warn = |what: &str, help: &str| terminal::warn(&Problem::new(what).advise(help));
        if !runtime.has_sound && names.iter().any(|name| Kind::of(name) == Some(Kind::Sound)) {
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
        if runtime.is_for_windows && !self.out.extension().is_some_and(|it| it.eq_ignore_ascii_case("exe")) {
            warn("Windows starts only programs whose names end in .exe", "rename the file.");
        }
    }
}
