//! The debugger's commands, as the console and the inspector give them, and their answers.

use std::rc::Rc;

use serde_json::{Value as Json, json};

use super::changes::Change;
use super::replayer::has_more;
use super::{Breakpoint, Expression, FrameId, Location, Logpoint, Stop, Stride, Watchpoint};
use crate::content::{File, Files, Problem, Source};
use crate::lua::Site;
use crate::playtest::Playtest;
use crate::world::EntityId;

const MAX_LOG_ENTRIES: usize = 1_000_000;

#[derive(Clone, Debug, PartialEq)]
pub enum DebugCommand {
    /// A line and a condition.
    Break(Site, Option<String>),
    BreakOff,
    Continue,
    Reverse,
    Step(Stride),
    Back,
    Stack,
    When(String),
    /// Like `When`, for a value that the inspector shows. With no entity, the field is in `game.state`. The field is
    /// given as Lua reads it, such as `.pos`.
    WhenField(Option<EntityId>, String),
    Log(Site, String),
    Count,
}

/// Splits `FILE:LINE REST`. The file's name may have spaces and colons.
fn split_site(text: &str) -> Option<(Site, &str)> {
    text.match_indices(':').find_map(|(colon, _)| {
        let (line, rest) =
            text[colon + 1..].split_once(char::is_whitespace).unwrap_or((&text[colon + 1..], ""));
        let line = line.parse().ok().filter(|line| *line > 0)?;
        Some((Site { file: text[..colon].to_owned(), line }, rest.trim()))
    })
}

impl DebugCommand {
    /// Each command with its arguments.
    pub const USAGES: [&str; 11] = [
        "break FILE:LINE, break FILE:LINE if EXPRESSION, or break off",
        "continue",
        "reverse",
        "step",
        "next",
        "out",
        "back",
        "stack",
        "when EXPRESSION",
        "log FILE:LINE EXPRESSION",
        "count",
    ];

    pub fn parse(name: &str, rest: &str) -> Option<DebugCommand> {
        Some(match (name, rest, split_site(rest)) {
            ("break", "off", _) => DebugCommand::BreakOff,
            ("break", _, Some((site, ""))) => DebugCommand::Break(site, None),
            ("break", _, Some((site, condition))) => {
                let condition = condition.strip_prefix("if").filter(|it| it.starts_with([' ', '\t', '(']))?;
                DebugCommand::Break(site, Some(condition.trim().to_owned()))
            }
            ("continue", "", _) => DebugCommand::Continue,
            ("reverse", "", _) => DebugCommand::Reverse,
            ("step", "", _) => DebugCommand::Step(Stride::Into),
            ("next", "", _) => DebugCommand::Step(Stride::Over),
            ("out", "", _) => DebugCommand::Step(Stride::Out),
            ("back", "", _) => DebugCommand::Back,
            ("stack", "", _) => DebugCommand::Stack,
            ("when", expression, _) if !expression.is_empty() => DebugCommand::When(expression.to_owned()),
            ("log", _, Some((site, expression))) if !expression.is_empty() => {
                DebugCommand::Log(site, expression.to_owned())
            }
            ("count", "", _) => DebugCommand::Count,
            _ => return None,
        })
    }
}

fn stop_json(stop: &Stop, files: &Files) -> Json {
    let (file, line) =
        stop.location.as_ref().map(|it| it.shown_in(files)).map(|it| (it.file, it.line)).unzip();
    let entity = stop.entity.as_ref().and_then(|entity| entity.name.as_ref());
    json!({ "time": stop.seconds, "file": file, "line": line, "entity": entity })
}

fn change_json(Change { stop, from, to, by }: Change, files: &Files) -> Json {
    let mut answer = stop_json(&stop, files);
    answer["from"] = from;
    answer["to"] = to;
    if let Some((name, seconds)) = by {
        answer["by"] = name.into();
        answer["changed_at"] = seconds.into();
    }
    answer
}

fn change_notice(field: &str, Change { stop, from, to, by }: &Change, files: &Files) -> String {
    let brief = |value: &Json| value.to_string().chars().take(40).collect::<String>();
    let change = format!("changed {} from {} to {}", field.trim_start_matches('.'), brief(from), brief(to));
    match (stop.location.as_ref().map(|it| it.shown_in(files)), by) {
        (Some(site), Some((name, seconds))) => {
            format!("{site} started the {name} that {change} at {seconds:.2} s")
        }
        (Some(site), None) => format!("{site} {change} at {:.2} s", stop.seconds),
        (None, _) => format!("Retake {change} at {:.2} s, between the scripts' lines", stop.seconds),
    }
}

impl Playtest {
    /// Finds a line that the author has named in a file as it is now.
    pub fn locate_line(&self, site: Site) -> Result<Location, Problem> {
        // A file that has just been saved may not have landed yet.
        let is_on_disk = !self.history.is_playback() && self.disk.files.base.known().contains_key(&site.file);
        let seen = is_on_disk.then(|| self.folder.read(&site.file));
        let seen = seen.and_then(|file| if let File::Text(text) = file { Some(text) } else { None });
        Location::of_code(site, &self.latest_files(), seen)
    }

