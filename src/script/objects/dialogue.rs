//! Starting lines and choices, in the scene's style and the player's language.

use std::collections::{BTreeMap, VecDeque};
use std::rc::Rc;

use super::modules::Modules;
use super::{drawings, moves, warnings};
use crate::action::Reason;
use crate::content::{Assets, Catalog, Problem};
use crate::lua::{Lua, Value};
use crate::script::Host;
use crate::script::scheduler::{Outcome, Work};
use crate::script::values::errors::NativeError;
use crate::script::work::Activity;
use crate::world::{Choice, ChoiceOption, CueId, CueKind, Line, LocalizedText, Style, World};

/// How many results of `dialogue.translate` are remembered together with their source text.
const MAX_CACHED_TRANSLATIONS: usize = 256;

#[derive(Clone, Default)]
pub struct Dialogue {
    pub style: Rc<Style>,
    /// The current language's catalog. The outer `None` means that it has not been looked up yet.
    catalog: Option<Option<Rc<Catalog>>>,
    translated: VecDeque<LocalizedText>,
    /// The result that each choice gives if its time runs out.
    defaults: BTreeMap<CueId, Outcome>,
}

/// Replaces each `{name}` that has an entry in `values`. Inserted text is not scanned again.
fn fill_placeholders(text: &str, values: &BTreeMap<String, Rc<str>>) -> String {
    let mut parts = text.split('{');
    let mut filled = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        match part.split_once('}').and_then(|(name, rest)| Some((values.get(name)?, rest))) {
            Some((value, rest)) => filled.extend([value, rest]),
            None => filled.extend(["{", part]),
        }
        if filled.len() > 1 << 20 {
            break;
        }
    }
    filled
}

impl Dialogue {
    pub fn style(&self) -> &Rc<Style> {
        &self.style
    }

    pub fn set_style(&mut self, modules: &mut Modules, style: Rc<Style>) {
        modules.note_effect();
        self.style = style;
    }

    fn look_up(&mut self, world: &World, assets: &mut Assets, source: &Rc<str>) -> Result<Rc<str>, Problem> {
        if let (None, Some(language)) = (&self.catalog, &world.persistent.language) {
            self.catalog = Some(assets.catalog(language)?);
        }
        let catalog = self.catalog.as_ref().and_then(Option::as_ref);
        Ok(catalog.and_then(|it| it.get(source)).map_or_else(|| source.clone(), Rc::from))
    }

    pub fn localize(
        &mut self,
        world: &World,
        assets: &mut Assets,
        given: Rc<str>,
    ) -> Result<LocalizedText, Problem> {
        match self.translated.iter().rfind(|localized| localized.text == given) {
            Some(known) => Ok(known.clone()),
            None => Ok(LocalizedText { text: self.look_up(world, assets, &given)?, source: given }),
        }
    }

    pub fn translate(
        &mut self,
        world: &World,
        assets: &mut Assets,
        given: Rc<str>,
        values: &BTreeMap<String, Rc<str>>,
    ) -> Result<Rc<str>, Problem> {
        let [source, text] = [&given, &self.look_up(world, assets, &given)?]
            .map(|it| Rc::<str>::from(fill_placeholders(it, values)));
        let translated = &mut self.translated;
        if source != text && translated.iter().all(|known| known.text != text) {
            translated.drain(..translated.len().saturating_sub(MAX_CACHED_TRANSLATIONS - 1));
            translated.push_back(LocalizedText { source, text: text.clone() });
        }
        Ok(text)
    }

    /// Returns the outcome of a cue that has ended. A choice that timed out gets its default.
    pub fn final_outcome(&mut self, cue: CueId, outcome: Outcome) -> Outcome {
        let default = self.defaults.remove(&cue);
        default.filter(|_| outcome.reason == Reason::Done && outcome.values.is_empty()).unwrap_or(outcome)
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
    let retranslate = |localized: &mut LocalizedText| {
        let text = catalog.as_ref().and_then(|it| it.get(&localized.source));
        localized.text = text.map_or_else(|| localized.source.clone(), Rc::from);
    };
    let screen = host.world.size;
    for kind in host.world.cues.kinds_mut() {
        match kind {
            CueKind::Speech(line) => line.name.iter_mut().chain([&mut line.content]).for_each(retranslate),
            CueKind::Choice(choice) => {
                choice.options.iter_mut().for_each(|option| retranslate(&mut option.content));
                if !choice.is_drawn_by_game {
                    choice.lay_out(screen, &host.assets.font_stack_for_layout(&choice.style.fonts));
                }
            }
            _ => {}
        }
    }
    host.objects.dialogue.translated.clear();
    host.objects.dialogue.catalog = Some(catalog);
    host.objects.drawings.refresh_all(&host.world, lua);
    Ok(())
}

/// Starts a line and pushes its handle. Without `seconds`, the line stays for as long as it takes to read.
pub fn start_line(
    host: &mut Host,
    lua: &Lua,
    mut line: Line,
    seconds: Option<f64>,
    options: Value,
) -> Result<(), NativeError> {
    let seconds = seconds.unwrap_or_else(|| line.reading_time());
    let speaker = line.speaker;
    line.prompt = (host.scheduler.context().part_of.cutscene.is_some() || seconds.is_infinite())
        .then(|| host.world.cues.next_prompt());
    if !line.is_drawn_by_game {
        for localized in line.name.iter().chain([&line.content]) {
            host.objects.missing_glyphs.check_glyphs(
                &host.assets,
                &mut host.services,
                || lua.site(),
                &localized.text,
                &line.style.fonts,
            );
        }
    }
    let action = moves::cue_on(host, lua, speaker, CueKind::Speech(Box::new(line)), seconds)?;
    action.map_or(Ok(()), |action| drawings::start_drawing(host, lua, action, options))
}

/// Starts a choice and pushes its handle. The result is `default` if the time runs out.
pub fn start_choice(
    host: &mut Host,
    lua: &Lua,
    options: Vec<ChoiceOption>,
    seconds: f64,
    default: Value,
) -> Result<(), NativeError> {
    let leaves_room_for_line = host
        .world
        .cues
        .iter()
        .any(|(_, it)| matches!(&it.kind, CueKind::Speech(line) if line.is_at_bottom()));
    let prompt = host.world.cues.next_prompt();
    let style = host.objects.dialogue.style().clone();
    let is_drawn_by_game = host.objects.drawings.draws_choices();
    let mut choice = Choice {
        options,
        prompt,
        style,
        is_drawn_by_game,
        leaves_room_for_line,
        text_size: 0.0,
        selected: None,
    };
    if !is_drawn_by_game {
        choice.lay_out(host.world.size, &host.assets.font_stack_for_layout(&choice.style.fonts));
        for option in &choice.options {
            host.objects.missing_glyphs.check_glyphs(
                &host.assets,
                &mut host.services,
                || lua.site(),
                &option.content.text,
                &choice.style.fonts,
            );
        }
    }
    let owner = host.scheduler.owner();
    let unanswered = Outcome::just(default);
    // The duration is never zero, so the choice cannot end before its default has been stored.
    let action = moves::start_cue(
        host,
        lua,
        owner,
        CueKind::Choice(Box::new(choice)),
        seconds.max(1e-8),
        host.world.time.paused,
    )?;
    if let Some(&mut Work::Activity(Activity::Cue(cue))) = host.scheduler.work(action) {
        host.objects.dialogue.defaults.insert(cue, unanswered);
    }
    drawings::start_drawing(host, lua, action, default)
}
