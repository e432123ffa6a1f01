//! Running a take as a test. The take holds the scripts that it was played with, and those run beside the
//! current scripts, tick by tick.

use super::start::{play, warn_of_truncation};
use crate::content::{Files, Problem};
use crate::game::{Game, Output, Setup};
use crate::recording::{Feed, Run};
use crate::system::{Folder, Recorder, read_take, terminal};
use crate::take::{Ending, Event, Position, Take};
use crate::world::{REVEAL, RULES};

const HELP: &str = "if the change is meant, `retake test --accept` renews the take.";
/// The minimum extra time for which a take that ended in an error is played.
const MIN_EXTRA_SECONDS: f64 = 10.0;

/// Describes the first difference between two worlds.
fn difference(was: &Game, now: &Game) -> Option<String> {
    let differs = was.hash() != now.hash() && now.summary(false).difference(&was.summary(false)).is_some();
    let subject = differs.then(|| now.summary(true).difference(&was.summary(true)))??;
    Some(format!("{} {}", subject.label, subject.description))
}

/// The run that the current scripts are compared with. If the take has edits or `keep`, no single set of
/// files gives what was played, so the run uses the take's input with its final files, and ignores `keep`.
fn reference_run(setup: &Setup, take: &mut Take) -> Run {
    let is_plain = take.scenes.iter().enumerate().all(|(index, scene)| {
        let is_change = |event: &Event| matches!(event, Event::Edit(_) | Event::Keep(_));
        scene.events.iter().all(|(tick, event)| !is_change(event) || (index, *tick) == (0, 0))
    });
    if !is_plain {
        take.mark_unplayed(Position::default());
        take.land_all(Position::default(), &take.files_before(Position::END));
        take.end_keep(Position::default());
    }
    Run::play_back(setup.clone(), take)
}

pub fn run(setup: &Setup, folder: &Folder, files: &Files, file: &str, accept: bool) -> Result<(), Problem> {
    let path = folder.root.join(file);
    let (mut take, ending) =
        read_take(&path).map_err(|problem| Problem { file: file.to_owned(), ..problem })?;
    if ending == Ending::Truncated {
        warn_of_truncation(&path, &take);
    }
    let mut expected = reference_run(setup, &mut take);
    let seconds = take.seconds();
    let base_files = if accept { folder.files().base } else { files.base.clone() };
    let mut actual =
        Run::new(setup.clone(), base_files, take.scenes[0].start.clone(), Feed::inputs_of(&take));
    actual.records_hashes = accept;
    play(&mut actual, seconds, |actual| {
        actual.game.take_output();
        catch_up(&mut expected, actual.take.ticks());
        let failure = find_failure(&expected, actual, seconds).filter(|_| !accept);
        failure.map_or(Ok(()), |why| Err(Problem::in_file(file, why).advise(HELP)))
    })?;
    actual.record_hash();
    let accepted = actual.take.clone();
    catch_up(&mut expected, take.ticks());
    if expected.game.fault().is_some() && !expected.has_diverged {
        check_error_is_gone(&mut actual, seconds)?;
    }
    if accept {
        no_longer_reached(&take, &accepted).into_iter().for_each(|what| {
            terminal::warn(&Problem::in_file(file, format!("this take no longer reaches {what}")));
        });
        let mut recorder = Recorder::new(path);
        recorder.save(&accepted).and_then(|()| recorder.end())?;
    }
    Ok(())
}

/// Plays on past the take's end with no more input, since a change may only have delayed the error.
fn check_error_is_gone(actual: &mut Run, seconds: f64) -> Result<(), Problem> {
    play(actual, seconds + seconds.max(MIN_EXTRA_SECONDS), |run| {
        run.game.take_output();
        Ok(())
    })
}

/// Describes the first scene and the first choice of `old` that `new` lacks.
fn no_longer_reached(old: &Take, new: &Take) -> Vec<String> {
    fn first_missing<T: PartialEq>(old: Vec<T>, new: Vec<T>) -> Option<T> {
        let mut new = new.into_iter();
        old.into_iter().find(|old| !new.any(|new| new == *old))
    }
    let scenes = |take: &Take| take.scenes.iter().map(|scene| scene.start.scene.clone()).collect();
    let picks = |take: &Take| -> Vec<_> {
        let events = take.scenes.iter().flat_map(|scene| &scene.events);
        let answers =
            events.filter_map(|(_, event)| if let Event::Answer(it) = event { Some(it) } else { None });
        answers
            .filter(|answer| !matches!(answer.option, 0 | REVEAL))
            .map(|answer| answer.text.clone())
            .collect()
    };
    let scene = first_missing(scenes(old), scenes(new)).map(|name| format!("the scene \"{name}\""));
    // An option that has been reworded is still reached.
    let choice = first_missing(picks(old), picks(new)).filter(|_| picks(new).len() < picks(old).len());
    scene.into_iter().chain(choice.map(|text| format!("the choice at which {text:?} was picked"))).collect()
}

/// Runs `expected` up to `ticks`. Of its output, only the warning that it has diverged is shown.
fn catch_up(expected: &mut Run, ticks: u64) {
    let had_diverged = expected.has_diverged;
    while expected.take.ticks() < ticks && expected.game.host.exit.is_none() {
        expected.step();
        if expected.take.ticks() < ticks {
            expected.follow_scene_changes();
        }
    }
    let mut output = expected.game.take_output();
    if expected.has_diverged && !had_diverged && expected.take.rules != RULES {
        terminal::show(
            output.pop().filter(|last| matches!(last, Output::Warning(_))).into_iter().collect(),
            false,
        );
    }
    expected.follow_scene_changes();
}

/// Why the test fails at this tick, if it does. Once the take's own scripts have stopped at an error, the
/// current scripts only have to run without an error.
fn find_failure(expected: &Run, actual: &Run, length: f64) -> Option<String> {
    let seconds = actual.take.seconds();
    match expected.game.fault() {
        _ if actual.game.fault().is_some() => None,
        Some(fault) => {
            expected.has_diverged.then(|| format!("the take's own scripts stop: {}", fault.headline()))
        }
        None => match difference(&expected.game, &actual.game) {
            Some(how) => Some(format!("at {seconds:.3} s (tick {}), {how}", actual.tick())),
            None if actual.game.has_quit() && !expected.game.has_quit() && seconds < length - 1e-9 => {
                Some(format!("at {seconds:.3} s the game quits, and it did not"))
            }
            None => None,
        },
    }
}
