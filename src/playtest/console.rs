//! The console: reads one command per line from stdin, and prints one line to stdout when each command is
//! done.

use std::io::BufRead;
use std::sync::mpsc::{Receiver, TryRecvError, sync_channel};

use glam::DVec2;
use serde_json::Value as Json;

use super::debugger::DebugCommand;
use super::history::History;
use super::{Command, Playtest};
use crate::content::{Key, Problem, did_you_mean};
use crate::game::Output;
use crate::system::terminal;
use crate::world::UserInput;

/// Each command with its arguments.
const USAGES: [&str; 20] = [
    "status",
    "play",
    "pause",
    "quit",
    "seek SECONDS",
    "advance SECONDS",
    "press KEY",
    "release KEY",
    "click X Y",
    "= EXPRESSION",
    "! CODE",
    "loop FROM TO, or loop off",
    "keep NAME, or keep off",
    "beats",
    "why NAME",
    "replay",
    "restart",
    "revisit",
    "open TAKE",
    "snapshots",
];
/// The limit on commands that are executed before the game runs again.
const MAX_COMMANDS_AT_ONCE: usize = 256;

pub struct Console {
    lines: Receiver<String>,
    /// The command that has been started and not answered yet.
    pending: Option<Command>,
    is_closed: bool,
}

impl Console {
    pub fn on_stdin() -> Console {
        let (sender, lines) = sync_channel(MAX_COMMANDS_AT_ONCE);
        std::thread::spawn(move || {
            let lines = std::io::stdin().lock().split(b'\n').map_while(Result::ok);
            lines
                .map(|line| encoding_rs::UTF_8.decode(&line).0.into_owned())
                .try_for_each(|line| sender.send(line))
        });
        Console { lines, pending: None, is_closed: false }
    }

    /// Whether stdin has ended, and all its commands have been executed.
    pub fn is_closed(&self) -> bool {
        self.is_closed
    }

    /// Answers the pending command when the playtest ends: `quit` succeeds, and any other command fails.
    pub fn close(&mut self) {
        match self.pending.take() {
            Some(Command::Quit) => print_answer(Ok(None)),
            Some(_) => print_answer(Err(Problem::new("the playtest has ended"))),
            None => {}
        }
    }
}

/// Puts a space before any line that a script prints which could be mistaken for an answer.
pub fn escape_answer_lookalikes(output: &mut Output) {
    let looks_like_answer = |line: &str| matches!(line.split([' ', '\r']).next(), Some("ok" | "error"));
    if let Output::Print(text) = output {
        let lines =
            text.split('\n').map(|line| format!("{}{line}", if looks_like_answer(line) { " " } else { "" }));
        *text = lines.collect::<Vec<_>>().join("\n");
    }
}

fn print_answer(outcome: Result<Option<Json>, Problem>) {
    terminal::print_line(&format_answer(outcome));
}

pub fn format_answer(outcome: Result<Option<Json>, Problem>) -> String {
    match outcome {
        Ok(None) => "ok".to_owned(),
        Ok(Some(value)) => format!("ok {value}"),
        Err(problem) => {
            let help = problem.help.as_ref().map_or(String::new(), |help| format!("; {help}"));
            format!("error {}{help}", problem.headline()).replace(['\n', '\r'], " ")
        }
    }
}

fn number(word: &str, what: &str, is_valid: impl Fn(f64) -> bool) -> Result<f64, Problem> {
    word.parse()
        .ok()
        .filter(|number| is_valid(*number))
        .ok_or_else(|| Problem::new(format!("expected {what}, got \"{word}\"")))
}

