//! An editor's breakpoints, logpoints and data breakpoints.

use std::collections::BTreeMap;
use std::rc::Rc;

use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::sources::Sources;
use super::wire;
use crate::content::Problem;
use crate::playtest::Playtest;
use crate::playtest::debugger::{Breakpoint, Expression, Logpoint, Watchpoint};
use crate::system::terminal;
use crate::take::Position;

/// A logpoint prints at most this many lines at once, which are the latest.
const MAX_PRINTED: usize = 10_000;

#[derive(Clone, Deserialize, PartialEq)]
#[serde(rename_all = "camelCase")]
struct Requested {
    line: u32,
    condition: Option<String>,
    log_message: Option<String>,
}

struct ActiveLogpoint {
    requested: Requested,
    logpoint: Rc<Logpoint>,
    /// The text before each expression, and after the last.
    texts: Vec<String>,
    printed_to: Option<Position>,
}

#[derive(Default)]
struct FileBreakpoints {
    breakpoints: Vec<Rc<Breakpoint>>,
    logpoints: Vec<ActiveLogpoint>,
}

#[derive(Default)]
pub struct Breakpoints {
    /// By the editor's paths.
    files: BTreeMap<String, FileBreakpoints>,
    /// What the editor may set data breakpoints on, by the ids that it has been given.
    offered: BTreeMap<String, Watchpoint>,
}

/// Splits `hp is {self.hp}` into its texts and its expressions. An expression may contain braces.
fn parse_message(message: &str) -> Result<(Vec<String>, Vec<Expression>), Problem> {
    let mut parts = vec![String::new()];
    let mut depth = 0;
    for letter in message.chars() {
        match (letter, depth) {
            ('{', 0) | ('}', 1) => parts.push(String::new()),
            _ => parts.last_mut().expect("there is a first part").push(letter),
        }
        depth = (depth + i32::from(letter == '{') - i32::from(letter == '}')).max(0);
    }
    if depth > 0 {
        return Err(Problem::new("this message has a { with no }"));
    }
    let expressions =
        parts.iter().skip(1).step_by(2).map(|text| Expression::parse(text)).collect::<Result<_, _>>()?;
    Ok((parts.into_iter().step_by(2).collect(), expressions))
}

impl FileBreakpoints {
    fn add(
        &mut self,
        at: Rc<Breakpoint>,
        requested: Requested,
        old: &FileBreakpoints,
    ) -> Result<(), Problem> {
        let Some(message) = requested.log_message.as_deref().filter(|it| !it.is_empty()) else {
            self.breakpoints.push(at);
            return Ok(());
        };
        let (texts, expressions) = parse_message(message)?;
        // An editor sends all of a file's breakpoints when one changes, and the others must not print again.
        let is_same = |it: &&ActiveLogpoint| {
            Requested { line: requested.line, ..it.requested.clone() } == requested
                && it.logpoint.at.location.is_same_line(&at.location)
        };
        let printed_to = old.logpoints.iter().find(is_same).and_then(|it| it.printed_to);
        self.logpoints.push(ActiveLogpoint {
            requested,
            logpoint: Rc::new(Logpoint { at, expressions }),
            texts,
            printed_to,
        });
        Ok(())
    }
}

impl ActiveLogpoint {
    fn print_new_lines(&mut self, playtest: &mut Playtest, sources: &Sources) -> Result<(), Problem> {
        let now = playtest.debug_place().position;
        if self.printed_to >= Some(now) {
            // After a step back, the lines are printed again as they are passed.
            self.printed_to = Some(now);
            return Ok(());
        }
        let after = self.printed_to.replace(now);
        let log = playtest
            .replayer()
            .log(self.logpoint.clone(), after, MAX_PRINTED, |_, run| run.position() < now)?;
        if log.dropped > 0 {
            terminal::note(&format!("a logpoint's first {} lines are left out", log.dropped));
        }
        let mut body = sources.describe(playtest, &self.logpoint.at.location);
        body["category"] = "console".into();
        for entry in log.entries {
            let values = entry.values.into_iter().map(|value| match value {
                Ok(Json::String(text)) => text,
                Ok(Json::Null) => "nil".to_owned(),
                Ok(other) => other.to_string(),
                Err(problem) => format!("<{}>", problem.message),
            });
            let parts = self.texts.iter().zip(values.chain([String::new()]));
            let message: String = parts.map(|(text, value)| format!("{text}{value}")).collect();
            body["output"] = format!("{message}  ({:.2} s)\n", entry.seconds).into();
            wire::event("output", body.clone());
        }
        Ok(())
    }
}

impl Breakpoints {
    /// Handles `setBreakpoints`, which replaces those of one file.
    pub fn set(&mut self, playtest: &mut Playtest, sources: &Sources, arguments: &Json) -> Json {
        let path = arguments["source"]["path"].as_str().unwrap_or_default();
        let old = self.files.remove(path).unwrap_or_default();
        let mut new = FileBreakpoints::default();
        let mut add = |requested: Requested| {
            let location = sources.location(playtest, path, requested.line)?;
            let answer = sources.describe(playtest, &location);
            let at =
                Breakpoint::new(location, requested.condition.as_deref().filter(|it| !it.trim().is_empty()))?;
            new.add(at, requested, &old).map(|()| answer)
        };
        let requested = Vec::<Requested>::deserialize(&arguments["breakpoints"]).unwrap_or_default();
        let answers = requested.into_iter().map(|requested| match add(requested) {
            Ok(answer) => json!({ "verified": true, "line": answer["line"], "source": answer["source"] }),
            Err(problem) => json!({ "verified": false, "message": wire::message_of(&problem) }),
        });
        let answers: Json = answers.collect();
        let all = &mut playtest.debugger.breakpoints;
        all.retain(|it| !old.breakpoints.iter().any(|old| Rc::ptr_eq(old, it)));
        all.extend(new.breakpoints.iter().cloned());
        self.files.insert(path.to_owned(), new);
        json!({ "breakpoints": answers })
    }

    /// Prints what each logpoint has to print up to the playhead. A new logpoint begins at the timeline's start.
    pub fn print_logs(&mut self, playtest: &mut Playtest, sources: &Sources) {
        for logpoint in self.files.values_mut().flat_map(|file| &mut file.logpoints) {
            if let Err(problem) = logpoint.print_new_lines(playtest, sources) {
                terminal::warn(&problem);
            }
        }
    }

    /// Answers `dataBreakpointInfo`.
    pub fn offer(&mut self, watchpoint: Watchpoint) -> Json {
        let text = watchpoint.expression.text.clone();
        let id = format!("{} {text}", self.offered.len());
        self.offered.insert(id.clone(), watchpoint);
        json!({ "dataId": id, "description": text, "accessTypes": ["write"], "canPersist": false })
    }

    /// Handles `setDataBreakpoints`, which replaces them all.
    pub fn set_data(&mut self, playtest: &mut Playtest, arguments: &Json) -> Json {
        let requested = arguments["breakpoints"].as_array().into_iter().flatten();
        let found: Vec<_> = requested.map(|it| self.offered.get(it["dataId"].as_str()?)).collect();
        playtest.debugger.watchpoints = found.iter().copied().flatten().cloned().collect();
        json!({ "breakpoints": found.iter().map(|it| json!({ "verified": it.is_some() })).collect::<Json>() })
    }
}
