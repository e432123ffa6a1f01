//! Reads the classes in a Tiled project, which give properties their defaults.

use std::collections::BTreeMap;
use std::rc::Rc;

use serde::Deserialize;
use serde_json::Value;

use super::element::SourceFile;
use super::{Properties, Property, json, properties};
use crate::content::source::{TILED_PROJECT, parent, resolve};
use crate::content::{Assets, File, Layout, Problem};

/// The limit on the members of all classes, counting those of the classes inside them.
const MAX_MEMBERS: usize = 100_000;
const MAX_DEPTH: usize = 32;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Project {
    #[serde(default)]
    property_types: Vec<Definition>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Definition {
    name: String,
    /// An enum has none.
    members: Option<Vec<Value>>,
    use_as: Option<Vec<String>>,
}

struct Class {
    /// What the class may be given to, such as `object` or `tile`. `None` means anything.
    uses: Option<Vec<String>>,
    defaults: Properties,
}

#[derive(Default)]
pub struct Classes(BTreeMap<String, Class>);

/// Sets properties over others. A value of a class replaces only the members that it has.
pub fn overlay(mut below: Properties, above: Properties) -> Properties {
    for (name, value) in above {
        let value = match (below.remove(&name), value) {
            (Some(Property::Class(inner)), Property::Class(members)) => {
                Property::Class(overlay(inner, members))
            }
            (_, value) => value,
        };
        below.insert(name, value);
    }
    below
}

struct Expander<'a> {
    members: BTreeMap<&'a str, &'a [Value]>,
    source: Rc<SourceFile>,
    layout: &'a Layout,
    count: usize,
}

impl Expander<'_> {
    fn defaults(&mut self, class: &str, depth: usize) -> Result<Properties, Problem> {
        let members = self.members.get(class).copied().unwrap_or_default();
        self.count += members.len();
        if self.count > MAX_MEMBERS || depth > MAX_DEPTH {
            let why = format!(
                "the class \"{class}\" contains itself, or the classes have more than {MAX_MEMBERS} members"
            );
            return Err(
                Problem::in_file(&self.source.file, why).advise("mend it in Tiled's Custom Types Editor.")
            );
        }
        let mut inner = Properties::new();
        for member in members.iter().filter(|member| member["type"] == "class") {
            let [name, class] = ["name", "propertyType"].map(|key| member[key].as_str().unwrap_or_default());
            inner.insert(name.to_owned(), Property::Class(self.defaults(class, depth + 1)?));
        }
        let owner = json::with_properties(&self.source, members);
        Ok(overlay(inner, properties::of(&owner, self.layout, &Classes::default())))
    }
}

impl Classes {
    /// Reads the project that is in a map's folder, or else in the nearest folder above it.
    pub fn for_map(assets: &mut Assets, map: &str) -> Result<Classes, Problem> {
        for folder in std::iter::successors(Some(parent(map)), |it| (!it.is_empty()).then(|| parent(it))) {
            let file = resolve(folder, TILED_PROJECT)?;
            if assets.get(&file) != File::Missing {
                return Classes::read(assets, &file);
            }
        }
        Ok(Classes::default())
    }

    pub fn read(assets: &mut Assets, file: &str) -> Result<Classes, Problem> {
        let text = assets.text(file)?;
        let project: Project =
            serde_json::from_str(&text).map_err(|error| Problem::from_json_error(file, &text, &error))?;
        let classes = || project.property_types.iter().filter_map(|it| Some((it, it.members.as_deref()?)));
        let mut expander = Expander {
            members: classes().map(|(class, members)| (&class.name[..], members)).collect(),
            source: Rc::new(SourceFile { file: file.to_owned(), text }),
            layout: assets.files.layout(),
            count: 0,
        };
        let expanded = classes().map(|(Definition { name, use_as, .. }, _)| {
            Ok((name.clone(), Class { uses: use_as.clone(), defaults: expander.defaults(name, 0)? }))
        });
        expanded.collect::<Result<_, _>>().map(Classes)
    }

    /// Returns the members of a class, if the class may be given to that kind of thing.
    pub fn defaults(&self, class: Option<&str>, used_as: &str) -> Properties {
        let is_allowed =
            |class: &&Class| class.uses.as_ref().is_none_or(|uses| uses.iter().any(|it| it == used_as));
        let class = class.and_then(|name| self.0.get(name)).filter(is_allowed);
        class.map(|class| class.defaults.clone()).unwrap_or_default()
    }
}
