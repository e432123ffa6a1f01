//! Tests of sound, which is recorded through ALSA's file plugin.

use std::io::Read;
use std::process::Command;
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use crate::rig::Game;

const RATE: u32 = 44_100;

/// A second of sound in which every sample is `level`, so that the output shows which file plays, and how
/// loudly.
fn constant_wav(level: f64) -> Vec<u8> {
    let samples = ((level * 32768.0) as i16).to_le_bytes().repeat(RATE as usize);
    // The format's length; PCM in one channel; samples and bytes a second; 2 bytes and 16 bits a sample.
    let format = [16, 1 << 16 | 1, RATE, RATE * 2, 16 << 16 | 2].map(u32::to_le_bytes).concat();
    let [whole, data] = [36, 0].map(|header| (header + samples.len() as u32).to_le_bytes());
    [b"RIFF", &whole[..], b"WAVEfmt ", &format, b"data", &data, &samples].concat()
}

/// Gives the game a sound device, and returns the device's current output level.
fn listen(game: &Game) -> Arc<Mutex<f32>> {
    // The null device takes samples as fast as they come. A pipe that is read slowly sets the pace.
    let pipe = game.path(".speaker");
    assert!(Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    let device = format!(r#"{{ type file slave.pcm {{ type null }} format raw file "{}" }}"#, pipe.display());
    game.write(".asoundrc", format!("pcm.!default {device}"));
    let level = Arc::new(Mutex::new(f32::NAN));
    let heard = level.clone();
    thread::spawn(move || {
        let mut pipe = std::fs::File::open(pipe).unwrap();
        let mut samples = [0; 4096];
        while pipe.read_exact(&mut samples).is_ok() {
            *heard.lock().unwrap() = f32::from_le_bytes(*samples.last_chunk().unwrap());
            thread::sleep(Duration::from_millis(10));
        }
    });
    level
}

#[test]
#[ignore = "opens a window"]
fn a_sound_is_heard_at_its_volume_until_paused_replaced_or_cancelled() {
    let scene =
        r#"local hum = sound("hum.wav", { loop = true, volume = 0.5 }) event("click"):wait() hum:cancel()"#;
    let game = Game::new(scene);
    game.write("assets/hum.wav", constant_wav(0.5));
    let level = listen(&game);
    let window = game.open();
    let hears = |expected: f32| {
        window.wait_until(&format!("a level of {expected}"), || {
            ((*level.lock().unwrap() - expected).abs() < 0.005).then_some(())
        })
    };
    hears(0.25);
    window.act("key F10");
    hears(0.0);
    window.act("key F10");
    hears(0.25);
    game.write("assets/hum.wav", constant_wav(0.2));
    hears(0.1);
    // After a replay, the sound still plays only once.
    game.scene(&scene.replace("0.5", "0.75"));
    hears(0.15);
    window.act("to 50 50 click 1");
    hears(0.0);
}

#[test]
#[ignore = "opens a window"]
fn with_no_device_sounds_take_their_time_and_that_is_said_once() {
    let game = Game::new(r#"sound("hum.wav"):wait() sound("hum.wav"):wait() print("ended", game.time)"#);
    game.write("assets/hum.wav", constant_wav(0.5));
    let window = game.open();
    assert_eq!(window.wait_for_print("ended"), "2.0");
    let stderr = game.read(".err");
    assert_eq!((stderr.matches("no sound device").count(), stderr.contains("ALSA")), (1, false), "{stderr}");
}

#[test]
#[ignore = "opens a window"]
fn a_device_that_fails_is_opened_again() {
    let game = Game::new(r#"sound("hum.wav", { loop = true })"#);
    game.write("assets/hum.wav", constant_wav(0.5));
    // The device writes to a pipe, and fails until that pipe's folder exists.
    let level = listen(&game);
    game.write(".asoundrc", game.read(".asoundrc").replace(".speaker", "plug/.speaker"));
    let window = game.open();
    std::os::unix::fs::symlink(game.path(""), game.path("plug")).unwrap();
    window.wait_until("the sound", || ((*level.lock().unwrap() - 0.5).abs() < 0.005).then_some(()));
    assert!(game.read(".err").lines().count() < 10, "{}", game.read(".err"));
}
