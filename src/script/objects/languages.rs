//! Translates texts into the player's language, including those on screen when the language changes.

use std::collections::VecDeque;
use std::rc::Rc;

use super::warnings;
use crate::content::{Assets, Catalog, Message, Problem};
use crate::lua::Lua;
use crate::script::Host;
use crate::world::{CueKind, LocalizedText, World};

/// How many results of `dialogue.translate` are remembered together with their messages.
const MAX_REMEMBERED: usize = 256;

#[derive(Clone, Default)]
pub struct Translator {
    /// The current language's catalog. The outer `None` means that it has not been looked up yet.
    catalog: Option<Option<Rc<Catalog>>>,
    /// A script may pass such a result to `say`, which then needs the message and not its translation.
    translated: VecDeque<(Rc<str>, Rc<Message>)>,
}

impl Translator {
    fn catalog(&mut self, world: &World, assets: &mut Assets) -> Result<Option<Rc<Catalog>>, Problem> {
        if let (None, Some(language)) = (&self.catalog, &world.persistent.language) {
            self.catalog = Some(assets.catalog(language)?);
        }
        Ok(self.catalog.clone().flatten())
    }

    /// Prepares the text of a line or an option.
    pub fn localize(
        &mut self,
        world: &World,
        assets: &mut Assets,
        message: Message,
        id: Option<Rc<str>>,
    ) -> Result<LocalizedText, Problem> {
        let (source, message) = match self.translated.iter().rfind(|(result, _)| *result == message.text) {
            Some((_, known)) => {
                let mut original = Message::clone(known);
                let source = original.translated(None).into();
                original.values = message.values.into_iter().chain(original.values).collect();
                (source, original)
            }
            None => (message.text.clone(), message),
        };
        let rich = message.marked_up(self.catalog(world, assets)?.as_deref());
        Ok(LocalizedText { id, source, message: Rc::new(message), rich })
    }

    pub fn translate(
        &mut self,
        world: &World,
        assets: &mut Assets,
        message: Message,
    ) -> Result<Rc<str>, Problem> {
        let result: Rc<str> = message.translated(self.catalog(world, assets)?.as_deref()).into();
        if result != message.text {
            self.translated.retain(|(known, _)| *known != result);
            self.translated.drain(..self.translated.len().saturating_sub(MAX_REMEMBERED - 1));
            self.translated.push_back((result.clone(), Rc::new(message)));
        }
        Ok(result)
    }
}

/// Sets the language, and translates the lines and choices that are on screen.
pub fn set_language(host: &mut Host, lua: &Lua, language: Option<String>) -> Result<(), Problem> {
    let catalog = language.as_ref().map(|it| host.assets.catalog(it)).transpose()?.flatten();
    if let Some(name) = language.as_ref().filter(|name| catalog.is_none() && !name.starts_with("en")) {
        let file = format!("{}languages/{name}.po", host.assets.files.layout().assets());
        let problem = Problem::new(format!("there is no {file}, so texts stay as they are"));
        warnings::warn(host, lua, file, || {
            problem.advise("`retake strings` prints a template. For the scripts' own language, set nil.")
        });
    }
    host.objects.modules.note_effect();
    if std::mem::replace(&mut host.world.persistent.language, language) == host.world.persistent.language {
        return Ok(());
    }
    let retranslate = |text: &mut LocalizedText| text.rich = text.message.marked_up(catalog.as_deref());
    let screen = host.world.size;
    for kind in host.world.cues.kinds_mut() {
        match kind {
            CueKind::Speech(line) => {
                line.name.iter_mut().chain([&mut line.content]).for_each(retranslate);
                line.lay_out(screen, &mut host.assets);
            }
            CueKind::Choice(choice) => {
                choice.options.iter_mut().for_each(|option| retranslate(&mut option.content));
                if !choice.is_drawn_by_game {
                    choice.lay_out(screen, &host.assets.font_stack_for_layout(&choice.style.fonts));
                }
            }
            _ => {}
        }
    }
    host.objects.translator = Translator { catalog: Some(catalog), ..Translator::default() };
    host.objects.drawings.refresh_all(&host.world, lua);
    Ok(())
}
