//! Writing new numbers into a script, with undo and redo. Every other byte stays as it is.

use std::rc::Rc;

use super::Number;
use crate::content::{Problem, Source};
use crate::system::{Folder, write_atomically};

/// One drag's change to a file.
struct Rewrite {
    file: String,
    before: Rc<str>,
    after: Rc<str>,
}

#[derive(Default)]
pub struct ScriptRewriter {
    done: Vec<Rewrite>,
    undone: Vec<Rewrite>,
}

/// Writes a script's new text, if the file still has the old text.
fn replace(folder: &Folder, file: &str, old: &str, new: &str) -> Result<(), Problem> {
    let cannot = |error: std::io::Error| Problem::in_file(file, format!("cannot rewrite it: {error}"));
    let bytes = folder.bytes(file).map_err(cannot)?;
    let bom =
        bytes.strip_suffix(old.as_bytes()).filter(|bom| ["", "\u{feff}"].map(str::as_bytes).contains(bom));
    let bom = bom.ok_or_else(|| Problem::in_file(file, "it has changed since, so it is left as it is"))?;
    let path = folder.locate(file).canonicalize().map_err(cannot)?;
    let permissions = path.metadata().map_err(cannot)?.permissions();
    if permissions.readonly() {
        return Err(cannot(std::io::ErrorKind::PermissionDenied.into()));
    }
    let written = write_atomically(&path, &[bom, new.as_bytes()].concat());
    written.and_then(|file| file.set_permissions(permissions)).map_err(cannot)
}

impl ScriptRewriter {
    /// Begins an undo step. The byte ranges of the numbers that `set` gets refer to `text`.
    pub fn begin(&mut self, file: &str, text: Rc<str>) {
        self.done.pop_if(|last| last.before == last.after);
        self.done.push(Rewrite { file: file.to_owned(), before: text.clone(), after: text });
    }

    pub fn set(&mut self, folder: &Folder, values: &[(&Number, f64)]) -> Result<(), Problem> {
        let Some(Rewrite { file, before, after }) = self.done.last_mut() else { return Ok(()) };
        let mut text = before.to_string();
        let mut values = values.to_vec();
        values.sort_by_key(|(number, _)| std::cmp::Reverse(number.bytes.start));
        for (number, value) in
            values.into_iter().filter(|(number, value)| number.value != *value && value.is_finite())
        {
            let [prefix, suffix] = number.affixes.clone().unwrap_or_default();
            text.replace_range(
                number.bytes.clone(),
                &format!("{prefix}{}{suffix}", (value * 1e3).round() / 1e3 + 0.0),
            );
        }
        if *text != **after {
            replace(folder, file, after, &text)?;
            *after = text.into();
            self.undone.clear();
        }
        Ok(())
    }

    pub fn can_undo(&self) -> bool {
        self.done.iter().any(|step| step.before != step.after)
    }

    pub fn can_redo(&self) -> bool {
        !self.undone.is_empty()
    }

    pub fn undo(&mut self, folder: &Folder) -> Result<(), Problem> {
        self.done.pop_if(|last| last.before == last.after);
        let Some(Rewrite { file, before, after }) = self.done.last() else { return Ok(()) };
        replace(folder, file, after, before)?;
        self.undone.extend(self.done.pop());
        Ok(())
    }

    pub fn redo(&mut self, folder: &Folder) -> Result<(), Problem> {
        let Some(Rewrite { file, before, after }) = self.undone.last() else { return Ok(()) };
        replace(folder, file, before, after)?;
        self.done.extend(self.undone.pop());
        Ok(())
    }
}
