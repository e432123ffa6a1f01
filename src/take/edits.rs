//! Changing a take's past: landing edits, and keeping an entity on its recorded path.

use std::rc::Rc;

use super::{Event, Position, RecordedPath, Take};
use crate::content::{Changes, Files};

impl Take {
    /// Removes each event from `from` on for which `predicate` returns false.
    fn retain_from(&mut self, from: Position, mut predicate: impl FnMut(&mut Event) -> bool) {
        for (index, scene) in self.scenes.iter_mut().enumerate().skip(from.scene) {
            scene.events.retain_mut(|(tick, event)| {
                Position { scene: index, tick: *tick } < from || predicate(event)
            });
        }
    }

    /// Marks the take as unplayed from `from` on.
    /// The world may differ from there, so the later hashes are removed.
    pub fn mark_unplayed(&mut self, from: Position) {
        self.retain_from(from, |event| !matches!(event, Event::Hash(_)));
        self.played = self.played.min(Position { tick: from.tick.saturating_sub(1), ..from });
    }

    /// Inserts an event after the edits of its tick, and before the tick's other events.
    fn insert(&mut self, at: Position, event: Event) {
        let events = &mut self.scenes[at.scene].events;
        let is_before = |(tick, event): &(u64, Event)| {
            *tick < at.tick || (*tick == at.tick && matches!(event, Event::Edit(_)))
        };
        events.insert(events.partition_point(is_before), (at.tick, event));
    }

    /// Applies `changes` from `at` on, and removes later edits of the same files. Other files' edits keep
    /// their ticks. The caller must call `mark_unplayed` for the ticks that this can change.
    pub fn land(&mut self, at: Position, mut changes: Changes) {
        if at.tick == 0 && !changes.is_empty() {
            self.scenes[at.scene].start.use_current_files();
        }
        self.retain_from(at, |event| {
            let Event::Edit(later) = event else { return true };
            Rc::make_mut(later).retain(|name, _| !changes.contains_key(name));
            !later.is_empty()
        });
        let before = self.files_before(at);
        changes.retain(|name, file| before.get(name) != *file);
        if !changes.is_empty() {
            self.insert(at, Event::Edit(Rc::new(changes)));
        }
    }

    /// Gives every file the contents that it has in `files`, from `at` on.
    pub fn land_all(&mut self, at: Position, files: &Files) {
        self.retain_from(at, |event| !matches!(event, Event::Edit(_)));
        if at.tick == 0 {
            self.scenes[at.scene].start.use_current_files();
        }
        self.land(at, files.since(&self.files_before(at)));
    }

    pub fn last_edit_of(&self, name: &str) -> Option<Position> {
        self.scenes.iter().enumerate().rev().find_map(|(scene, recorded)| {
            let (tick, _) = recorded.edits().filter(|(_, changes)| changes.contains_key(name)).last()?;
            Some(Position { scene, tick })
        })
    }

    /// Replaces the contents of each file's last version, from the tick at which that version landed.
    /// Nothing else changes.
    pub fn replace_last_versions(&mut self, changes: &Changes) {
        for (name, file) in changes {
            let at = self.last_edit_of(name).unwrap_or_default();
            let edit = self.scenes[at.scene].events.iter_mut().rev().find_map(|(_, event)| match event {
                Event::Edit(edit) if edit.contains_key(name) => Some(edit),
                _ => None,
            });
            match edit {
                Some(edit) => _ = Rc::make_mut(edit).insert(name.clone(), file.clone()),
                None => self.insert(at, Event::Edit(Rc::new([(name.clone(), file.clone())].into()))),
            }
        }
    }

    /// The same input and files, expressed as edits to the base files of `other`, and under the rules of
    /// `other`.
    pub fn rebased_onto(self, other: &Take) -> Take {
        let mut files = self.base_files.known().clone();
        files.extend(self.scenes[0].edits().filter(|(tick, _)| *tick == 0).flat_map(|(_, it)| it.clone()));
        let mut take = Take { base_files: other.base_files.clone(), rules: other.rules, ..self };
        let start = Position::default();
        let unedited = Files::new(other.base_files.clone());
        files.retain(|name, file| unedited.get(name) != *file);
        take.mark_unplayed(start);
        take.scenes[0].events.retain(|(tick, _)| *tick > 0);
        if !files.is_empty() {
            take.insert(start, Event::Edit(Rc::new(files)));
        }
        take
    }

    /// Stops keeping any entity from `from` on. Earlier ticks stay exactly as they were played.
    pub fn end_keep(&mut self, from: Position) {
        self.retain_from(from, |event| !matches!(event, Event::Keep(_)));
        for (tick, event) in self.scenes.get_mut(from.scene).into_iter().flat_map(|scene| &mut scene.events) {
            if let Event::Keep(path) = event {
                Rc::make_mut(path).poses.truncate((from.tick - *tick) as usize);
            }
        }
    }

    /// Keeps an entity on `path`, whose first pose is for the tick `from`.
    pub fn add_keep(&mut self, from: Position, path: RecordedPath) {
        self.insert(from, Event::Keep(Rc::new(path)));
    }
}
