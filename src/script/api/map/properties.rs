//! Sets a map's custom properties as entity fields. A property that does not fit a built-in field gives a warning, not
//! an error.

use super::{Loader, Spawned};
use crate::content::Problem;
use crate::content::map::{Properties, Property};
use crate::lua::{Lua, Table, Value};
use crate::script::api::Field;
use crate::script::objects::fields::fill;
use crate::script::objects::{behaviors, modules, warnings};
use crate::script::values::errors::NativeError;
use crate::script::values::read::Arg;
use crate::script::{Host, check_module};

/// Pushes the number or boolean that `text` spells, if any.
fn parse_number_or_flag<'a>(lua: &'a Lua, text: &str) -> Option<Value<'a>> {
    let text = text.trim().to_lowercase();
    let flag = || text.parse().ok().map(|flag| lua.push_bool(flag));
    text.parse().ok().map(|number| lua.push_number(number)).or_else(flag)
}

impl Spawned {
    fn with_label(&self, error: NativeError) -> NativeError {
        match error.with_subject("behavior") {
            NativeError::Problem(problem) => Problem {
                message: format!("{}: {}", self.label, problem.headline()),
                file: String::new(),
                ..*problem
            }
            .into(),
            other => other,
        }
    }

    /// Warns that a property was skipped, once for each field.
    fn warn_skipped(
        &self,
        host: &mut Host,
        lua: &Lua,
        field: Field,
        error: NativeError,
    ) -> Result<(), NativeError> {
        let problem = match error.with_subject(field.name()) {
            NativeError::Problem(problem) => problem,
            other => return Err(other),
        };
        warnings::warn(host, lua, format!("property {}", field.name()), || {
            let label = &self.label;
            let name = field.name();
            let why = problem.headline();
            Problem::new(format!(
                "{label}: the property \"{name}\" does not fit the built-in field, so it is left out: {why}"
            ))
            .help(problem.help.or(Some("rename it in Tiled to keep it as a field of your own.".to_owned())))
        });
        Ok(())
    }

    /// Replaces the name in the `behavior` property with the behavior itself.
    fn find_behavior(&self, host: &mut Host, fields: Table) -> Result<(), NativeError> {
        let lua = fields.0.lua;
        let Some(given) = fields.get("behavior").non_nil() else { return Ok(()) };
        let found: Result<Value, NativeError> =
            match given.text().map(|name| check_module(&name, &host.assets.files).map(|()| name)) {
                Some(Ok(name)) => modules::require(host, lua, &name).map(|_| Ok(lua.last()))?,
                Some(Err(missing)) => Err(missing.into()),
                None => Ok(given),
            };
        fields.set("behavior", lua.push_nil());
        let behavior = match found.and_then(|found| found.named("behavior").if_truthy(Arg::behavior)) {
            Ok(Some(behavior)) => behavior,
            none => {
                return none.map(drop).or_else(|error| self.warn_skipped(host, lua, Field::Behavior, error));
            }
        };
        fields.set("behavior", behavior);
        if let Err(error) = fields
            .get("state")
            .named("state")
            .optional(|name| behaviors::check_state(behavior, &name.text()?))
        {
            fields.set("state", lua.push_nil());
            self.warn_skipped(host, lua, Field::State, error)?;
        }
        Ok(())
    }

    /// Sets the entity's fields, except for its behavior.
    fn fill(&self, host: &mut Host, entity: Table, fields: Table) -> Result<(), NativeError> {
        let lua = entity.0.lua;
        let id = self.id;
        let class = host.world.entities[id].tags().to_vec();
        let name = host.world.entities[id].name().map(Into::into);
        fill::fill_with_fallback(host, lua, id, entity, fields, &[], |host, field, error| {
            let converted = fields.get(field.name()).text().and_then(|text| parse_number_or_flag(lua, &text));
            let is_set = converted.is_some_and(|value| field.set(host, lua, id, value).is_ok());
            if is_set { Ok(()) } else { self.warn_skipped(host, lua, field, error) }
        })?;
        let mut tags = host.world.entities[id].tags().to_vec();
        tags.extend(class.into_iter().filter(|class| !host.world.entities[id].has_tag(class)));
        host.world.entities.set_tags(id, tags);
        if name.is_some() {
            host.world.entities.set_name(id, name);
        }
        Ok(())
    }
}

impl Loader<'_> {
    /// Sets every entity's properties before it starts any behavior, because a behavior may look at other entities.
    pub(super) fn finish(&self, host: &mut Host, lua: &Lua) -> Result<(), NativeError> {
        let behaviors = lua.push_table();
        let base = lua.top();
        for spawned in &self.spawned {
            let entity = host.objects.entities.push(lua, spawned.id).table();
            let fields = self.push_table(host, lua, &spawned.properties);
            if let Some(entity) = entity.filter(|_| host.world.entities.is_alive(spawned.id)) {
                let filled =
                    spawned.find_behavior(host, fields).and_then(|()| spawned.fill(host, entity, fields));
                filled.map_err(|error| spawned.with_label(error))?;
                behaviors.set_at(entity.0, fields.get("behavior"));
            }
            lua.truncate(base);
        }
        for spawned in &self.spawned {
            if let Some(behavior) = behaviors.get_at(host.objects.entities.push(lua, spawned.id)).non_nil() {
                behaviors::attach(host, lua, spawned.id, Some(behavior))
                    .map_err(|error| spawned.with_label(error))?;
            }
            lua.truncate(base);
        }
        Ok(())
    }

    fn push<'a>(&self, host: &Host, lua: &'a Lua, property: &Property) -> Value<'a> {
        match property {
            Property::Unset => lua.push_nil(),
            Property::Flag(flag) => lua.push_bool(*flag),
            Property::Integer(integer) => lua.push_integer(*integer),
            Property::Number(number) => lua.push_number(*number),
            Property::Text(text) => lua.push_text(text),
            Property::Object(id) => lua.push_optional(self.references.get(id), |(entity, path)| {
                path.as_ref()
                    .map_or_else(|| host.objects.entities.push(lua, *entity), |path| lua.push_ref(path))
            }),
            Property::List(items) => lua.push_list(items, |item| self.push(host, lua, item)),
            Property::Class(members) => self.push_table(host, lua, members).0,
        }
    }

    pub(super) fn push_table<'a>(&self, host: &Host, lua: &'a Lua, properties: &Properties) -> Table<'a> {
        let table = lua.push_table();
        for (name, property) in properties {
            lua.scope(|| {
                let key = lua.push_text(name);
                let value = self.push(host, lua, property);
                // Tiled writes an unset file or string property as an empty string.
                if Field::named(key).is_none() || value.text().is_none_or(|text| !text.is_empty()) {
                    table.set_at(key, value);
                }
            });
        }
        table
    }
}
