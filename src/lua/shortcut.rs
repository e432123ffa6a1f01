//! Answering a native's commonest calls before the native is entered.

use std::ffi::c_int;
use std::marker::PhantomData;

use mlua_sys as ffi;

use super::layout::{self, Payload, TValue};
use super::native::{enter, surroundings};
use super::{Context, Lua, Native, Ref, State, Value};

pub enum Quick<'a> {
    Nothing,
    Number(f64),
    Kept(&'a Ref),
    /// What the table that the native is bound to has under this name. If it has nothing, the native is entered.
    Bound(Value<'a>),
}

pub trait Answers<C> {
    /// Gives what the native would, or `None` to leave the call to it. It only reads the stack: Lua may refuse it memory.
    fn answer<'a>(context: &'a mut C, lua: &'a Lua) -> Option<Quick<'a>>;
}

pub struct Shortcut<C>(ffi::lua_CFunction, PhantomData<fn(C)>);

impl<C: Context> Shortcut<C> {
    pub const fn of<A: Answers<C>>() -> Shortcut<C> {
        Shortcut(enter_by::<C, A>, PhantomData)
    }
}

impl Lua {
    pub fn push_native_behind<C: Context>(
        &self,
        shortcut: &Shortcut<C>,
        native: &'static Native<C>,
        bound: Option<Value>,
    ) -> Value<'_> {
        self.push_closure(shortcut.0, native, bound)
    }
}

unsafe extern "C-unwind" fn enter_by<C: Context, A: Answers<C>>(state: State) -> c_int {
    // SAFETY: this frame owns nothing. A native is running, so it has two upvalues, and room for twenty values.
    unsafe {
        let (lua, context) = surroundings(state);
        let answer = match A::answer(context, &lua) {
            None => return enter::<C>(state),
            Some(Quick::Nothing) => return 0,
            Some(Quick::Number(float)) => TValue { value_: Payload { n: float }, tt_: layout::FLOAT },
            Some(Quick::Kept(kept)) => {
                lua.push_ref(kept);
                return 1;
            }
            Some(Quick::Bound(name)) => match (layout::upvalue(state, 1), name.slot()) {
                (table, name) if (table.tt_, name.tt_) == (layout::TABLE, layout::SHORT_STRING) => {
                    layout::field(table, name)
                }
                _ => return enter::<C>(state),
            },
        };
        if answer.tt_ == layout::NIL {
            return enter::<C>(state);
        }
        layout::push(state, answer);
        1
    }
}
