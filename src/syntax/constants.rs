//! Evaluates string literals from a script's source, using Lua itself.

use crate::lua::{Lua, Resumed};

/// A state with no library and no game.
pub struct Constants(Lua);

impl Constants {
    pub fn new() -> Constants {
        Constants(Lua::new::<()>())
    }

    /// Evaluates `code`, which must contain only string literals and the operators between them.
    pub fn text(&self, code: &str) -> Option<String> {
        let lua = &self.0;
        let thread = self.0.new_thread();
        lua.scope(|| {
            lua.load("=constant", &format!("return {code}")).ok()?;
            (lua.resume(&mut (), &thread, 1) == Resumed::Returned(1)).then(|| lua.last().text())?
        })
    }
}
