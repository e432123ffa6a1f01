//! A line in one version of a file, and where that line is in other versions.
//!
//! A timeline may hold several versions of a script. The author always sees the lines of the latest version.

use std::cell::RefCell;
use std::rc::Rc;

use similar::{Algorithm, DiffTag};

use crate::content::{FileKind, Files, Problem, did_you_mean};
use crate::lua::{Lua, Site};
use crate::script::objects::modules::compile_text;

#[derive(Clone)]
pub struct Location {
    pub site: Site,
    /// The version of the file that the line number refers to.
    text: Rc<str>,
    /// The last other version that was asked for, and the line there.
    cache: RefCell<Option<(Rc<str>, Option<u32>)>>,
}

/// Returns the line of `new` that corresponds to a line of `old`, unless that line has been deleted.
fn follow_line(old: &str, new: &str, line: u32) -> Option<u32> {
    let [old, new] = [old, new].map(|text| text.lines().map(str::trim).collect::<Vec<_>>());
    let index = line.checked_sub(1)? as usize;
    let changes = similar::capture_diff_slices(Algorithm::Patience, &old, &new);
    let (tag, from, to) = changes.iter().map(|it| it.as_tag_tuple()).find(|it| it.1.contains(&index))?;
    let likeness = |other: &usize| strsim::normalized_levenshtein(old[index], new[*other]);
    let found = match tag {
        DiffTag::Equal => Some(to.start + index - from.start),
        // The line may have moved past other lines.
        DiffTag::Delete => {
            new.iter().position(|it| *it == old[index]).filter(|_| is_unique(&new, old[index]))
        }
        DiffTag::Replace | DiffTag::Insert => to.rev().max_by(|a, b| likeness(a).total_cmp(&likeness(b))),
    };
    found.map(|index| index as u32 + 1)
}

fn is_unique(lines: &[&str], line: &str) -> bool {
    lines.iter().filter(|other| **other == line).count() == 1
}

/// The text of a script that the game already knows. Asking for any other file would add that file to the take.
fn script_text(files: &Files, file: &str) -> Option<Rc<str>> {
    let is_known = files.base.known().contains_key(file) || files.edited().any(|name| name == file);
    (is_known && FileKind::of(file) == Some(FileKind::Script)).then(|| files.text(file).ok())?
}

impl Location {
    /// A line of the version in `files`.
    pub fn of(site: Site, files: &Files) -> Location {
        let text = script_text(files, &site.file).unwrap_or_default();
        Location { site, text, cache: RefCell::default() }
    }

    /// A line that the author has named, or else the first line with code after it. `seen` is the text that the author
    /// is looking at, if that may differ from the text in `files`.
    pub fn of_code(
        Site { file, line }: Site,
        files: &Files,
        seen: Option<Rc<str>>,
    ) -> Result<Location, Problem> {
        let file = file.replace('\\', "/").trim_start_matches("./").to_owned();
        let known = script_text(files, &file).ok_or_else(|| {
            let names = files.base.known().keys().cloned().collect::<Vec<_>>();
            let scripts = names.iter().filter(|name| script_text(files, name).is_some());
            Problem::new(format!("the game has no script \"{file}\""))
                .help(did_you_mean(&file, "scripts", scripts))
        })?;
        let text = seen.unwrap_or(known);
        let lua = Lua::new::<()>();
        // A text that does not compile is taken at its word, since the author is still editing it.
        let line = match compile_text(&lua, &file, &text) {
            Ok(chunk) => {
                chunk.functions().iter().flat_map(|it| it.lines_that_run()).filter(|it| *it >= line).min()
            }
            Err(_) => Some(line),
        }
        .ok_or_else(|| Problem::new(format!("{file} has no code at line {line} or after it")))?;
        Ok(Location { site: Site { file, line }, text, cache: RefCell::default() })
    }

    /// This line in the version that `files` has, if it exists there.
    pub fn find_in(&self, files: &Files) -> Option<Site> {
        let text = script_text(files, &self.site.file)?;
        let mut cache = self.cache.borrow_mut();
        cache.take_if(|(other, _)| !Rc::ptr_eq(other, &text));
        let (_, line) = cache.get_or_insert_with(|| {
            let line = if text == self.text {
                Some(self.site.line)
            } else {
                follow_line(&self.text, &text, self.site.line)
            };
            (text, line)
        });
        Some(Site { file: self.site.file.clone(), line: (*line)? })
    }

    /// The line's text, without its indentation.
    pub fn code(&self) -> &str {
        self.text.lines().nth(self.site.line as usize - 1).unwrap_or_default().trim()
    }

    pub fn is_same_line(&self, other: &Location) -> bool {
        self.site.file == other.site.file
            && follow_line(&self.text, &other.text, self.site.line) == Some(other.site.line)
    }

    /// Like `find_in`, but a line that has been deleted keeps its old number.
    pub fn shown_in(&self, files: &Files) -> Site {
        self.find_in(files).unwrap_or_else(|| self.site.clone())
    }
}

#[cfg(test)]
mod tests {
    use super::follow_line;

    #[test]
    fn a_line_is_followed_through_insertions_indentation_edits_and_moves() {
        let old = "a = 1\nb = 2\nc = 3\nd = 4";
        assert_eq!(follow_line(old, "-- new\n\na = 1\n  b = 2\nc = 3\nd = 4", 2), Some(4));
        assert_eq!(follow_line(old, "a = 1\n-- why it is twenty\nb = 20\nc = 3\nd = 4", 2), Some(3));
        assert_eq!(follow_line(old, "b = 2\nc = 3\nd = 4\na = 1", 1), Some(4));
        assert_eq!(follow_line(old, "a = 1\nc = 3\nd = 4", 2), None);
    }
}
