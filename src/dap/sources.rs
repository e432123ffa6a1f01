//! Converts between the editor's paths and lines, and the game's files and lines.

use std::path::Path;

use serde_json::{Value as Json, json};

use crate::content::{File, Problem, Source};
use crate::lua::Site;
use crate::playtest::Playtest;
use crate::playtest::debugger::Location;

pub struct Sources {
    /// The number of an editor's first line and first column: 1, or 0 if it has asked for that.
    pub first_line: u32,
}

/// The file as the editor has it, which may differ from the version in a take.
fn on_disk(playtest: &Playtest, file: &str) -> Option<std::rc::Rc<str>> {
    if let File::Text(text) = playtest.folder().read(file) { Some(text) } else { None }
}

impl Sources {
    pub fn location(&self, playtest: &Playtest, path: &str, line: u32) -> Result<Location, Problem> {
        let folder = playtest.folder();
        let resolved = || {
            let inside = Path::new(path).canonicalize().ok()?;
            folder.name_of(&folder.root.join(inside.strip_prefix(folder.root.canonicalize().ok()?).ok()?))
        };
        let file = folder.name_of(Path::new(path)).or_else(resolved);
        let file = file.ok_or_else(|| Problem::new("this file is not in the game's folder"))?;
        let seen = on_disk(playtest, &file);
        Location::of_code(
            Site { file, line: line.saturating_add(1 - self.first_line) },
            &playtest.latest_files(),
            seen,
        )
    }

    /// The protocol's `source` and `line` fields for a location.
    pub fn describe(&self, playtest: &Playtest, location: &Location) -> Json {
        let file = &location.site.file;
        let seen = on_disk(playtest, file).map(|text| (file.clone(), File::Text(text)));
        let line = location.shown_in(&playtest.latest_files().with(&seen.into_iter().collect())).line;
        let path = playtest.folder().locate(file);
        let source = json!({ "name": file, "path": std::path::absolute(&path).unwrap_or(path) });
        json!({ "source": source, "line": line + self.first_line - 1 })
    }
}
