//! Warns about characters that no font has a glyph for.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use crate::content::{Assets, File, Problem};
use crate::lua::{Lua, Site};
use crate::script::Host;
use crate::script::services::Services;
use crate::script::values::errors::problem_at;
use crate::world::{EntityId, World};

#[derive(Clone, Default)]
pub struct MissingGlyphs {
    reported: BTreeSet<char>,
    /// Labels to check at the end of the tick, because their font may still be set. Each has the line that set its
    /// text.
    unchecked: BTreeMap<EntityId, Option<Site>>,
}

impl MissingGlyphs {
    /// Returns the characters of `text` that no font has and that have not been reported yet.
    fn missing_chars(&self, assets: &Assets, text: &str, fonts: &[Rc<str>]) -> Vec<char> {
        if text.is_ascii() || fonts.iter().any(|file| assets.files.get(file) == File::UnmeasuredFont) {
            return Vec::new();
        }
        let font_stack = assets.font_stack(fonts);
        let mut seen = BTreeSet::new();
        let is_new = |letter: &char| !self.reported.contains(letter) && seen.insert(*letter);
        text.chars().filter(|letter| font_stack.lacks(*letter)).filter(is_new).take(100).collect()
    }

    pub fn check_glyphs(
        &mut self,
        assets: &Assets,
        services: &mut Services,
        site: impl FnOnce() -> Option<Site>,
        text: &str,
        fonts: &[Rc<str>],
    ) {
        let missing = self.missing_chars(assets, text, fonts);
        if !missing.is_empty() {
            let names: Vec<_> =
                missing.iter().map(|it| format!("\"{it}\" (U+{:04X})", u32::from(*it))).collect();
            let problem = Problem::new(format!("no font has {}", names.join(", ")))
                .advise("put a font that does into assets/, and name it in dialogue.style { font } or a label's font.");
            services.warn(problem_at(problem, site(), &assets.files));
            self.reported.extend(missing);
        }
    }

    /// Called when a label's text or font has been set.
    pub fn note_label(&mut self, world: &World, assets: &Assets, lua: &Lua, id: EntityId) {
        let Some((text, label)) = world.entities[id].text() else { return };
        if !self.missing_chars(assets, text, label.fonts()).is_empty() {
            self.unchecked.insert(id, lua.site());
        }
    }
}

pub fn check_labels(host: &mut Host) {
    while let Some((id, site)) = host.objects.missing_glyphs.unchecked.pop_first() {
        let label = host.world.entities[id].text().filter(|_| host.world.entities.is_alive(id));
        if let Some((text, fonts)) = label.map(|(text, label)| (text.clone(), label.fonts().to_vec())) {
            host.objects.missing_glyphs.check_glyphs(
                &host.assets,
                &mut host.services,
                || site,
                &text,
                &fonts,
            );
        }
    }
}
