//! Reading an argument that the first release ignored. Whatever is wrong with it is only a warning.

use crate::content::{Problem, did_you_mean};
use crate::lua::Lua;
use crate::script::Host;
use crate::script::values::errors::{Stop, misuse_with};
use crate::script::values::read::{Arg, describe};

pub struct Extras<'a> {
    pub lua: &'a Lua,
    pub native: &'static str,
}

impl<'a> Extras<'a> {
    fn warn(&self, host: &mut Host, stop: Stop) {
        if let Stop::Problem(problem) = stop.about(self.native) {
            let topic = format!("{:?} {}", self.lua.site(), problem.message);
            host.warn(self.lua, topic, || Problem {
                message: problem.message + ", and ignores it",
                ..*problem
            });
        }
    }

    /// What the argument at this index gives for these names.
    pub fn options<const N: usize>(
        &self,
        host: &mut Host,
        index: i32,
        names: [&'static str; N],
    ) -> [Arg<'a>; N] {
        let given = self.lua.given(index, "its options");
        let Some(table) = self.read(host, given.maybe(Arg::table)) else {
            return names.map(|name| self.lua.given(0, name));
        };
        table.for_each(|key, _| {
            let name = key.text().unwrap_or_else(|| describe(key));
            if !names.contains(&&name[..]) {
                self.warn(
                    host,
                    misuse_with(format!("has no option \"{name}\""), did_you_mean(&name, "options", names)),
                );
            }
        });
        names.map(|name| table.get(name).called(name))
    }

    pub fn read<T>(&self, host: &mut Host, read: Result<Option<T>, Stop>) -> Option<T> {
        read.map_err(|stop| self.warn(host, stop)).ok().flatten()
    }
}