pub fn parse(line: &str, history: &History) -> Result<Command, Problem> {
    let line = line.trim();
    let end =
        if line.starts_with(['=', '!']) { 1 } else { line.find(char::is_whitespace).unwrap_or(line.len()) };
    let name = &line[..end];
    let rest = line[end..].trim_start();
    let seconds = |word| number(word, "seconds from 0 to 1e9", |it| (0.0..=1e9).contains(&it));
    let tick = |word| seconds(word).map(|seconds| history.tick_at(seconds));
    let coordinate = |word| number(word, "a number within ±1e15", |it| it.abs() <= 1e15);
    let key = |word: &str| {
        let unknown = || {
            Problem::new(format!("there is no key \"{word}\"")).help(did_you_mean(word, "keys", Key::names()))
        };
        Key::named(word).ok_or_else(unknown)
    };
    Ok(match (name, &rest.split_whitespace().collect::<Vec<_>>()[..]) {
        ("status", []) => Command::Status,
        ("snapshots", []) => Command::Snapshots,
        ("play", []) => Command::Play,
        ("pause", []) => Command::Pause,
        ("quit", []) => Command::Quit,
        ("seek", [time]) => Command::Seek(tick(time)?),
        ("advance", [time]) => Command::Advance(seconds(time)?),
        ("press", [name]) => Command::Input(UserInput::Press(key(name)?)),
        ("release", [name]) => Command::Input(UserInput::Release(key(name)?)),
        ("click", [x, y]) => {
            Command::Input(UserInput::Click(Key::MOUSE_LEFT, DVec2::new(coordinate(x)?, coordinate(y)?)))
        }
        ("=", [_, ..]) => Command::Evaluate(rest.to_owned()),
        ("!", [_, ..]) => Command::Run(rest.into()),
        ("loop", ["off"]) => Command::Loop(None),
        ("loop", [from, to]) => Command::Loop(Some((tick(from)?, tick(to)?))),
        ("keep", ["off"]) => Command::Keep(None),
        ("keep", [_, ..]) => Command::Keep(Some(rest.into())),
        ("beats", []) => Command::Beats,
        ("why", [_, ..]) => Command::Why(rest.to_owned()),
        ("replay", []) => Command::Replay,
        ("restart", []) => Command::Restart,
        ("revisit", []) => Command::Revisit,
        ("open", [_, ..]) => Command::Open(rest.into()),
        _ => Command::Debug(DebugCommand::parse(name, rest).ok_or_else(|| usage_error(name))?),
    })
}

fn usage_error(name: &str) -> Problem {
    let usages = || USAGES.iter().chain(&DebugCommand::USAGES);
    let names = usages().map(|usage| usage.split(' ').next().unwrap_or(usage));
    match usages().zip(names.clone()).find(|(_, known)| *known == name) {
        Some((usage, _)) => Problem::new(format!("expected {usage}")),
        None => Problem::new(format!("there is no command \"{name}\""))
            .help(did_you_mean(name, "commands", names)),
    }
}

impl Playtest {
    /// Executes a line from the console panel. The answer does not wait for a command that takes time.
    pub fn execute_line(&mut self, line: &str) -> String {
        format_answer(parse(line, &self.history).and_then(|command| self.execute(command)))
    }

    /// Answers the finished command and starts the next, until a command takes time or none is left.
    pub(super) fn poll_console(&mut self) {
        for _ in 0..MAX_COMMANDS_AT_ONCE {
            let is_busy = self.is_busy() || self.pacing.quit_requested;
            let Some(console) = self.console.as_mut().filter(|_| !is_busy) else { return };
            if let Some(command) = console.pending.take() {
                self.pacing.fast_forward.take_if(|fast_forward| !fast_forward.is_silent);
                self.history.save();
                let can_stop_at_fault = matches!(command, Command::Advance(_) | Command::Seek(_));
                print_answer(if can_stop_at_fault { self.check_no_fault().map(|()| None) } else { Ok(None) });
                continue;
            }
            match console.lines.try_recv() {
                Ok(line) => self.begin_command(&line),
                Err(error) => {
                    console.is_closed = error == TryRecvError::Disconnected;
                    return;
                }
            }
        }
    }

    fn begin_command(&mut self, line: &str) {
        let begun =
            parse(line, &self.history).and_then(|command| Ok((self.execute(command.clone())?, command)));
        match (begun, &mut self.console) {
            (Ok((None, command)), Some(console)) => console.pending = Some(command),
            (begun, _) => {
                // A client that has asked for the take's path must find the whole take there.
                self.history.save();
                print_answer(begun.map(|(value, _)| value));
            }
        }
    }
}
