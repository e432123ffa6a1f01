//! Reporting an edit's result to the author: where the edit landed, what it changed, and what it could not
//! update.

use std::time::{Duration, Instant};

use super::comparison::{Baseline, Comparison, ComparisonResult, Difference, differing_second};
use super::disk::DiskFiles;
use super::edits::{Edit, EditedFiles, Goal};
use super::history::History;
use super::keep::KeepState;
use super::notices::{Notices, Offer};
use super::tracks::TrackState;
use super::{Command, Mark, Playtest, Purpose};
use crate::content::SETTINGS;
use crate::lua::Site;
use crate::reload::Reloaded;
use crate::system::terminal;

/// How long an edit's notice waits for the comparison: `SHORT_WAIT` for `Goal::SameMoment`, and `LONG_WAIT`
/// for `Goal::FirstChange`.
const SHORT_WAIT: Duration = Duration::from_millis(50);
const LONG_WAIT: Duration = Duration::from_millis(400);
/// The time that a frame spends on the rest of a comparison, while the game plays and while it is paused.
const SLICE_IN_PLAY: Duration = Duration::from_millis(4);
const SLICE_IN_PAUSE: Duration = Duration::from_millis(40);

/// A comparison that continues after its edit's notice.
pub struct LateComparison {
    comparison: Comparison,
    /// The saved files, in words.
    files: String,
    /// The history's `change_count`. Another change ends the comparison.
    change_count: u64,
    /// If the game is to seek to the first change: the history's `rewrite_count` and `input_count`, which
    /// must not change.
    seek_if_counts_are: Option<(u64, u64)>,
    /// Copying a large world is slow, so the comparison does not run in every frame.
    next_update: Instant,
}

/// What is known of an edit's effect when its notice is given.
enum Finding {
    /// There was no earlier world to compare with.
    Unknown,
    NothingYet,
    Exact(ComparisonResult),
    /// The comparison continues, and may find an earlier change than this one.
    Partial(Option<Difference>),
}

impl Playtest {
    /// Reports what an edit has changed, once its replay is over.
    pub(super) fn finish_edit(&mut self, mut edit: Edit) {
        let mut details = String::new();
        if matches!(edit.files, EditedFiles::AllCurrentAfterError(_)) {
            details += "; replayed the whole scene with your current files, because the older versions caused an error";
        }
        let offer = offer_to_keep(&mut self.history, &mut self.keep, &edit);
        let finding = match edit.baseline.take() {
            Some(_) if edit.from > edit.return_to => Finding::NothingYet,
            Some(baseline) if edit.at.tick == 0 || baseline.from < baseline.end => {
                self.compare(&edit, baseline)
            }
            _ => Finding::Unknown,
        };
        match &finding {
            Finding::Unknown => {}
            Finding::NothingYet => details += "; nothing differs so far",
            Finding::Exact(result) => {
                details += &format!("; {}", conclude(&mut self.history, &mut self.keep, &self.tracks, result))
            }
            Finding::Partial(Some(change)) => {
                details += &format!("; a {}", describe_change(&self.history, change))
            }
            Finding::Partial(None) => details += "; still comparing",
        }
        let offer = offer.or_else(|| offer_to_revisit(&self.history, &mut self.disk, &edit, &mut details));
        report_reload(&self.history, &mut self.notices, &edit, &details, offer);
        report_stale_code(&mut self.notices, &edit.reloaded);
        self.history.save();
        if let (Finding::Exact(result), Goal::FirstChange) = (finding, edit.goal) {
            self.go_to_change(&result);
        }
    }

    fn go_to_change(&mut self, result: &ComparisonResult) {
        if let ComparisonResult::Differs(change) = result {
            self.input.clear_pending();
            self.replay_to(change.tick.saturating_sub(1), Purpose::Seek);
        }
    }

    /// Compares for as long as the notice may wait, and leaves the rest for later frames.
    fn compare(&mut self, edit: &Edit, mut baseline: Baseline) -> Finding {
        // At a scene's start there is no tick before the edit.
        let last_same = baseline.timeline.take.locate(baseline.from);
        if last_same.tick > 0 {
            baseline.timeline.snapshots.share_snapshot_from(&self.history.snapshots, last_same);
        }
        let span = baseline.differing_span(self.history.run());
        let last = span.as_ref().map_or(self.history.now().min(baseline.end), |span| *span.end());
        let wait = if edit.goal == Goal::FirstChange { LONG_WAIT } else { SHORT_WAIT };
        let mut comparison = Comparison::new(baseline.timeline.clone(), baseline.from..=last);
        let finding = self.history.borrow_run(|run, new| {
            // Most edits differ at once, so the old world is first played only a little way.
            let mut slices = [wait / 16, wait / 4, wait].into_iter();
            if let Some(result) = slices.find_map(|slice| comparison.advance(run, new, slice)) {
                return Finding::Exact(result);
            }
            match span
                .map(|ticks| differing_second(run, [&baseline.timeline, new], ticks))
                .and_then(|ticks| Comparison::new(baseline.timeline, ticks).advance(run, new, Duration::MAX))
            {
                Some(ComparisonResult::Differs(change)) => Finding::Partial(Some(change)),
                _ => Finding::Partial(None),
            }
        });
        if let Some(Finding::Partial(_)) = finding {
            let files = edit.saved.summary();
            let change_count = self.history.change_count;
            let seek_if_counts_are = (edit.goal == Goal::FirstChange)
                .then(|| (self.history.rewrite_count(), self.history.input_count()));
            self.comparison = Some(LateComparison {
                comparison,
                files,
                change_count,
                seek_if_counts_are,
                next_update: Instant::now(),
            });
        }
        finding.unwrap_or(Finding::Unknown)
    }

