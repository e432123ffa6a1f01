//! Lua expressions that see a call's locals and upvalues. They are only ever evaluated on a copy of the world.

use std::cell::Cell;

use serde_json::Value as Json;

use crate::content::Problem;
use crate::lua::{Call, Lua, Value};
use crate::script::Host;
use crate::script::objects::console::{self, Entities};
use crate::script::values::data::is_identifier;

/// The name by which an expression reaches the entity whose behavior or handler is running.
pub const RUNNING_ENTITY: &str = "_entity";
/// Lua allows 200 locals in a function.
const MAX_NAMES: usize = 150;

pub struct Expression {
    pub text: String,
    /// Every word of the text that could be a variable.
    pub names: Vec<String>,
    /// An endless expression is not tried again, or a search would wait for it at each hit.
    has_timed_out: Cell<bool>,
}

impl Expression {
    pub fn parse(text: &str) -> Result<Expression, Problem> {
        console::compile_expression(&Lua::new::<()>(), "", text)?;
        Ok(Expression::unchecked(text))
    }

    /// A syntax error shows only when the expression is evaluated.
    pub fn unchecked(text: &str) -> Expression {
        let words = text.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_');
        let mut names: Vec<String> = words.filter(|word| is_identifier(word)).map(str::to_owned).collect();
        names.sort();
        names.dedup();
        names.truncate(MAX_NAMES);
        Expression { text: text.to_owned(), names, has_timed_out: Cell::new(false) }
    }

    /// Pushes the value. `push_variable` pushes the variable of a name and returns true, or leaves the name a global.
    pub fn evaluate<'a>(
        &self,
        host: &mut Host,
        lua: &'a Lua,
        mut push_variable: impl FnMut(&mut Host, &str) -> bool,
    ) -> Result<Value<'a>, Problem> {
        if self.has_timed_out.get() {
            return Err(Problem::new("the expression has run out of time before"));
        }
        let function = lua.push_nil();
        let names = self.names.iter().map(String::as_str).filter(|name| push_variable(host, name));
        let parameters = names.collect::<Vec<_>>().join(",");
        lua.scope(|| {
            let key = format!("{parameters}={}", self.text);
            match host.objects.debugger_values.get(&key) {
                Some(compiled) => function.replace_with(lua.push_ref(compiled)),
                None => {
                    function.replace_with(console::compile_expression(lua, &parameters, &self.text)?);
                    host.objects.debugger_values.insert(key, function.to_ref());
                }
            }
            Ok::<(), Problem>(())
        })?;
        console::call_expression(host, lua, lua.top() - function.index())
            .inspect_err(|_| self.has_timed_out.set(lua.is_out_of_time()))
    }

    /// Pushes the value that the expression has inside `call`.
    pub fn evaluate_in<'a>(
        &self,
        host: &mut Host,
        lua: &'a Lua,
        call: Option<&Call>,
    ) -> Result<Value<'a>, Problem> {
        self.evaluate(host, lua, |host, name| push_visible(host, lua, call, name).is_some())
    }

    pub fn json_in(&self, host: &mut Host, lua: &Lua, call: Option<&Call>) -> Result<Json, Problem> {
        lua.scope(|| {
            let value = self.evaluate_in(host, lua, call)?;
            console::to_json(host, value, Entities::WithFields)
        })
    }
}

/// Pushes what a name means inside `call`, unless the name is a global.
pub fn push_visible<'a>(host: &Host, lua: &'a Lua, call: Option<&Call>, name: &str) -> Option<Value<'a>> {
    let entity = || host.scheduler.context().entity.filter(|_| name == RUNNING_ENTITY);
    let variable = call.and_then(|call| call.push_variable(lua, name)).map(|(value, _)| value);
    variable.or_else(|| Some(host.objects.entities.push(lua, entity()?)))
}
