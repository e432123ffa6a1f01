//! Tests the sound by mixing it into a buffer.

use super::Soundtrack;
use crate::game::Game;

const RATE: u32 = 12_000;

/// Builds a WAV file whose samples are a function of their time.
fn wav(seconds: f64, level: impl Fn(f64) -> f64) -> Vec<u8> {
    let times = (0..(seconds * f64::from(RATE)) as u32).map(|sample| f64::from(sample) / f64::from(RATE));
    let samples: Vec<u8> = times.flat_map(|time| ((level(time) * 32768.0) as i16).to_le_bytes()).collect();
    // The format's length; PCM in one channel; samples and bytes a second; 2 bytes and 16 bits a sample.
    let format = [16, 1 << 16 | 1, RATE, RATE * 2, 16 << 16 | 2].map(u32::to_le_bytes).concat();
    let [whole, data] = [36, 0].map(|header| (header + samples.len() as u32).to_le_bytes());
    [b"RIFF", &whole[..], b"WAVEfmt ", &format, b"data", &data, &samples].concat()
}

struct Listener {
    _folder: tempfile::TempDir,
    game: Game,
    soundtrack: Soundtrack,
}

impl Listener {
    /// In `ramp.wav`, each sample is a tenth of its own time, so the level reveals the playback position.
    /// `hum.wav` stays at 0.5.
    fn new(main: &str, next: &str) -> Listener {
        let folder = tempfile::tempdir().unwrap();
        let files = [
            ("main.lua", main.into()),
            ("scenes/next.lua", next.into()),
            ("ramp.wav", wav(10.0, |time| time / 10.0)),
            ("hum.wav", wav(10.0, |_| 0.5)),
            ("blip.wav", wav(0.02, |_| 0.5)),
        ];
        for (name, bytes) in files {
            crate::system::write_atomically(&folder.path().join(name), &bytes).unwrap();
        }
        Listener {
            game: Game::open(folder.path().join("main.lua")).unwrap(),
            _folder: folder,
            soundtrack: Soundtrack::new(RATE.try_into().unwrap()),
        }
    }

    /// Plays the next seconds, and returns the left channel.
    fn play(&mut self, seconds: f64) -> Vec<f32> {
        let mut heard = Vec::new();
        for _ in 0..(seconds * 60.0).round() as u32 {
            heard.extend(self.soundtrack.tick(&self.game).step_by(2));
            self.game.tick().unwrap();
        }
        heard
    }

    #[track_caller]
    fn hears_after(&mut self, seconds: f64, expected: f32) {
        let heard = *self.play(seconds).last().unwrap();
        assert!((heard - expected).abs() < 0.006, "{heard} is heard, and not {expected}");
    }
}

#[test]
fn music_goes_through_a_change_of_scene_without_a_break_and_loops() {
    let mut listener = Listener::new("game.music 'ramp.wav' wait(2) game.go 'next'", "game.music 'ramp.wav'");
    let heard = listener.play(12.0);
    let expected = |sample: usize| (sample as f32 / RATE as f32 / 10.0).fract();
    assert!(heard.iter().enumerate().all(|(sample, level)| (level - expected(sample)).abs() < 1e-3));
}

#[test]
fn after_a_seek_back_or_ahead_music_and_sounds_are_where_they_would_be() {
    for script in ["game.music 'ramp.wav'", "sound 'ramp.wav'", "sound('ramp.wav', { loop = true })"] {
        let mut listener = Listener::new(script, "");
        listener.play(1.0);
        let earlier = listener.game.snapshot().unwrap();
        listener.hears_after(3.0, 0.4);
        listener.game.restore(&earlier);
        listener.hears_after(0.5, 0.15);
        (0..300).for_each(|_| listener.game.tick().unwrap());
        listener.hears_after(0.5, 0.7);
    }
}

#[test]
fn one_track_fades_into_the_next_and_the_last_into_silence() {
    let script = "game.music 'hum.wav' wait(1) game.music('ramp.wav', { fade = 2 }) wait(4) game.music(nil, { fade = 1 })";
    let mut listener = Listener::new(script, "");
    listener.hears_after(1.0, 0.5);
    listener.hears_after(1.0, (0.5 + 0.1) * 0.5f32.sqrt());
    listener.hears_after(2.0, 0.3);
    listener.hears_after(2.1, 0.0);
}

#[test]
fn volumes_multiply_and_follow_a_tween() {
    let script = "game.music_volume, game.sound_volume = 0.5, 0.2
        local music = game.music('hum.wav', { volume = 0.8 })
        wait(1) tween(music, { volume = 0 }):wait()
        local hum = sound 'hum.wav' wait(1) tween(hum, { volume = 3 })";
    let mut listener = Listener::new(script, "");
    for (seconds, level) in [(1.0, 0.2), (0.5, 0.1), (1.5, 0.1), (0.5, 0.2), (1.0, 0.3)] {
        listener.hears_after(seconds, level);
    }
}

#[test]
fn a_sound_has_its_pitch_and_start_and_goes_at_the_games_speed() {
    let mut listener =
        Listener::new("sound('ramp.wav', { pitch = 2, from = 3 }) wait(1) game.speed = 0.25", "");
    listener.hears_after(1.0, 0.5);
    listener.hears_after(2.0, 0.6);
}

#[test]
fn a_pause_suspends_sounds_and_not_music() {
    let script = "game.music 'hum.wav' sound 'ramp.wav' wait(1) game.pause(function() wait(2) end)";
    let mut listener = Listener::new(script, "");
    for (seconds, level) in [(1.0, 0.6), (1.0, 0.5), (2.0, 0.7)] {
        listener.hears_after(seconds, level);
    }
}

#[test]
fn each_letter_but_a_space_makes_its_sound() {
    let script = "spawn({}):say('ab cd e', { style = { letters = 10, sound = 'blip.wav' } })";
    let heard = Listener::new(script, "").play(2.0);
    assert_eq!(heard.windows(2).filter(|pair| pair[0] < 0.25 && pair[1] >= 0.25).count(), 5);
}