    /// Continues a comparison that has outlasted its notice, and reports the result in a second notice.
    pub(super) fn continue_comparison(&mut self) {
        let Some(mut late) =
            self.comparison.take().filter(|late| late.change_count == self.history.change_count)
        else {
            return;
        };
        let began = Instant::now();
        let slice = if self.is_playing() { SLICE_IN_PLAY } else { SLICE_IN_PAUSE };
        let is_due = late.next_update <= began;
        match is_due
            .then(|| self.history.borrow_run(|run, new| late.comparison.advance(run, new, slice)))
            .flatten()
            .flatten()
        {
            Some(result) => {
                let conclusion = conclude(&mut self.history, &mut self.keep, &self.tracks, &result);
                self.notices.notify(format!("compared {}: {conclusion}", late.files));
                if late.seek_if_counts_are == Some((self.history.rewrite_count(), self.history.input_count()))
                {
                    self.go_to_change(&result);
                }
            }
            None => {
                if is_due && self.is_playing() {
                    late.next_update = Instant::now() + 4 * began.elapsed().saturating_sub(slice);
                }
                self.comparison = Some(late);
            }
        }
    }

    /// The files that this moment has used, and whose contents at this moment differ from the current files.
    pub fn old_code(&self) -> Vec<String> {
        // An edit that has landed at a loop's start applies only from the loop's first tick.
        if self.history.is_playback()
            || self
                .pacing
                .loop_range
                .as_ref()
                .is_some_and(|loop_range| loop_range.start == self.history.now())
        {
            return Vec::new();
        }
        let names = self.disk.files.since(self.history.game().files()).into_keys();
        names.filter(|name| name == SETTINGS || self.history.game().has_used(name)).collect()
    }

    pub(super) fn report_old_code(&mut self) {
        let names = self.old_code();
        if !names.is_empty() && names != self.disk.reported_old_files {
            let names = names.join(", ");
            terminal::note(&format!(
                "this moment is shown with old code of {names}: F5 replays it with today's"
            ));
        }
        self.disk.reported_old_files = names;
    }
}

pub fn report_reload(
    history: &History,
    notices: &mut Notices,
    edit: &Edit,
    details: &str,
    offer: Option<Offer>,
) {
    let seconds = |tick: u64| history.seconds_at(tick);
    let take = &history.run().take;
    let mut landing_text = edit.landing_text.clone();
    if edit.at.tick > 0 && edit.at < edit.return_to {
        landing_text += &format!(" ({:.1} s)", seconds(take.tick_of(edit.at)));
    }
    if edit.from > edit.return_to {
        landing_text += ", with no replay, since the changed code has not run yet";
    } else if edit.at < edit.return_to && edit.goal == Goal::SameMoment {
        landing_text += &format!(", replayed to {:.1} s", seconds(history.now()));
        if edit.from > edit.at {
            landing_text += &format!(" from {:.1} s", seconds(take.tick_of(edit.from)));
        }
    }
    notices.notify_of_reload(&edit.saved, &landing_text, details, offer);
}

fn describe_change(history: &History, Difference { tick, subject }: &Difference) -> String {
    format!("change at {:.2} s: {} {}", history.seconds_at(*tick), subject.label, subject.description)
}

/// Acts on the result of a comparison, and describes the result.
fn conclude(
    history: &mut History,
    keep: &mut KeepState,
    tracks: &TrackState,
    result: &ComparisonResult,
) -> String {
    match result {
        ComparisonResult::Differs(change) => {
            history.mark(history.full_take().locate(change.tick), Mark::Change);
            format!("first {}", describe_change(history, change))
        }
        ComparisonResult::Same => {
            if !history.has_future() {
                keep.forget_original_take_if_unchanged(&history.run().take);
            }
            if tracks.has_unplayed_clips(history) { "nothing differs so far" } else { "nothing differs" }
                .to_owned()
        }
    }
}

/// If the edit has moved the entity that the player controls, offers to keep that entity on its original
/// path.
fn offer_to_keep(history: &mut History, keep: &mut KeepState, edit: &Edit) -> Option<Offer> {
    let baseline = edit.baseline.as_ref().filter(|it| it.end == history.now() && keep.name.is_none())?;
    let has_moved =
        |(name, pos): &&(String, [f64; 2])| history.game().find(name).is_some_and(|it| it.pos() != *pos);
    let moved: Vec<&String> = baseline.positions.iter().filter(has_moved).map(|(name, _)| name).collect();
    let name = (!moved.is_empty()).then(|| keep.controlled.find(history))??;
    let command = Command::Keep(Some(name.as_str().into()));
    moved.contains(&&name).then(|| Offer { label: format!("Keep {name} where it went"), command })
}

/// If the saved file is a cutscene that played in an earlier scene, offers to go there.
fn offer_to_revisit(
    history: &History,
    disk: &mut DiskFiles,
    edit: &Edit,
    details: &mut String,
) -> Option<Offer> {
    let is_saved = |file: &str| edit.at == edit.return_to && edit.saved.names.iter().any(|name| name == file);
    let began = history.earlier_cutscene_start(is_saved)?;
    let take = &history.run().take;
    let scene = &take.scenes[began.scene].start.scene;
    *details +=
        &format!("; it played in the scene \"{scene}\" at {:.1} s", history.seconds_at(take.tick_of(began)));
    disk.revisit = Some((began, edit.saved.names.clone()));
    Some(Offer { label: "Go there".to_owned(), command: Command::Revisit })
}

/// Reports code in the running scene that the edit could not update.
fn report_stale_code(notices: &mut Notices, reloaded: &Reloaded) {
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
