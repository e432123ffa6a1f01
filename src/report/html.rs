//! Writes a summary as one page that needs no other file. All text from games and takes goes through `escape`.

use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use quick_xml::escape::escape;

use super::replay::IDLE_SECONDS;
use super::{Moment, Place, SceneMap, Summary, Visit};

/// How every page begins.
pub const IS_A_REPORT: &str = "<!doctype html><!-- retake report -->";

fn clock(seconds: f64) -> String {
    format!("{}:{:02}", seconds as u64 / 60, seconds as u64 % 60)
}

/// Neighbouring takes get hues that are far apart.
fn color_of(take: usize) -> String {
    format!("hsl({} 90% 55%)", take * 137 % 360)
}

fn code(text: &str) -> String {
    format!("<code>{}</code>", escape(text))
}

fn text(text: &str) -> String {
    format!("<span dir=\"auto\">{}</span>", escape(text))
}

/// The cells must already be HTML.
fn table<const N: usize>(headings: [&str; N], rows: impl Iterator<Item = [String; N]>) -> String {
    let rows: String = rows.map(|cells| format!("<tr><td>{}\n", cells.join("<td>"))).collect();
    if rows.is_empty() {
        "<p>None.</p>".to_owned()
    } else {
        format!("<table><tr><th>{}\n{rows}</table>", headings.join("<th>"))
    }
}

fn folded(title: &str, contents: &str) -> String {
    format!("<details><summary>{title}</summary>{contents}</details>\n")
}

fn commands(moments: &[Moment]) -> String {
    let all: Vec<String> = moments.iter().map(|moment| code(&moment.command)).collect();
    if all.len() > 1 { folded("Commands", &all.join("<br>")) } else { all.concat() }
}

fn takes(summary: &Summary) -> String {
    let rows = summary.takes.iter().enumerate().map(|(index, take)| {
        let problems: Vec<String> = take.error.iter().chain(&take.warning).map(|it| text(it)).collect();
        [
            format!("<span style=\"color: {}\">●</span> {}", color_of(index), text(&take.file)),
            if take.is_damaged { "damaged".to_owned() } else { clock(take.seconds) },
            take.scenes.last().map_or(String::new(), |visit| text(&visit.name)),
            format!("<span class=\"problem\">{}</span>", problems.join("<br>")),
        ]
    });
    table(["Take", "Length", "Last scene", "Problems"], rows)
}

fn errors(summary: &Summary) -> String {
    let rows = summary.errors.iter().map(|group| {
        let place = group.line.map_or(group.file.clone(), |line| format!("{}:{line}", group.file));
        [text(&place), text(&group.message), group.moments.len().to_string(), commands(&group.moments)]
    });
    table(["Line", "Error", "Takes", "Open it"], rows)
}

fn drawing(map: &SceneMap, visits: &[(usize, &Visit)]) -> String {
    let [width, height] = map.size.to_array();
    let mut svg = format!("<svg viewBox=\"0 0 {width} {height}\">");
    if let Some(jpeg) = &map.jpeg {
        let data = BASE64_STANDARD.encode(jpeg);
        svg += &format!(
            "<image width=\"{width}\" height=\"{height}\" opacity=\"0.75\" href=\"data:image/jpeg;base64,{data}\"/>"
        );
    }
    let unit = width / 160.0;
    let at = |place: &Place| {
        Some((map.view.transform_point(place.pos?), escape(&place.moment.command).into_owned()))
    };
    for (take, visit) in visits {
        svg += &format!("<g stroke=\"{0}\" fill=\"{0}\" fill-opacity=\"0.35\">", color_of(*take));
        for line in &visit.path {
            let points = line.iter().map(|point| map.view.transform_point(*point));
            let points: String = points.map(|point| format!("{:.1},{:.1} ", point.x, point.y)).collect();
            svg += &format!(
                "<polyline points=\"{points}\"><title>{}</title></polyline>",
                escape(&visit.moment.take)
            );
        }
        for (pos, command) in visit.idle.iter().filter_map(at) {
            svg += &format!(
                "<circle cx=\"{:.1}\" cy=\"{:.1}\" r=\"{}\"><title>{command}</title></circle>",
                pos.x,
                pos.y,
                2.5 * unit
            );
        }
        for (pos, command) in visit.missed_clicks.iter().filter_map(at) {
            let (corner, side) = (pos - unit, 2.0 * unit);
            svg += &format!(
                "<path d=\"M{:.1} {:.1}l{side} {side}m0 -{side}l-{side} {side}\"><title>{command}</title></path>",
                corner.x, corner.y
            );
        }
        svg += "</g>";
    }
    svg + "</svg>"
}

