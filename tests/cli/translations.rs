//! Tests of what `strings` and `check` say about translations and voices.

use crate::scratch::{Scratch, project};

const HEADER: &str = "msgid \"\"\nmsgstr \"Content-Type: text/plain; charset=UTF-8\\n\"\n";

#[test]
fn strings_follows_helpers_and_writes_plurals_and_contexts_that_gettext_accepts() {
    let game = Scratch::with_main(
        "local talk, _ = require 'talk', require('retake.dialogue').translate
        talk.shout(spawn {}, 'Halt!', 'not a text')
        _('{count} coin', {}, { plural = '{count} coins', count = 2 })
        choose { { 'Open', context = 'a verb', once = true, id = 'not a text' } }",
    );
    game.write("scripts/talk.lua", "return { shout = function(who, text, mood) who:say(text) end }");
    let template = game.run("strings").assert_ok().out;
    for entry in [
        "#: scripts/main.lua:2\nmsgid \"Halt!\"",
        "msgid \"{count} coin\"\nmsgid_plural \"{count} coins\"\nmsgstr[0] \"\"",
        "msgctxt \"a verb\"\nmsgid \"Open\"",
    ] {
        assert!(template.contains(entry), "no {entry} in {template}");
    }
    assert!(!template.contains("not a text"));
    game.write("game.pot", template);
    let mut msgfmt = std::process::Command::new("msgfmt");
    assert!(
        msgfmt.arg(game.path("game.pot")).arg("-o").arg(game.path("game.mo")).status().unwrap().success()
    );
}

#[test]
fn the_script_for_actors_keeps_a_formula_as_text() {
    let game = Scratch::with_main(
        "local guard = spawn {}\nguard:say('=1+1, \"sir\"', { id = 'sum', name = 'Guard' })\nchoose { 'No' }",
    );
    let script = game.run("strings --csv").assert_ok().out;
    assert_eq!(
        Vec::from_iter(script.lines()),
        ["id,speaker,text,file,line", r#"sum,Guard,"'=1+1, ""sir""",scripts/main.lua,2"#]
    );
}

#[test]
fn check_names_each_mistake_in_a_translation_and_each_missing_voice() {
    let game = Scratch::with_main(
        "local it = spawn {} it:say 'New' it:say 'Unsure' it:say 'Hi, {name}' it:say '[b]Run[/b]'
        it:say('Fine[pause=1]', { id = 'fine' }) it:say('Fine[pause=1]', { id = 'silent' })",
    );
    let entries = [
        ("", "Old", "Vieux"),
        ("#, fuzzy\n", "Unsure", "Incertain"),
        ("", "Hi, {name}", "Salut, {nom}"),
        ("", "[b]Run[/b]", "[g]Cours[/g]"),
        ("", "Fine[pause=1]", "Bien"),
    ];
    let entries = entries.map(|(flag, text, french)| format!("\n{flag}msgid {text:?}\nmsgstr {french:?}\n"));
    game.write("assets/languages/fr.po", HEADER.to_owned() + &entries.concat());
    game.write("assets/voice/fine.wav", std::fs::read(project("tests/api/assets/beep.wav")).unwrap());
    let said = game.run("check").assert_ok().err;
    let expected = [
        "\"New\" is missing",
        "\"Old\" is stale",
        "\"Unsure\" is fuzzy",
        "has {nom}",
        "lacks the markup",
        "\"silent\" is missing",
    ];
    expected.iter().for_each(|words| assert!(said.contains(words), "no {words} in {said}"));
    assert_eq!(said.matches("warning:").count(), expected.len(), "{said}");
}
