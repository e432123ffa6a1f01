//! Converts errors to Lua strings that carry the script's line, and converts such strings back to `Problem`s.

use crate::content::{File, Files, Problem};
use crate::lua::{Lua, MEMORY_LIMIT, Reply, Site, Type, Value};
use crate::motion::PathError;

const HELP: &str = "\n  help: ";
/// The prefix of a position in Retake's own Lua code. Such a position is replaced with the game's line.
const BUNDLED: &str = "retake:";

/// How a native fails.
pub enum NativeError {
    /// A wrong use of the native. The message is appended to the native's name.
    Misuse(Box<Problem>),
    /// A problem whose message is a complete sentence.
    Problem(Box<Problem>),
    /// The value on top of the stack is the error.
    Raise,
}

pub type NativeResult = Result<Reply, NativeError>;

/// Retake's names for what Lua's errors call a "global", a "method" or a "field".
pub type Vocabulary = fn(role: &str) -> Vec<&'static str>;

/// Returns the error for a wrong use of a native. The message is appended to the native's name.
pub fn misuse(message: impl Into<String>) -> NativeError {
    NativeError::Misuse(Box::new(Problem::new(message)))
}

pub fn misuse_with(message: impl Into<String>, help: impl Into<Option<String>>) -> NativeError {
    NativeError::Misuse(Box::new(Problem::new(message).help(help)))
}

impl From<Problem> for NativeError {
    fn from(problem: Problem) -> NativeError {
        NativeError::Problem(Box::new(problem))
    }
}

impl NativeError {
    /// Starts a misuse's message with `subject` instead of the native's name.
    pub fn with_subject(self, subject: &str) -> NativeError {
        match self {
            NativeError::Misuse(problem) => {
                Problem { message: format!("{subject} {}", problem.message), ..*problem }.into()
            }
            other => other,
        }
    }
}

pub fn as_text(problem: &Problem) -> String {
    problem.help.iter().fold(problem.headline(), |text, help| format!("{text}{HELP}{help}"))
}

/// Pushes the Lua value for a native's error.
pub fn push(lua: &Lua, native: &str, error: NativeError) {
    if let NativeError::Problem(problem) = error.with_subject(native) {
        let site = lua.site().map_or(String::new(), |Site { file, line }| format!("{file}:{line}: "));
        lua.push_text(site + &as_text(&problem));
    }
}

/// Splits `file:line: message`.
fn position(text: &str) -> Option<(&str, u32, &str)> {
    text.match_indices(':').find_map(|(colon, _)| {
        let (line, message) = text[colon + 1..].split_once(": ")?;
        Some((&text[..colon], line.parse().ok()?, message))
    })
}

/// Returns the first line of an error message, without its position.
pub fn bare_message(text: &str) -> &str {
    position(text).map_or(text, |(.., message)| message).lines().next().unwrap_or_default()
}

/// Suggests a name from Retake's API, for Lua's error about calling or indexing nil.
pub fn guess_name(message: &str, vocabulary: Vocabulary) -> Option<String> {
    let (role, name) = message.split_once("a nil value (")?.1.strip_suffix("')")?.split_once(" '")?;
    let nearest = crate::content::nearest(name, vocabulary(role))?;
    (nearest != name && strsim::normalized_damerau_levenshtein(name, &nearest) >= 0.6)
        .then(|| format!("did you mean \"{nearest}\"?"))
}

/// Parses an error message into a `Problem`. `site` is used if the message has no position.
pub fn problem(text: &str, site: Option<Site>, files: &Files) -> Problem {
    let (text, help) =
        text.split_once(HELP).map_or((text, None), |(text, help)| (text, Some(help.to_owned())));
    let known = |name: &str| {
        // Lua shortens a long file name to its last characters.
        let fits = |file: &&String| name.strip_prefix("...").map_or(*file == name, |end| file.ends_with(end));
        files.base.known().keys().find(fits).cloned()
    };
    let (site, message) = match position(text) {
        Some((_, _, message)) if text.starts_with(BUNDLED) => (site, message),
        Some((name, line, message)) => {
            known(name).map_or((site, text), |file| (Some(Site { file, line }), message))
        }
        None => (site, text),
    };
    let is_out_of_memory = message.contains("not enough memory");
    let at_limit = format!("not enough memory: scripts have reached the limit of {} MB", MEMORY_LIMIT >> 20);
    let message = if is_out_of_memory { &at_limit } else { message };
    let advice = match message {
        _ if is_out_of_memory => Some("does something grow without end?".to_owned()),
        _ if message.contains("stack overflow") => {
            Some("does a function call itself without end?".to_owned())
        }
        _ => None,
    };
    problem_at(
        Problem::new(message.chars().take(2000).collect::<String>()).help(help.or(advice)),
        site,
        files,
    )
}

pub fn problem_at(problem: Problem, site: Option<Site>, files: &Files) -> Problem {
    let Some(Site { file, line }) = site else { return problem };
    let text = if let File::Text(text) = files.get(&file) { text } else { "".into() };
    Problem { file, ..problem }.at_line(line as usize, &text)
}

/// Returns the message of an error value. For a table, that is its field `message`.
pub fn text_of(error: Value) -> String {
    let own = || error.table()?.get("message").text();
    error.text().or_else(|| error.numeral()).or_else(own).unwrap_or_else(|| match error.type_of() {
        Type::Nil => "error() was called with no message".to_owned(),
        _ => format!("the script raised {}", super::read::describe(error)),
    })
}

impl From<PathError> for NativeError {
    fn from(error: PathError) -> NativeError {
        misuse(error.to_string())
    }
}
