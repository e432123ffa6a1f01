//! Telling the author what came of an edit: where it landed, what it changed, and what it left behind.

use std::time::{Duration, Instant};

use super::comparison::{Baseline, Comparison, Difference, Verdict};
use super::disk::DiskFiles;
use super::edits::{Edit, EditedFiles, Goal};
use super::history::History;
use super::keeper::Keeper;
use super::notices::Notices;
use super::notices::Offer;
use super::tracks::TrackState;
use super::{Command, Mark, Playtest, Purpose};
use crate::content::SETTINGS;
use crate::lua::Site;
use crate::reload::Reloaded;
use crate::system::terminal;

/// How long the notice of an edit waits for its comparison: when the author wants to see this moment again, and when the
/// game is to go to the first change.
const SHORT_WAIT: Duration = Duration::from_millis(50);
const LONG_WAIT: Duration = Duration::from_millis(400);
/// The time that a frame spends on the rest of a comparison, while the game plays and while it stands still.
const SLICE_IN_PLAY: Duration = Duration::from_millis(4);
const SLICE_IN_PAUSE: Duration = Duration::from_millis(40);

/// A comparison that goes on after its edit's notice.
pub struct LateComparison {
    comparison: Comparison,
    /// The saved files, in words.
    files: String,
    /// The history's count of changes. Another change ends the comparison.
    changes: u64,
    /// If the game is to go to the first change: the history's counts of rewrites and inputs, which must stay the same.
    goes_there: Option<(u64, u64)>,
    /// Copying a large world takes long, so it is not done in every frame.
    rests_until: Instant,
}

/// What is known of an edit's effect when its notice is given.
enum Finding {
    /// There was no earlier world to compare with.
    Unknown,
    NothingYet,
    Exact(Verdict),
    /// The comparison goes on, and may find an earlier change than this one.
    Partial(Option<Difference>),
}

impl Playtest {
    /// Says what an edit has changed, now that its replay is over.
    pub(super) fn finish_edit(&mut self, mut edit: Edit) {
        let mut news = String::new();
        if matches!(edit.files, EditedFiles::TodaysAfterError(_)) {
            news += "; replayed the whole scene with your current files, because the older versions caused an error";
        }
        let offer = offer_to_keep(&mut self.history, &mut self.keeper, &edit);
        let finding = match edit.before.take() {
            Some(_) if edit.from > edit.aim => Finding::NothingYet,
            Some(before) if edit.at.tick == 0 || before.from < before.end => self.compare(&edit, before),
            _ => Finding::Unknown,
        };
        match &finding {
            Finding::Unknown => {}
            Finding::NothingYet => news += "; nothing differs so far",
            Finding::Exact(verdict) => {
                news += &format!("; {}", conclude(&mut self.history, &mut self.keeper, &self.tracks, verdict))
            }
            Finding::Partial(Some(change)) => news += &format!("; a {}", describe(&self.history, change)),
            Finding::Partial(None) => news += "; still comparing",
        }
        let offer = offer.or_else(|| offer_to_revisit(&mut self.history, &mut self.disk, &edit, &mut news));
        tell_of_reload(&mut self.history, &mut self.notices, &edit, &news, offer);
        tell_of_what_is_left(&mut self.notices, &edit.reloaded);
        self.history.save();
        if let (Finding::Exact(verdict), Goal::FirstChange) = (finding, edit.goal) {
            self.go_to_change(&verdict);
        }
    }

    fn go_to_change(&mut self, verdict: &Verdict) {
        if let Verdict::Differs(change) = verdict {
            self.input.forget_input();
            self.replay_to(change.tick.saturating_sub(1), Purpose::Seek);
        }
    }

    /// Compares for as long as the author may be kept waiting, and leaves the rest for later frames.
    fn compare(&mut self, edit: &Edit, mut before: Baseline) -> Finding {
        // At a scene's start there is no tick before the edit.
        let same = before.timeline.take.locate(before.from);
        if same.tick > 0 {
            before.timeline.snapshots.share(&self.history.snapshots, same);
        }
        let second = before.differing_second(self.history.run());
        let last = second.as_ref().map_or(self.history.now().min(before.end), |second| *second.end());
        let wait = if edit.goal == Goal::FirstChange { LONG_WAIT } else { SHORT_WAIT };
        let mut comparison = Comparison::new(before.timeline.clone(), before.from..=last);
        let finding = self.history.borrow_run(|run, new| {
            // Most edits differ at once, so the old world is first played only a little way.
            let mut slices = [wait / 16, wait / 4, wait].into_iter();
            if let Some(verdict) = slices.find_map(|slice| comparison.advance(run, new, slice)) {
                return Finding::Exact(verdict);
            }
            match second
                .and_then(|ticks| Comparison::new(before.timeline, ticks).advance(run, new, Duration::MAX))
            {
                Some(Verdict::Differs(change)) => Finding::Partial(Some(change)),
                _ => Finding::Partial(None),
            }
        });
        if let Some(Finding::Partial(_)) = finding {
            let (files, changes) = (edit.saved.in_words(), self.history.changes);
            let goes_there =
                (edit.goal == Goal::FirstChange).then(|| (self.history.rewrites(), self.history.inputs()));
            self.comparison =
                Some(LateComparison { comparison, files, changes, goes_there, rests_until: Instant::now() });
        }
        finding.unwrap_or(Finding::Unknown)
    }

