//! Tests of rewriting a clip's numbers in its script.

use super::Rig;
use crate::playtest::tracks::{Length, Literals, Number, ScriptRewriter};

const FILE: &str = "scripts/main.lua";

fn literals(rig: &mut Rig) -> Vec<Literals> {
    rig.enter("beats");
    rig.playtest.tracks.latest().unwrap().literals()
}

fn on_disk(rig: &Rig) -> String {
    std::fs::read_to_string(rig.folder.path().join(FILE)).unwrap()
}

fn drag(rig: &Rig, rewriter: &mut ScriptRewriter, values: &[(&Number, f64)]) -> Result<(), String> {
    rewriter.begin(FILE, rig.playtest.tracks.latest().unwrap().files.text(FILE).unwrap());
    rewriter.set(rig.playtest.folder(), values).map_err(|problem| problem.headline())
}

#[test]
fn a_drag_changes_only_its_numbers_and_is_undone_byte_for_byte() {
    let script = "\u{feff}-- café { 10, 20 }\r\nplay(function()\r\n\tspawn():move_to( {10 ,--[[ é ]] -20.0},\r\n { duration=1.50 } ):wait() -- 10\r\nend)";
    let mut rig = Rig::new(&[("main", script)]);
    let mut rewriter = ScriptRewriter::default();
    let Literals { points: Ok(points), length: Ok(Length::Seconds(seconds)) } = literals(&mut rig).remove(0)
    else {
        panic!("its numbers are not found")
    };
    drag(&rig, &mut rewriter, &[(&points[0][0], -125.0), (&points[0][1], 7.0), (&seconds, 0.1 + 0.2)])
        .unwrap();
    let dragged = script.replace("{10 ,--[[ é ]] -20.0}", "{-125 ,--[[ é ]] 7}").replace("1.50", "0.3");
    assert_eq!(on_disk(&rig), dragged);
    rewriter.undo(rig.playtest.folder()).unwrap();
    assert_eq!(on_disk(&rig), script);
    rewriter.redo(rig.playtest.folder()).unwrap();
    assert_eq!(on_disk(&rig), dragged);
}

#[test]
fn a_file_that_has_changed_since_is_left_alone() {
    let script = "play(function() wait(2) end)";
    let mut rig = Rig::new(&[("main", script)]);
    let mut rewriter = ScriptRewriter::default();
    let Ok(Length::Seconds(seconds)) = literals(&mut rig).remove(0).length else { panic!("it is not found") };
    drag(&rig, &mut rewriter, &[(&seconds, 3.0)]).unwrap();
    let edited = format!("-- mine\n{}", on_disk(&rig));
    super::write(rig.folder.path(), "main", &edited);
    assert!(rewriter.undo(rig.playtest.folder()).is_err());
    assert!(drag(&rig, &mut rewriter, &[(&seconds, 4.0)]).unwrap_err().contains("has changed since"));
    assert_eq!(on_disk(&rig), edited);
}

#[test]
fn each_way_to_write_a_point_is_found_and_a_computed_one_says_why_not() {
    let script = "local it, far = spawn { speed = 1000 }, 40 play(function()
        it:move_to(vec(1, 2)):wait() it:move_to({ y = 4, x = 3 }):wait()
        it:follow({ { 5, 6 }, { 7, 8 } }):wait()
        it:move_to({ far, 0 }, { duration = far / 20 }):wait() end)";
    let found = literals(&mut Rig::new(&[("main", script)]));
    let points = found[..3].iter().flat_map(|it| it.points.as_ref().unwrap()).flatten();
    assert_eq!(points.map(|number| &script[number.bytes.clone()]).collect::<String>(), "12345678");
    assert!(found[3].points.as_ref().unwrap_err().contains("`{ far, 0 }` is worked out"));
    assert!(found[3].length.as_ref().unwrap_err().contains("`far / 20` is worked out"));
}

#[test]
fn dragging_the_end_of_a_line_writes_a_duration_where_there_is_none() {
    for (call, dragged) in [
        ("say('Hi')", "say('Hi', { duration = 2 })"),
        ("say('Hi', { name = 'Al' })", "say('Hi', { duration = 2, name = 'Al' })"),
    ] {
        let script = |call| format!("play(function() spawn():{call}:wait() end)");
        let mut rig = Rig::new(&[("main", &script(call))]);
        let Ok(Length::Seconds(seconds)) = literals(&mut rig).remove(0).length else { panic!("{call}") };
        drag(&rig, &mut ScriptRewriter::default(), &[(&seconds, 2.0)]).unwrap();
        assert_eq!(on_disk(&rig), script(dragged));
    }
}
