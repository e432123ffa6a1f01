//! The value of a string as it is written in a script, worked out by Lua itself.

use crate::lua::{Context, Lua, Resumed};

/// A state with no library and no game.
pub struct Constants(Lua);

struct Nothing;

impl Context for Nothing {
    type Error = ();

    fn raise(lua: &Lua, _: &str, (): ()) {
        lua.push_nil();
    }

    fn refusal(_: &str) {}

    fn copy(&self) -> Nothing {
        Nothing
    }
}

impl Constants {
    pub fn new() -> Constants {
        Constants(Lua::new::<Nothing>())
    }

    /// `code` is only string literals, and operators between them.
    pub fn text(&self, code: &str) -> Option<String> {
        let (lua, thread) = (&self.0, self.0.new_thread());
        lua.scope(|| {
            lua.load("=constant", &format!("return {code}")).ok()?;
            (lua.resume(&mut Nothing, &thread, 1) == Resumed::Returned(1)).then(|| lua.last().text())?
        })
    }
}
