//! Gives each warning only once.

use std::collections::BTreeSet;

use crate::content::Problem;
use crate::lua::Lua;
use crate::script::Host;
use crate::script::values::errors;

#[derive(Clone, Default)]
pub struct Warnings {
    /// The topics that have had their warning.
    given: BTreeSet<String>,
    /// The names of scripts' own fields that have already been checked for typos.
    pub(super) checked_names: BTreeSet<String>,
}

/// Warns once for each `topic`, at the running line.
pub fn warn(host: &mut Host, lua: &Lua, topic: String, problem: impl FnOnce() -> Problem) {
    let given = &mut host.objects.warnings.given;
    if given.len() < 1000 && given.insert(topic) {
        host.services.warn(errors::problem_at(problem(), lua.site(), &host.assets.files));
    }
}
