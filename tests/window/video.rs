//! Tests of `retake render` to videos and numbered pictures.

use std::process::Command;

use crate::rig::{Game, RED};

const SCENE: &str = r##"local box = spawn { pos = { 100, 100 }, size = { 40, 40 }, color = "#ff0000" } wait(1)
    play(function() wait(0.5) sound "tone.wav" box:move_by({ 300, 0 }, { duration = 0.5 }):wait() end)"##;

fn ffmpeg(game: &Game, words: &str) -> Vec<u8> {
    let output = Command::new("ffmpeg").current_dir(game.path("")).args(words.split(' ')).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

fn with_a_tone() -> Game {
    let game = Game::new(SCENE);
    game.write("assets/tone.wav", "");
    ffmpeg(&game, "-y -f lavfi -i sine=duration=1 assets/tone.wav");
    game
}

#[test]
#[ignore = "needs a graphics driver"]
fn a_video_of_a_cutscene_has_its_pictures_and_its_sound_in_time() {
    let game = with_a_tone();
    for file in ["talk.mp4", "talk.WEBM"] {
        let output = game.retake(&format!("render --cutscene --scale 0.25 --out {file}"));
        assert_eq!(String::from_utf8_lossy(&output.stderr), "");
        let pixels = ffmpeg(
            &game,
            &format!("-i {file} -vf crop=2:2:24:24 -fps_mode passthrough -f rawvideo -pix_fmt rgb24 -"),
        );
        let reds: Vec<bool> = pixels.chunks(12).map(|frame| frame[0] > 200 && frame[1] < 60).collect();
        assert_eq!((reds.len(), reds[25], reds[40]), (60, true, false), "{file}");
        let samples = ffmpeg(&game, &format!("-i {file} -ac 1 -ar 8000 -f s8 -"));
        let onset = samples.iter().position(|sample| (*sample as i8).abs() > 4).unwrap() as f64 / 8000.0;
        assert!((onset - 0.5).abs() < 0.04, "in {file} the sound begins at {onset} s");
    }
}

#[test]
#[ignore = "needs a graphics driver"]
fn numbered_pictures_need_no_ffmpeg_and_a_video_says_how_to_get_it() {
    let game = with_a_tone();
    let render = |out: &str| {
        game.command(&format!("render --from 1.9 --seconds 2 --out {out}")).env("PATH", "").output().unwrap()
    };
    assert!(render("frames/%04d.png").status.success());
    assert_eq!(game.path("frames").read_dir().unwrap().count(), 6);
    assert_eq!(image::open(game.path("frames/0001.png")).unwrap().into_rgba8()[(340, 100)], RED);
    let refused = render("talk.mp4");
    assert!(
        !refused.status.success() && String::from_utf8_lossy(&refused.stderr).contains("apt install ffmpeg")
    );
}
