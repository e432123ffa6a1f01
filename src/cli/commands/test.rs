//! `retake test`: running a game's Lua tests and takes.

use std::io::IsTerminal;
use std::path::PathBuf;
use std::rc::Rc;
use std::time::Instant;

use super::{Failure, start, test_take};
use crate::builder::Builder;
use crate::content::{Problem, Source};
use crate::game::{Output, Setup, list_tests, run_test};
use crate::system::terminal;

#[derive(clap::Args)]
pub struct Test {
    /// The game's folder
    #[arg(default_value = ".")]
    game: PathBuf,
    /// Run only the tests whose name or file has this in it
    filter: Option<String>,
    /// Renew what the takes expect, from today's scripts
    #[arg(long)]
    accept: bool,
    /// Run each tick twice, from a snapshot, and fail if the two differ
    #[arg(long)]
    sync_test: bool,
}

#[derive(Default)]
struct Report {
    passed: usize,
    failures: Vec<(String, Problem)>,
    /// The file whose heading was printed last.
    file: String,
}

fn colored(code: u8, text: &str) -> String {
    let is_wanted = std::io::stdout().is_terminal() && std::env::var_os("NO_COLOR").is_none();
    if is_wanted { format!("\x1b[{code}m{text}\x1b[0m") } else { text.to_owned() }
}

impl Report {
    fn run(&mut self, file: &str, name: &str, test: impl FnOnce(&mut Vec<Output>) -> Result<(), Problem>) {
        if self.file != file {
            self.file = file.to_owned();
            terminal::print_line(&colored(1, file));
        }
        let began = Instant::now();
        let mut output = Vec::new();
        let outcome = test(&mut output);
        terminal::show(output, true);
        let mark = if outcome.is_ok() { colored(32, "ok  ") } else { colored(31, "FAIL") };
        terminal::print_line(&format!(
            "  {mark} {name} {}",
            colored(2, &format!("({} ms)", began.elapsed().as_millis()))
        ));
        match outcome {
            Ok(()) => self.passed += 1,
            Err(problem) => self.failures.push((name.to_owned(), problem)),
        }
    }
}

impl Test {
    pub(super) fn run(mut self, host: &Builder) -> Result<(), Failure> {
        // Inside a game's folder, a single argument that is not a folder is the filter.
        if self.filter.is_none()
            && !self.game.exists()
            && host.path.join("tests").is_dir()
            && self.game.components().count() == 1
        {
            self.filter =
                Some(std::mem::replace(&mut self.game, host.path.clone()).to_string_lossy().into_owned());
        }
        let folder = start::open(&self.game)?;
        let setup = Setup { sync_test: self.sync_test, ..host.setup(Rc::new(folder.clone()), None) };
        let files = folder.files();
        let wanted = |text: &str| self.filter.as_ref().is_none_or(|filter| text.contains(filter));
        let mut report = Report::default();
        for file in folder.list("tests") {
            if file.to_lowercase().ends_with(".take") && wanted(&file) {
                let name =
                    if self.accept { "accepted as it plays today" } else { "plays as it was recorded" };
                report.run(&file, name, |_| {
                    test_take::run(
                        &host.setup(Rc::new(folder.clone()), None),
                        &folder,
                        &files,
                        &file,
                        self.accept,
                    )
                });
            } else if file.to_lowercase().ends_with("_test.lua") {
                match list_tests(&setup, &files, &file) {
                    Err(problem) => report.run(&file, "the file loads", |_| Err(problem)),
                    Ok(cases) => {
                        for case in
                            cases.iter().enumerate().filter(|(_, case)| wanted(&file) || wanted(&case.name))
                        {
                            report.run(&file, &case.1.name, |output| {
                                run_test(&setup, &files, &file, case, output)
                            });
                        }
                    }
                }
            }
        }
        for (name, problem) in &report.failures {
            terminal::print_line(&format!("\n{} {name}\n{problem}", colored(31, "FAIL")));
        }
        terminal::print_line(&format!("\n{} passed, {} failed", report.passed, report.failures.len()));
        match (report.passed, &report.failures[..], &self.filter) {
            (0, [], Some(filter)) => {
                Err(Problem::new(format!("no test has \"{filter}\" in its name or file")).into())
            }
            (0, [], None) => {
                terminal::warn(
                    &Problem::new("there are no tests")
                        .advise("write tests/NAME_test.lua, or copy a take into tests/."),
                );
                Ok(())
            }
            (_, [], _) => Ok(()),
            _ => Err(Failure::Reported),
        }
    }
}