    /// Works on a comparison that has outlasted its notice, and tells its result in a second line.
    pub(super) fn continue_comparison(&mut self) {
        let Some(mut late) = self.comparison.take().filter(|late| late.changes == self.history.changes)
        else {
            return;
        };
        let began = Instant::now();
        let slice = if self.is_playing() { SLICE_IN_PLAY } else { SLICE_IN_PAUSE };
        let is_due = late.rests_until <= began;
        match is_due
            .then(|| self.history.borrow_run(|run, new| late.comparison.advance(run, new, slice)))
            .flatten()
            .flatten()
        {
            Some(verdict) => {
                let conclusion = conclude(&mut self.history, &mut self.keeper, &self.tracks, &verdict);
                self.notices.notify(format!("compared {}: {conclusion}", late.files));
                if late.goes_there == Some((self.history.rewrites(), self.history.inputs())) {
                    self.go_to_change(&verdict);
                }
            }
            None => {
                if is_due && self.is_playing() {
                    late.rests_until = Instant::now() + 4 * began.elapsed().saturating_sub(slice);
                }
                self.comparison = Some(late);
            }
        }
    }

    /// The files that this moment has used, and has in another form than today's.
    pub fn old_code(&self) -> Vec<String> {
        // An edit that has landed at a loop's start is in the loop's first tick.
        if self.history.is_playback()
            || self.pace.looped.as_ref().is_some_and(|looped| looped.start == self.history.now())
        {
            return Vec::new();
        }
        let names = self.disk.files.since(self.history.game().files()).into_keys();
        names.filter(|name| name == SETTINGS || self.history.game().has_used(name)).collect()
    }

    pub(super) fn tell_of_old_code(&mut self) {
        let names = self.old_code();
        if !names.is_empty() && names != self.disk.told_as_old {
            let names = names.join(", ");
            terminal::note(&format!(
                "this moment is shown with old code of {names}: F5 replays it with today's"
            ));
        }
        self.disk.told_as_old = names;
    }
}

pub fn tell_of_reload(
    history: &mut History,
    notices: &mut Notices,
    edit: &Edit,
    news: &str,
    offer: Option<Offer>,
) {
    let seconds = |tick: u64| history.seconds_at(tick);
    let take = &history.run().take;
    let mut place = edit.place.clone();
    if edit.at.tick > 0 && edit.at < edit.aim {
        place += &format!(" ({:.1} s)", seconds(take.tick_of(edit.at)));
    }
    if edit.from > edit.aim {
        place += ", with no replay, since the changed code has not run yet";
    } else if edit.at < edit.aim && edit.goal == Goal::SameMoment {
        place += &format!(", replayed to {:.1} s", seconds(history.now()));
        if edit.from > edit.at {
            place += &format!(" from {:.1} s", seconds(take.tick_of(edit.from)));
        }
    }
    notices.notify_of_reload(&edit.saved, &place, news, offer);
}

fn describe(history: &History, Difference { tick, subject }: &Difference) -> String {
    format!("change at {:.2} s: {} {}", history.seconds_at(*tick), subject.label, subject.description)
}

/// Acts on the result of a comparison, and puts it in words.
fn conclude(history: &mut History, keeper: &mut Keeper, tracks: &TrackState, verdict: &Verdict) -> String {
    match verdict {
        Verdict::Differs(change) => {
            history.mark(history.whole_take().locate(change.tick), Mark::Change);
            format!("first {}", describe(history, change))
        }
        Verdict::Same => {
            if !history.has_future() {
                keeper.forget_really_played_if_unchanged(&history.run().take);
            }
            if tracks.has_unplayed_clips(history) { "nothing differs so far" } else { "nothing differs" }
                .to_owned()
        }
    }
}

/// If the edit has moved the entity that the player controls, offers to put that back.
fn offer_to_keep(history: &mut History, keeper: &mut Keeper, edit: &Edit) -> Option<Offer> {
    let before = edit.before.as_ref().filter(|it| it.end == history.now() && keeper.name.is_none())?;
    let has_moved =
        |(name, pos): &&(String, [f64; 2])| history.game().find(name).is_some_and(|it| it.pos() != *pos);
    let moved: Vec<&String> = before.places.iter().filter(has_moved).map(|(name, _)| name).collect();
    let name = (!moved.is_empty()).then(|| keeper.controlled.find(history))??;
    let command = Command::Keep(Some(name.as_str().into()));
    moved.contains(&&name).then(|| Offer { label: format!("Keep {name} where it went"), command })
}

/// If the saved file is a cutscene that played in an earlier scene, offers to go there.
fn offer_to_revisit(
    history: &mut History,
    disk: &mut DiskFiles,
    edit: &Edit,
    news: &mut String,
) -> Option<Offer> {
    let is_saved = |file: &str| edit.at == edit.aim && edit.saved.names.iter().any(|name| name == file);
    let began = history.earlier_playback(is_saved)?;
    let take = &history.run().take;
    let scene = &take.scenes[began.scene].start.scene;
    *news +=
        &format!("; it played in the scene \"{scene}\" at {:.1} s", history.seconds_at(take.tick_of(began)));
    disk.revisit = Some((began, edit.saved.names.clone()));
    Some(Offer { label: "Go there".to_owned(), command: Command::Revisit })
}

/// Tells of what the edit could not reach in the running scene.
fn tell_of_what_is_left(notices: &mut Notices, reloaded: &Reloaded) {
    let what = match &reloaded.old_code {
        _ if reloaded.start_is_outdated => {
            "a behavior's start has already run with the old code or values".to_owned()
        }
        Some(Site { file, line }) => {
            format!("the old code of the function that was at {file}:{line} is still in use")
        }
        None => return,
    };
    let offer = Offer { label: "Replay".to_owned(), command: Command::Replay };
    notices.notify_and_offer(format!("{what}: F5 replays the scene"), Some(offer));
}
