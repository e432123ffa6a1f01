//! Replays takes one by one, and notes what happens in each.

use std::collections::BTreeMap;
use std::path::Path;

use glam::DVec2;

use super::unseen::Seen;
use super::{ChoiceCounts, ErrorGroup, Moment, OptionCount, Place, Spoken, Summary, TakeSummary, Visit};
use crate::content::Problem;
use crate::game::{Game, Setup};
use crate::lua::Site;
use crate::playtest::controlled_in;
use crate::recording::Run;
use crate::script::Observation;
use crate::syntax::FoundText;
use crate::system::read_take;
use crate::take::{Ending, Take};
use crate::world::{Input, LocalizedText, camera, cutscenes};

/// A tester who gives no input for this many seconds, outside a cutscene, is idle.
pub const IDLE_SECONDS: f64 = 10.0;
/// A command opens its take this many seconds before the moment.
const LEAD_SECONDS: f64 = 2.0;
/// A path gets a new point when it has gone this many pixels, and a new line when it jumps this many.
const PATH_STEP: f64 = 6.0;
const JUMP_DISTANCE: f64 = 120.0;
/// The most visits to a scene in which the entity that the player controls is looked for.
const MAX_SEARCHES: u32 = 3;

/// A choice's index in the summary, its options, and its call.
type OpenChoice = (usize, Vec<(u32, LocalizedText)>, Option<Site>);

pub struct Replayer {
    setup: Setup,
    /// The game's path, as it was typed.
    game: String,
    summary: Summary,
    seen: Seen,
    /// For each scene, the entity that the player controls, and how often it has been looked for.
    controlled: BTreeMap<String, (Option<String>, u32)>,
}

/// What is being followed in one visit to a scene.
struct Tracker {
    scene: usize,
    entity: Option<String>,
    /// How many of the scene's events have been read.
    events_read: usize,
    active_at: f64,
    choices: BTreeMap<u32, OpenChoice>,
}

fn quoted(word: &str) -> String {
    match cfg!(windows) {
        true => format!("\"{word}\""),
        false => shlex::try_quote(word).unwrap_or_default().into_owned(),
    }
}

fn position_of(game: &Game, name: Option<&str>) -> Option<DVec2> {
    let world = game.world();
    let id = name
        .and_then(|name| game.find(name))
        .map(|entity| entity.id)
        .or_else(|| camera::targets(world).next())?;
    Some(world.entities.world_pos(id))
}

fn extend_path(path: &mut Vec<Vec<DVec2>>, pos: DVec2) {
    let pos = pos.round();
    match path.last().and_then(|line| line.last()).map(|last| last.distance(pos)) {
        Some(..PATH_STEP) => {}
        Some(..JUMP_DISTANCE) => path.last_mut().into_iter().for_each(|line| line.push(pos)),
        _ => path.extend(pos.is_finite().then(|| vec![pos])),
    }
}

impl Replayer {
    pub fn new(setup: Setup, game: &Path) -> Replayer {
        let game = game.display().to_string();
        Replayer {
            setup,
            game,
            summary: Summary::default(),
            seen: Seen::default(),
            controlled: BTreeMap::new(),
        }
    }

    pub fn finish(mut self, texts: &[FoundText]) -> Summary {
        self.summary.choices.sort_by(|a, b| (&a.file, a.line).cmp(&(&b.file, b.line)));
        self.summary.errors.sort_by_key(|group| std::cmp::Reverse(group.moments.len()));
        Summary { unseen: self.seen.unseen(texts), ..self.summary }
    }

    /// A file that cannot be played is listed, and its problem is returned.
    pub fn add(&mut self, path: &Path) -> Result<(), Problem> {
        self.summary.takes.push(TakeSummary { file: path.display().to_string(), ..TakeSummary::default() });
        let (take, ending) = read_take(path).inspect_err(|problem| {
            self.current().error = Some(problem.message.clone());
            self.current().is_damaged = true;
        })?;
        if ending != Ending::Complete {
            self.current().warning = Some("This take is cut short.".to_owned());
        }
        self.replay(&take);
        Ok(())
    }

    fn current(&mut self) -> &mut TakeSummary {
        self.summary.takes.last_mut().expect("a take has been added")
    }

    fn visit(&mut self) -> &mut Visit {
        self.current().scenes.last_mut().expect("a scene has been entered")
    }

    fn moment(&mut self, time: f64) -> Moment {
        let take = self.current().file.clone();
        let from = (time - LEAD_SECONDS).max(0.0);
        Moment {
            command: format!("retake run {} --take {} --from {from:.2}", quoted(&self.game), quoted(&take)),
            take,
            time,
        }
    }

    fn replay(&mut self, take: &Take) {
        let mut run = Run::play_back(Setup { observes: true, ..self.setup.clone() }, take);
        let mut tracker = self.enter(&run, take, 0.0);
        let mut ticks_left = take.ticks();
        let mut began = 0.0;
        loop {
            let seconds = run.tick() as f64 / run.game.rate();
            self.visit().seconds = seconds;
            self.follow(&mut run, &mut tracker, began + seconds);
            // A chain of scenes that each leave at once ends with an error.
            if run.change_scene() {
                self.end_idling(&run, &mut tracker, began + seconds);
                began += seconds;
                run.enter_scene(|| false);
                tracker = self.enter(&run, take, began);
            } else if run.game.host.exit.is_some() || ticks_left == 0 {
                self.end_idling(&run, &mut tracker, began + seconds);
                break;
            } else {
                ticks_left -= 1;
                run.step();
            }
        }
        self.current().seconds = run.take.seconds();
        if run.has_diverged {
            self.current().warning =
                Some("This take plays differently here, so its later part may be wrong.".to_owned());
        }
        if let Some(problem) = run.game.fault() {
            self.add_error(problem, run.take.seconds());
        }
    }

