//! Measures the length of a sound, which the world needs even when there is no audio device.

use std::io::Cursor;

use symphonia::core::formats::FormatOptions;
use symphonia::core::io::MediaSourceStream;
use symphonia::core::probe::Hint;

pub fn seconds(bytes: Vec<u8>) -> Result<f64, String> {
    let stream = MediaSourceStream::new(Box::new(Cursor::new(bytes)), Default::default());
    let options = FormatOptions { enable_gapless: true, ..Default::default() };
    let probe =
        || symphonia::default::get_probe().format(&Hint::new(), stream, &options, &Default::default());
    let mut reader = super::assets::catch_decoder_panic(probe)?
        .map_err(|error| format!("cannot read this sound: {error}"))?
        .format;
    let track = reader.default_track().ok_or("this file holds no sound")?;
    let id = track.id;
    let declared = track.codec_params.n_frames;
    let rate =
        track.codec_params.sample_rate.filter(|rate| *rate > 0).ok_or("this sound has no sample rate")?;
    let packets = std::iter::from_fn(|| reader.next_packet().ok());
    let count = || packets.filter(|packet| packet.track_id() == id).map(|packet| packet.dur).sum::<u64>();
    let frames = super::assets::catch_decoder_panic(count)?;
    // An MP3's header only estimates the length, and a streamed WAV's header claims the maximum length.
    let declared = declared.filter(|declared| *declared < 1 << 29).unwrap_or(0);
    if frames == 0 || frames < declared - declared / 10 {
        return Err("this sound is cut short".to_owned());
    }
    Ok(frames as f64 / f64::from(rate))
}
