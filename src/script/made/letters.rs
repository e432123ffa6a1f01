//! Warning of letters that no font has.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use crate::content::{File, Problem};
use crate::lua::{Lua, Site};
use crate::script::Host;
use crate::script::values::errors::placed;
use crate::world::EntityId;

#[derive(Clone, Default)]
pub struct Letters {
    told_of: BTreeSet<char>,
    /// Labels whose font may yet be set in this tick, each with the line that gave it its text.
    unchecked: BTreeMap<EntityId, Option<Site>>,
}

impl Host {
    /// Those of a text's letters that no font has, and that no warning has named.
    fn missing_letters(&self, text: &str, fonts: &[Rc<str>]) -> Vec<char> {
        if text.is_ascii() || fonts.iter().any(|file| self.assets.files.get(file) == File::UnmeasuredFont) {
            return Vec::new();
        }
        let (typefaces, mut seen) = (self.assets.typefaces(fonts), BTreeSet::new());
        let is_new = |letter: &char| !self.made.letters.told_of.contains(letter) && seen.insert(*letter);
        text.chars().filter(|letter| typefaces.lacks(*letter)).filter(is_new).take(100).collect()
    }

    pub(super) fn check_letters(
        &mut self,
        site: impl FnOnce() -> Option<Site>,
        text: &str,
        fonts: &[Rc<str>],
    ) {
        let missing = self.missing_letters(text, fonts);
        if !missing.is_empty() {
            let names: Vec<_> =
                missing.iter().map(|it| format!("\"{it}\" (U+{:04X})", u32::from(*it))).collect();
            let problem = Problem::new(format!("no font has {}", names.join(", ")))
                .advise("put a font that does into assets/, and name it in dialogue.style { font } or a label's font.");
            self.services.warn(placed(problem, site(), &self.assets.files));
            self.made.letters.told_of.extend(missing);
        }
    }

    /// Says that a label's text or font has been set.
    pub(super) fn note_label(&mut self, lua: &Lua, id: EntityId) {
        let Some((text, label)) = self.world.entities[id].text() else { return };
        if !self.missing_letters(text, label.fonts()).is_empty() {
            self.made.letters.unchecked.insert(id, lua.site());
        }
    }

    pub(in crate::script) fn check_labels(&mut self) {
        while let Some((id, site)) = self.made.letters.unchecked.pop_first() {
            let label = self.world.entities[id].text().filter(|_| self.world.entities.is_alive(id));
            if let Some((text, fonts)) = label.map(|(text, label)| (text.clone(), label.fonts().to_vec())) {
                self.check_letters(|| site, &text, &fonts);
            }
        }
    }
}