    fn enter(&mut self, run: &Run, take: &Take, time: f64) -> Tracker {
        let (name, scene) = (run.game.scene().to_owned(), run.position().scene);
        let (known, searches) = self.controlled.entry(name.clone()).or_default();
        if known.is_none() && *searches < MAX_SEARCHES && scene < take.scenes.len() {
            *searches += 1;
            *known = run
                .game
                .host
                .settings
                .keep
                .clone()
                .or_else(|| controlled_in(self.setup.clone(), take, scene));
        }
        let entity = known.clone();
        let moment = self.moment(time);
        let visit = Visit {
            name,
            seconds: 0.0,
            moment,
            path: Vec::new(),
            idle: Vec::new(),
            missed_clicks: Vec::new(),
        };
        self.current().scenes.push(visit);
        Tracker { scene, entity, events_read: 0, active_at: time, choices: BTreeMap::new() }
    }

    /// Notes what the last tick did.
    fn follow(&mut self, run: &mut Run, tracker: &mut Tracker, time: f64) {
        run.game.take_output();
        for observation in run.game.host.services.observations.replace(Vec::new()).unwrap_or_default() {
            self.observe(observation, tracker, time);
        }
        if let Some(pos) = position_of(&run.game, tracker.entity.as_deref()) {
            extend_path(&mut self.visit().path, pos);
        }
        let events = &run.take.scenes[tracker.scene].events;
        let new_events = &events[std::mem::replace(&mut tracker.events_read, events.len())..];
        let has_input =
            new_events.iter().any(|(_, event)| event.input().is_some_and(|input| input.is_deliberate()));
        let held = &run.held_input;
        let is_holding = held.keys.iter().next().is_some()
            || held.pads.iter().any(|pad| Input::Pad(0, *pad).is_deliberate());
        if has_input || is_holding || cutscenes::has_bars(run.game.world()) {
            self.end_idling(run, tracker, time);
        }
    }

    fn end_idling(&mut self, run: &Run, tracker: &mut Tracker, time: f64) {
        let since = std::mem::replace(&mut tracker.active_at, time);
        if time - since >= IDLE_SECONDS {
            let pos = position_of(&run.game, tracker.entity.as_deref());
            let place = Place { pos, seconds: Some(time - since), moment: self.moment(since) };
            self.visit().idle.push(place);
        }
    }

    fn observe(&mut self, observation: Observation, tracker: &mut Tracker, time: f64) {
        let moment = self.moment(time);
        match observation {
            Observation::Line { speaker, content, site } => {
                self.seen.add(&content, site.as_ref(), 1);
                let text = content.rich.text.to_string();
                self.current().transcript.push(Spoken { time, speaker, text, command: moment.command });
            }
            Observation::Choice { prompt, options, site } => {
                let index = self.index_of_choice(&options, site.as_ref());
                options.iter().for_each(|(_, text)| self.count_of(index, text).offered += 1);
                tracker.choices.insert(prompt, (index, options, site));
            }
            Observation::Answer { prompt, position } => {
                let Some((index, options, site)) = tracker.choices.remove(&prompt) else { return };
                let Some((_, picked)) = options.iter().find(|(own, _)| *own == position) else { return };
                self.seen.add(picked, site.as_ref(), position as usize);
                self.count_of(index, picked).picks.push(moment);
            }
            Observation::MissedClick(pos) => {
                self.visit().missed_clicks.push(Place { pos: Some(pos), seconds: None, moment })
            }
        }
    }

    /// A choice is known by its file and most of its options. Its line may differ from take to take, and a helper
    /// offers many choices from one line.
    fn index_of_choice(&mut self, options: &[(u32, LocalizedText)], site: Option<&Site>) -> usize {
        let (file, line) = site.map_or(("", 0), |site| (&site.file[..], site.line));
        let is_same = |choice: &ChoiceCounts| {
            let is_known = |text: &str| choice.options.iter().any(|known| known.text == text);
            let shared = options.iter().filter(|(_, option)| is_known(&option.message.text)).count();
            choice.file == file && 2 * shared > options.len().min(choice.options.len())
        };
        let choices = &mut self.summary.choices;
        choices.iter().position(is_same).unwrap_or_else(|| {
            choices.push(ChoiceCounts { file: file.to_owned(), line, options: Vec::new() });
            choices.len() - 1
        })
    }

    fn count_of(&mut self, choice: usize, option: &LocalizedText) -> &mut OptionCount {
        let choice = &mut self.summary.choices[choice];
        let text = &*option.message.text;
        find_or_add(
            &mut choice.options,
            |it| it.text == text,
            || OptionCount { text: text.to_owned(), offered: 0, picks: Vec::new() },
        )
    }

    fn add_error(&mut self, problem: &Problem, time: f64) {
        self.current().error = Some(problem.headline());
        let moment = self.moment(time);
        let Problem { file, line, message, .. } = problem.clone();
        let is_same = |it: &ErrorGroup| it.file == problem.file && it.line == line;
        find_or_add(&mut self.summary.errors, is_same, || ErrorGroup {
            file,
            line,
            message,
            moments: Vec::new(),
        })
        .moments
        .push(moment);
    }
}

fn find_or_add<T>(list: &mut Vec<T>, is_wanted: impl Fn(&T) -> bool, new: impl FnOnce() -> T) -> &mut T {
    let index = list.iter().position(is_wanted).unwrap_or_else(|| {
        list.push(new());
        list.len() - 1
    });
    &mut list[index]
}
