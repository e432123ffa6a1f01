//! Answering a native's commonest calls before the native is entered.

use std::ffi::c_int;

use mlua_sys as ffi;

use super::layout::{self, Payload, Slot};
use super::native::{enter, surroundings};
use super::{Lua, Native, Ref, State, Value};
use crate::script::Host;

pub enum Quick<'a> {
    Nothing,
    Number(f64),
    Kept(&'a Ref),
    /// What the table that the native is bound to has under this name. If it has nothing, the native is entered.
    Bound(Value<'a>),
}

pub trait Answers {
    /// Gives what the native would, or `None` to leave the call to it. It only reads the stack: Lua may refuse it memory.
    fn answer<'a>(host: &'a mut Host, lua: &'a Lua) -> Option<Quick<'a>>;
}

#[derive(Clone, Copy)]
pub struct Shortcut(ffi::lua_CFunction);

impl Shortcut {
    pub const fn of<A: Answers>() -> Shortcut {
        Shortcut(enter_by::<A>)
    }
}

impl Lua {
    pub fn push_native_behind(
        &self,
        shortcut: Shortcut,
        native: &'static Native,
        bound: Option<Value>,
    ) -> Value<'_> {
        self.push_closure(shortcut.0, native, bound)
    }
}

unsafe extern "C-unwind" fn enter_by<A: Answers>(state: State) -> c_int {
    // SAFETY: this frame owns nothing. A native is running, so it has two upvalues, and room for twenty values.
    unsafe {
        let (lua, host) = surroundings(state);
        let answer = match A::answer(host, &lua) {
            None => return enter(state),
            Some(Quick::Nothing) => return 0,
            Some(Quick::Number(float)) => Slot { payload: Payload { float }, tag: layout::FLOAT },
            Some(Quick::Kept(kept)) => {
                lua.push_ref(kept);
                return 1;
            }
            Some(Quick::Bound(name)) => match (layout::upvalue(state, 1), name.slot()) {
                (table, name) if (table.tag, name.tag) == (layout::TABLE, layout::SHORT_STRING) => {
                    layout::field(table, name)
                }
                _ => return enter(state),
            },
        };
        if answer.tag == layout::NIL {
            return enter(state);
        }
        layout::push(state, answer);
        1
    }
}