fn scene(name: &str, visits: &[(usize, &Visit)], map: Option<&SceneMap>) -> String {
    let list = |title: &str, rows: Vec<(&Moment, Option<f64>)>| {
        let cells = rows.iter().map(|(moment, seconds)| {
            [
                text(&moment.take),
                clock(moment.time),
                seconds.map_or(String::new(), clock),
                code(&moment.command),
            ]
        });
        let contents = table(["Take", "At", "For", "Open it"], cells);
        if rows.is_empty() { String::new() } else { folded(&format!("{title}: {}", rows.len()), &contents) }
    };
    let all = || visits.iter().map(|(_, visit)| *visit);
    let mut by_take = BTreeMap::<usize, f64>::new();
    visits.iter().for_each(|(take, visit)| *by_take.entry(*take).or_default() += visit.seconds);
    let mut times = Vec::from_iter(by_take.into_values());
    times.sort_by(f64::total_cmp);
    [
        format!("<h3>{}</h3>", text(name)),
        format!(
            "<p>Takes that came here: {}. Their median time was {}, and the longest {}.</p>",
            times.len(),
            clock(times[times.len() / 2]),
            clock(times[times.len() - 1])
        ),
        map.map_or(String::new(), |map| drawing(map, visits)),
        list("Visits", all().map(|visit| (&visit.moment, Some(visit.seconds))).collect()),
        list("Stood idle", all().flat_map(|visit| &visit.idle).map(|it| (&it.moment, it.seconds)).collect()),
        list(
            "Clicked on nothing",
            all().flat_map(|visit| &visit.missed_clicks).map(|it| (&it.moment, None)).collect(),
        ),
    ]
    .concat()
}

fn choices(summary: &Summary) -> String {
    let tables = summary.choices.iter().map(|choice| {
        let rows = choice.options.iter().map(|option| {
            let (picked, offered) = (option.picks.len(), option.offered);
            let count = format!(
                "<meter value=\"{picked}\" max=\"{offered}\"></meter>&nbsp;{picked}&nbsp;of&nbsp;{offered}"
            );
            [text(&option.text), count, commands(&option.picks)]
        });
        format!(
            "<h3>{}:{}</h3>{}",
            escape(&choice.file),
            choice.line,
            table(["Option", "Picked", "Open it"], rows)
        )
    });
    Some(tables.collect::<String>()).filter(|it| !it.is_empty()).unwrap_or("<p>None.</p>".to_owned())
}

fn transcripts(summary: &Summary) -> String {
    let all = summary.takes.iter().filter(|take| !take.is_damaged).map(|take| {
        let rows = take.transcript.iter().map(|line| {
            [
                clock(line.time),
                text(line.speaker.as_deref().unwrap_or_default()),
                text(&line.text),
                code(&line.command),
            ]
        });
        folded(&text(&take.file), &table(["At", "Speaker", "Line", "Open it"], rows))
    });
    all.collect()
}

pub fn page(title: &str, summary: &Summary, maps: &BTreeMap<&str, SceneMap>) -> String {
    let mut visits = Vec::from_iter(summary.visits());
    visits.sort_by(|(_, a), (_, b)| a[0].1.moment.time.total_cmp(&b[0].1.moment.time));
    let scenes: String = visits.iter().map(|(name, visits)| scene(name, visits, maps.get(name))).collect();
    let unseen = summary.unseen.iter().map(|it| [text(&format!("{}:{}", it.file, it.line)), text(&it.text)]);
    format!(
        r#"{IS_A_REPORT}
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>{title}: playtest report</title>
<style>{style}</style>
<h1>{title}: playtest report</h1>
<h2>Takes</h2>{takes}
<h2>Errors</h2>{errors}
<h2>Scenes</h2>
<p>A line is where a tester went. A circle is {IDLE_SECONDS} seconds or more with no input, and a cross is a click on nothing.</p>{scenes}
<h2>Choices</h2>{choices}
<h2>Lines that nobody saw, and options that nobody picked</h2>{unseen}
<h2>Transcripts</h2>{transcripts}
"#,
        title = escape(title),
        style = include_str!("page.css"),
        takes = takes(summary),
        errors = errors(summary),
        choices = choices(summary),
        unseen = table(["Line", "Text"], unseen),
        transcripts = transcripts(summary),
    )
}
