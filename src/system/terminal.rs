//! Printing to the terminal. What scripts print goes to stdout, and all else to stderr. A closed pipe is
//! not an error.

use std::io::Write;

use crate::content::Problem;
use crate::game::Output;

/// Prints to stdout.
pub fn print_line(line: &str) {
    let _ = writeln!(std::io::stdout().lock(), "{line}");
}

/// Prints to stderr.
pub fn note(line: &str) {
    let _ = writeln!(std::io::stderr().lock(), "{line}");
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
