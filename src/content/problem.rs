//! Errors for the game's author, which say where the problem is, what it is, and what to try.

use std::fmt;

use super::Backtrace;

/// An error in a game, described in terms that its author knows.
#[derive(Clone, Debug, Default, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub struct Problem {
    /// The file, relative to the game's folder. This is empty if the problem is not in a file.
    pub file: String,
    /// The line number, counted from 1.
    pub line: Option<u32>,
    /// What was expected, and what was found.
    pub message: String,
    /// The text of the line.
    pub excerpt: Option<String>,
    /// What to try.
    pub help: Option<String>,
    /// Where scripts were, if this is an error in a running script.
    pub(crate) backtrace: Option<Box<Backtrace>>,
}

impl Problem {
    pub(crate) fn new(message: impl Into<String>) -> Problem {
        Problem { message: message.into(), ..Problem::default() }
    }

    pub(crate) fn in_file(file: &str, message: impl Into<String>) -> Problem {
        Problem { file: file.to_owned(), ..Problem::new(message) }
    }

    pub(crate) fn help(self, help: impl Into<Option<String>>) -> Problem {
        Problem { help: help.into(), ..self }
    }

    pub(crate) fn advise(self, help: &str) -> Problem {
        self.help(help.to_owned())
    }

    /// Points at a line. `text` is the file's contents.
    pub(crate) fn at_line(self, line: usize, text: &str) -> Problem {
        let excerpt =
            text.lines().nth(line.saturating_sub(1)).map(|row| row.trim_end().chars().take(160).collect());
        Problem { line: Some(line.max(1) as u32), excerpt, ..self }
    }

    pub(crate) fn at_byte(self, offset: usize, text: &str) -> Problem {
        self.at_line(text.bytes().take(offset).filter(|byte| *byte == b'\n').count() + 1, text)
    }

    pub(crate) fn from_json_error(file: &str, text: &str, error: &serde_json::Error) -> Problem {
        let message = error.to_string();
        let cause = message.rsplit_once(" at line ").map_or(&message[..], |(cause, _)| cause);
        let problem = Problem::in_file(file, format!("cannot read this JSON: {cause}"));
        if error.line() == 0 { problem } else { problem.at_line(error.line(), text) }
    }

    /// The lines that describe the call stack. There are none if they would only repeat the problem's own line.
    pub(crate) fn backtrace_lines(&self) -> Vec<String> {
        self.backtrace.as_ref().map_or(Vec::new(), |backtrace| backtrace.lines())
    }

    /// Formats the problem as `file:line: message`.
    pub fn headline(&self) -> String {
        match (&self.file[..], self.line) {
            ("", _) => self.message.clone(),
            (file, None) => format!("{file}: {}", self.message),
            (file, Some(line)) => format!("{file}:{line}: {}", self.message),
        }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}", self.headline())?;
        if let (Some(line), Some(excerpt)) = (self.line, &self.excerpt) {
            write!(out, "\n  {line} | {excerpt}")?;
        }
        self.help.iter().try_for_each(|help| write!(out, "\n  help: {help}"))?;
        self.backtrace_lines().iter().try_for_each(|line| write!(out, "\n  {line}"))
    }
}

/// Returns the known name that `name` is most likely a typo of.
pub fn nearest<S: AsRef<str>>(name: &str, known: impl IntoIterator<Item = S>) -> Option<String> {
    let name: String = name.chars().take(200).collect::<String>().to_lowercase();
    let scored = known.into_iter().map(|candidate| {
        let lower = candidate.as_ref().to_lowercase();
        let is_substring =
            name.len() > 2 && lower.len() > 2 && (lower.contains(&name) || name.contains(&lower));
        let similarity = strsim::normalized_damerau_levenshtein(&name, &lower);
        (if is_substring { similarity.max(0.5 + similarity / 10.0) } else { similarity }, candidate)
    });
    let best = scored.reduce(|best, next| if next.0 > best.0 { next } else { best })?;
    (best.0 >= 0.45).then(|| best.1.as_ref().to_owned())
}

/// Suggests the nearest name, and lists all the known names if there are few. `things` is their plural noun.
pub fn did_you_mean<S: AsRef<str>>(
    name: &str,
    things: &str,
    known: impl IntoIterator<Item = S>,
) -> Option<String> {
    let known: Vec<String> = known.into_iter().map(|name| name.as_ref().to_owned()).collect();
    let guess = nearest(name, &known).map(|guess| format!("did you mean \"{guess}\"?"));
    let list = (1..=12).contains(&known.len()).then(|| format!("The {things} are {}.", known.join(", ")));
    [guess, list].into_iter().flatten().reduce(|guess, list| format!("{guess} {list}"))
}
