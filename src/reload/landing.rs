//! Chooses an edit's landing: the tick at which the edit takes effect.

use super::diff::Diff;
use super::usage::{self, AffectedFiles};
use super::{moved, sheets};
use crate::content::{Changes, File, SETTINGS};
use crate::lua::{Lua, Runs};
use crate::script::objects::modules::{IN_MODULE_LOAD, IN_SCENE_SETUP, ModuleKind, may_make_weak_tables};
use crate::script::{Host, Playback};

/// Where an edit takes effect. Ticks count from the start of the scene's world.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Landing {
    Now,
    /// The edit affects only cutscenes that are not playing, and shows when they next play.
    NextPlay,
    /// The scene is replayed from its start with the new files.
    SceneStart,
    /// At the first tick of a cutscene that is playing.
    Cutscene(u64),
    /// At the first tick of a cutscene that has ended.
    FinishedCutscene(u64),
}

/// A script of the scene that has changed.
struct ChangedScript<'a> {
    file: &'a str,
    kind: ModuleKind,
    diff: Diff,
    /// The run records of the script's changed functions.
    runs: Vec<Runs>,
    has_moved: bool,
}

impl ChangedScript<'_> {
    fn has_run(&self) -> bool {
        self.runs.iter().any(|runs| runs.first.is_some())
    }
}

fn changed_scripts<'a>(host: &'a Host, lua: &Lua, changes: &Changes) -> Vec<ChangedScript<'a>> {
    let modules = &host.objects.modules;
    let files = host.assets.files.with(changes);
    let scripts = modules.all.iter().filter_map(|(file, module)| {
        let old = &module.chunk.as_ref()?.text;
        let current = moved::current_file(modules, &files, file, module);
        let File::Text(new) = files.get(&current) else { return None };
        let diff = (*old != new || current != *file).then(|| Diff::of_texts(old, &new))??;
        let runs = usage::runs_of_changed(lua, module, &diff);
        Some(ChangedScript { file, kind: module.kind, diff, runs, has_moved: current != *file })
    });
    scripts.collect()
}

/// Whether applying the changes runs a script. Running it may fail, or may reveal that the scene has used a changed
/// value.
pub fn may_run_a_top_level(host: &Host, lua: &Lua, changes: &Changes) -> bool {
    changed_scripts(host, lua, changes)
        .iter()
        .any(|script| script.runs.iter().any(|it| it.has_tag(IN_MODULE_LOAD)))
}

/// Returns the first tick in which a fresh run of the changed files could differ from the current run, or `None` if no
/// tick so far could differ.
pub fn first_affected_tick(host: &Host, lua: &Lua, changes: &Changes) -> Option<u64> {
    let scripts = changed_scripts(host, lua, changes);
    let was_looked_for =
        |file: &String| host.objects.modules.all.get(file).is_some_and(|it| it.chunk.is_none());
    let changes_all = |script: &ChangedScript| {
        let [old, new] = [&script.diff.old, &script.diff.new].map(|it| may_make_weak_tables(&it.functions));
        script.has_moved || old != new || host.objects.identities.depend_on_text()
    };
    let is_needed = |(file, new): (&String, &File)| {
        let is_deleted = *new == File::Missing && host.objects.modules.all.contains_key(file);
        file == SETTINGS || host.assets.affects_simulation(file) || was_looked_for(file) || is_deleted
    };
    if changes.iter().any(is_needed) || scripts.iter().any(changes_all) {
        return Some(0);
    }
    let first_runs = scripts.iter().flat_map(|script| &script.runs).filter_map(|runs| runs.first);
    first_runs.chain(lua.lines_seen_at()).min()
}

/// Predicts where the changes land, without running any script.
pub fn choose_landing(host: &Host, lua: &Lua, changes: &Changes) -> Landing {
    let modules = &host.objects.modules;
    let mut scripts = changed_scripts(host, lua, changes);
    let has_moves = scripts.iter().any(|script| script.has_moved);
    scripts.retain(|script| !script.diff.is_cosmetic());
    let sets_the_scene_up = |script: &ChangedScript| {
        script.runs.iter().any(|runs| runs.has_tag(IN_SCENE_SETUP))
            && !usage::affected_files(modules, [script.file]).scene.is_empty()
    };
    // A failed `require` of a file that now exists has affected the script that required it.
    let was_missed = |(file, new): (&String, &File)| {
        !has_moves && *new != File::Missing && modules.all.get(file).is_some_and(|it| it.chunk.is_none())
    };
    if changes.contains_key(SETTINGS)
        || !sheets::partition_used_assets(&host.assets, changes).1.is_empty()
        || changes.iter().any(was_missed)
        || scripts.iter().any(|script| script.kind == ModuleKind::Scene || sets_the_scene_up(script))
    {
        return Landing::SceneStart;
    }
    let reached_files = usage::affected_files(modules, scripts.iter().map(|script| script.file));
    let have_run =
        usage::affected_files(modules, scripts.iter().filter(|it| it.has_run()).map(|script| script.file));
    among_cutscenes(changes, &reached_files, &have_run.cutscenes, host.objects.cutscenes.playbacks())
}

/// Chooses a landing among the cutscenes. Only the `affected` cutscenes could have played differently with the changes.
fn among_cutscenes(
    changes: &Changes,
    reached_files: &AffectedFiles,
    affected: &[&str],
    playbacks: &[Playback],
) -> Landing {
    let reached =
        || playbacks.iter().filter(|it| it.file.as_deref().is_some_and(|file| affected.contains(&file)));
    let playing = reached().find(|playback| !playback.is_over).map(|playback| playback.began);
    let saved = reached().rfind(|playback| playback.file.as_ref().is_some_and(|it| changes.contains_key(it)));
    let is_playing = |file: &&str| playbacks.iter().any(|it| !it.is_over && it.file.as_deref() == Some(file));
    let waits = reached_files.behaviors.is_empty()
        && !reached_files.cutscenes.is_empty()
        && !reached_files.cutscenes.iter().any(is_playing);
    match (playing, saved.filter(|playback| playback.is_over).map(|playback| playback.began)) {
        (Some(playing), Some(ended)) if ended < playing => Landing::Cutscene(ended),
        (Some(playing), _) => Landing::Cutscene(playing),
        (None, Some(ended)) => Landing::FinishedCutscene(ended),
        (None, None) if waits => Landing::NextPlay,
        (None, None) => Landing::Now,
    }
}
