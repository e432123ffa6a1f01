//! A language's translations, from a gettext `.po` file.

use rspolib::errors::SyntaxError;
use rspolib::prelude::*;
use rustc_hash::FxHashMap;

use super::Problem;
use super::assets::catch_decoder_panic;

#[derive(Default)]
pub struct Catalog(FxHashMap<String, String>);

/// An error has the line number, if that is known, and a message.
fn entries(lines: &[&str]) -> Result<Vec<rspolib::POEntry>, (Option<usize>, String)> {
    // `rspolib` treats its argument as a path if such a file exists. The NUL prevents that, since no path has
    // one.
    let text = format!("# \0\n{}", lines.join("\n"));
    match catch_decoder_panic(|| rspolib::pofile(&text[..])) {
        Ok(Ok(file)) => Ok(file.entries),
        Ok(Err(SyntaxError::UnescapedDoubleQuoteFound { line, .. })) => {
            Err((Some(line - 1), "a quote inside a text needs a backslash before it".to_owned()))
        }
        Ok(Err(SyntaxError::Custom { line, message, .. })) => Err((Some(line - 1), message)),
        Ok(Err(SyntaxError::BasicCustom { message, .. })) => Err((None, message)),
        Ok(Err(_)) | Err(_) => Err((None, "this line does not belong here".to_owned())),
    }
}

impl Catalog {
    /// Skips the entries that are fuzzy, empty or obsolete, and the entries that have a context.
    pub fn parse(file: &str, text: &str) -> Result<Catalog, Problem> {
        let lines: Vec<&str> = text.lines().map(str::trim).collect();
        let is_unclosed = |line: &&str| {
            line.starts_with(['m', '"']) && line.split_once('"').is_some_and(|(_, rest)| !rest.ends_with('"'))
        };
        let read = match lines.iter().position(is_unclosed) {
            Some(index) => Err((Some(index + 1), "this text has no closing quote".to_owned())),
            None => entries(&lines),
        };
        let all = read.map_err(|(line, why)| {
            let is_before = |count: &usize| entries(&lines[..*count]).err().is_none_or(|it| it.1 != why);
            let line = line.unwrap_or_else(|| Vec::from_iter(0..lines.len()).partition_point(is_before));
            Problem::in_file(file, format!("cannot read these translations: {why}"))
                .at_line(line, text)
                .advise("each entry is msgid \"the text\", and on the next line msgstr \"its translation\".")
        })?;
        let usable = all.into_iter().filter(|entry| entry.translated() && entry.msgctxt.is_none());
        let pairs =
            usable.filter_map(|it| Some((it.msgid, it.msgstr.or(it.msgstr_plural.into_iter().next())?)));
        Ok(Catalog(pairs.collect()))
    }

    pub fn get(&self, text: &str) -> Option<&str> {
        self.0.get(text).map(String::as_str)
    }
}