    fn current_stop_json(&self) -> Json {
        self.debug_stop().map_or(Json::Null, |stop| stop_json(&stop, &self.latest_files()))
    }

    pub(in crate::playtest) fn execute_debug(
        &mut self,
        command: DebugCommand,
    ) -> Result<Option<Json>, Problem> {
        Ok(Some(match command {
            DebugCommand::Break(site, condition) => {
                let breakpoint = Breakpoint::new(self.locate_line(site)?, condition.as_deref())?;
                self.debugger.breakpoints.push(breakpoint);
                return Ok(None);
            }
            DebugCommand::BreakOff => {
                self.debugger.breakpoints.clear();
                return Ok(None);
            }
            DebugCommand::Continue if self.continue_to_hit()? => self.current_stop_json(),
            DebugCommand::Reverse if self.reverse_to_hit()? => self.current_stop_json(),
            DebugCommand::Continue | DebugCommand::Reverse => Json::Null,
            DebugCommand::Step(stride) => {
                self.step_line(self.debug_stop(), stride).map(|()| self.current_stop_json())?
            }
            DebugCommand::Back => {
                self.step_line_back(self.debug_stop()).map(|()| self.current_stop_json())?
            }
            DebugCommand::Stack => self.stack_json()?,
            DebugCommand::When(expression) => {
                let place = self.debug_place();
                let watchpoint = self.replayer().watchpoint(place, FrameId::default(), &expression)?;
                self.go_to_last_change(watchpoint, place)?
                    .map_or(Json::Null, |it| change_json(it, &self.latest_files()))
            }
            DebugCommand::WhenField(entity, field) => return self.when_field(entity, &field).map(|()| None),
            DebugCommand::Log(site, expression) => self.log_json(site, &expression)?,
            DebugCommand::Count => {
                let counts = self.game().count_by_spawn_line().into_iter().map(|(site, count)| {
                    let site = site
                        .map(|site| Location::of(site, self.game().files()).shown_in(&self.latest_files()));
                    let (file, line) = site.map(|it| (it.file, it.line)).unzip();
                    json!({ "file": file, "line": line, "count": count })
                });
                counts.collect()
            }
        }))
    }

    /// Evaluates an expression at the stop, where it sees the locals too, or else at the playhead.
    pub(in crate::playtest) fn evaluate(&mut self, text: &str) -> Result<Json, Problem> {
        let Some(Stop { place, .. }) = self.debug_stop() else {
            return self.history.run_mut().game.evaluate(text);
        };
        let expression = Expression::unchecked(text);
        self.replayer().probe(place, move |host, lua, calls| expression.json_in(host, lua, calls.first()))?
    }

    fn stack_json(&mut self) -> Result<Json, Problem> {
        let Some(stop) = self.debug_stop() else { return Ok(json!([])) };
        let frames = self.replayer().stack(stop.place)?;
        let files = self.latest_files();
        let frames = frames.into_iter().map(|(frame, location)| {
            let Site { file, line } = location.shown_in(&files);
            json!({ "file": file, "line": line, "name": frame.name })
        });
        Ok(frames.collect())
    }

    fn when_field(&mut self, entity: Option<EntityId>, field: &str) -> Result<(), Problem> {
        let place = self.debug_place();
        let watchpoint = match entity {
            Some(id) => Watchpoint::of_field(id, field, place.position.scene),
            None => {
                self.replayer().watchpoint(place, FrameId::default(), &format!("_G.game.state{field}"))?
            }
        };
        let notice = match self.go_to_last_change(watchpoint, place)? {
            Some(change) => change_notice(field, &change, &self.latest_files()),
            None => format!("nothing has changed {} before this", field.trim_start_matches('.')),
        };
        self.notices.notify(notice);
        Ok(())
    }

    fn log_json(&mut self, site: Site, expression: &str) -> Result<Json, Problem> {
        let at = Breakpoint::new(self.locate_line(site)?, None)?;
        let logpoint = Rc::new(Logpoint { at, expressions: vec![Expression::parse(expression)?] });
        let log = self
            .replayer()
            .log(logpoint, None, MAX_LOG_ENTRIES, |log, run| log.dropped == 0 && has_more(run))?;
        if log.dropped > 0 {
            let problem = Problem::new(format!("the line has run more than {MAX_LOG_ENTRIES} times"));
            return Err(
                problem.advise("use a breakpoint with a condition, or log a line that runs less often.")
            );
        }
        let entries = log.entries.into_iter().map(|mut entry| match entry.values.remove(0) {
            Ok(value) => json!({ "time": entry.seconds, "value": value }),
            Err(problem) => json!({ "time": entry.seconds, "value": null, "error": problem.message }),
        });
        Ok(entries.collect())
    }
}
