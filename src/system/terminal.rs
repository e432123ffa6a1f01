//! Printing to the terminal. What scripts print goes to stdout, and all else to stderr. A closed pipe is
//! not an error.

use std::io::Write;
use std::sync::OnceLock;

use crate::content::Problem;
use crate::game::Output;

#[derive(Clone, Copy, PartialEq)]
pub enum Stream {
    Stdout,
    Stderr,
}

static REDIRECT: OnceLock<fn(Stream, &str)> = OnceLock::new();

/// From now on, gives every line to `receiver` instead of printing it.
pub fn redirect(receiver: fn(Stream, &str)) {
    REDIRECT.get_or_init(|| receiver);
}

fn write_line(stream: Stream, line: &str) {
    let _ = match (REDIRECT.get(), stream) {
        (Some(receiver), _) => return receiver(stream, line),
        (None, Stream::Stdout) => writeln!(std::io::stdout().lock(), "{line}"),
        (None, Stream::Stderr) => writeln!(std::io::stderr().lock(), "{line}"),
    };
}

/// Prints to stdout.
pub fn print_line(line: &str) {
    write_line(Stream::Stdout, line);
}

/// Prints to stderr.
pub fn note(line: &str) {
    write_line(Stream::Stderr, line);
}

pub fn warn(problem: &Problem) {
    note(&format!("warning: {problem}"));
}

pub fn error(problem: &Problem) {
    note(&format!("error: {problem}"));
}

pub fn show(output: Vec<Output>, with_prints: bool) {
    for item in output {
        match item {
            Output::Print(line) if with_prints => print_line(&line),
            Output::Print(_) => {}
            Output::Warning(problem) => warn(&problem),
        }
    }
}
