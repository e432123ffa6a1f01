//! Tests of reading catalogs, and of picking plural forms.

use super::*;
use crate::content::File;

fn catalog(bytes: &[u8]) -> Catalog {
    let File::Text(text) = File::of("a.po", bytes.to_vec()) else { panic!("it is not read as text") };
    Catalog::parse("a.po", &text).unwrap()
}

fn header(charset: &str) -> Vec<u8> {
    format!("msgid \"\"\nmsgstr \"Content-Type: text/plain; charset={charset}\\n\"\n").into_bytes()
}

#[test]
fn whatever_msgfmt_accepts_is_read_as_it_reads_it() {
    let cases: [(&str, &[u8], &str); 9] = [
        ("UTF-8", b"#x\n#~ msgid \"z\"\n#~ msgstr \"old\"\nmsgid\"a\"msgstr\"b\" \"c\" # note", "bc"),
        ("UTF-8", b"domain \"d\"\r\n  msgid \"a\"\r\n\r\n  msgstr\r\n\"b\\\nc\"\r\n", "bc"),
        ("UTF-8", b"msgid \"a\" msgstr \"\\303\" \"\\251\\x21\\t\\\"\\\\\"", "é!\t\"\\"),
        (
            "UTF-8",
            b"#, fuzzy\n#~ msgid \"z\"\n#~ msgstr \"z\"\n#| msgid \"y\"\nmsgid \"a\" msgstr \"b\"",
            "b",
        ),
        ("UTF-8", b"msgid \"a\" msgid_plural \"as\" msgstr [ 0 ] \"b\" msgstr[1] \"bs\"", "b"),
        ("UTF-8", b"msgctxt \"\" msgid \"a\" msgstr \"x\" msgid \"a\" msgstr \"b\"", "b"),
        ("ISO-8859-1", b"msgid \"a\" msgstr \"\xe9\\350\"", "éè"),
        ("CP1251", b"msgid \"a\" msgstr \"\xe4\xe0\"", "да"),
        ("Shift_JIS", b"msgid \"a\" msgstr \"\x95\x5c\"", "表"),
    ];
    for (charset, body, expected) in cases {
        let file = [&header(charset), body].concat();
        assert_eq!(catalog(&file).translation(None, "a", None), Some(expected));
        let path = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&path, &file).unwrap();
        let folder = tempfile::tempdir().unwrap();
        let status = std::process::Command::new("msgfmt").arg(path.path()).current_dir(&folder).status();
        assert!(status.expect("gettext is installed").success(), "{}", String::from_utf8_lossy(body));
    }
}

#[test]
fn any_text_is_read_back_as_it_was_quoted() {
    let text = String::from_iter(('\u{1}'..'\u{200}').chain("\u{1}1語".chars()));
    assert_eq!(catalog(format!("msgid {} msgstr \"\"", quoted(&text)).as_bytes()).entries[0].text, text);
}

#[test]
fn plural_rules_pick_the_forms_of_their_languages() {
    let forms = |rule: &str| {
        let rule = PluralRule::parse(rule).unwrap();
        [0.0, 1.0, 2.0, 5.0, 11.0, 21.0, 102.0, -1.0].map(|count| rule.form_for(count))
    };
    let russian = "nplurals=3; plural=(n%10==1 && n%100!=11 ? 0 : n%10>=2 && n%10<=4 && (n%100<10 || n%100>=20) ? 1 : 2);";
    let arabic =
        "nplurals=6; plural=n==0 ? 0 : n==1 ? 1 : n==2 ? 2 : n%100>=3 && n%100<=10 ? 3 : n%100>=11 ? 4 : 5";
    assert_eq!(forms(russian), [2, 0, 1, 2, 2, 0, 1, 0]);
    assert_eq!(forms(arabic), [0, 1, 2, 3, 4, 4, 5, 1]);
    assert_eq!(forms("nplurals=2; plural=!(n <= 1) + 0 * (1 / n)"), [0, 0, 1, 1, 1, 1, 1, 0]);
    for wrong in [
        "nplurals=INTEGER; plural=EXPRESSION;",
        "nplurals=2; plural=(n",
        &format!("nplurals=2; plural={}", "(".repeat(9999)),
    ] {
        assert!(PluralRule::parse(wrong).is_none());
    }
}
