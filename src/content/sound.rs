//! Decodes a sound into stereo frames, and measures its length, which the world needs even with no audio device.

use std::f32::consts::FRAC_1_SQRT_2;
use std::io::Cursor;
use std::sync::Arc;

use memchr::memmem;
use symphonia::core::audio::{AudioBuffer, AudioBufferRef, Channels, Signal};
use symphonia::core::codecs::Decoder;
use symphonia::core::formats::{FormatOptions, FormatReader, Packet};
use symphonia::core::io::{MediaSource, MediaSourceStream, ReadOnlySource};
use symphonia::core::probe::Hint;

use super::assets::catch_decoder_panic;

/// A packet may depend on those before it, so decoding starts this many frames early.
const WARM_UP_FRAMES: u64 = 16_384;

pub struct SoundDecoder {
    reader: Box<dyn FormatReader>,
    codec: Box<dyn Decoder>,
    track: u32,
    pub rate: u32,
    /// The length in frames that the file's header gives.
    declared: Option<u64>,
    /// Whether the file is an Ogg with one page of sound. The reader takes its padding to be at the start.
    is_short_ogg: bool,
    /// The frame at which the next packet begins.
    position: u64,
    /// The frames before this one are skipped.
    start: u64,
    decoded: std::vec::IntoIter<[f32; 2]>,
}

/// Names a codec that Retake has no decoder for.
fn foreign_codec(bytes: &[u8]) -> Option<String> {
    let head = &bytes[..bytes.len().min(512)];
    if let Some(at) = memmem::find(head, b"fmt ").filter(|_| head.starts_with(b"RIFF")) {
        let name = match u16::from_le_bytes(*head.get(at + 8..)?.first_chunk()?) {
            0x01..=0x03 | 0x06 | 0x07 | 0x11 | 0xfffe => return None,
            0x20 => "Yamaha ADPCM",
            0x31 => "GSM",
            0x45 | 0x64 => "G.726",
            0x50 | 0x55 => "MPEG audio inside a WAV",
            0x65 | 0x28f => "G.722",
            0x160..=0x163 => "WMA",
            0x2000 => "AC-3",
            other => return Some(format!("WAV format {other:#06x}")),
        };
        return Some(name.to_owned());
    }
    let marks = [("OpusHead", "Opus"), ("A_OPUS", "Opus"), ("Speex   ", "Speex"), ("ftyp", "AAC or ALAC")];
    let found = marks.iter().find(|(mark, _)| memmem::find(head, mark.as_bytes()).is_some());
    found.map(|(_, name)| (*name).to_owned())
}

fn is_short_ogg(bytes: &[u8]) -> bool {
    // A page with only headers has a granule position of 0 or -1.
    let has_sound =
        |at: &usize| bytes.get(at + 6..at + 14).is_some_and(|it| *it != [0; 8] && *it != [255; 8]);
    bytes.starts_with(b"OggS") && memmem::find_iter(bytes, b"OggS").filter(has_sound).nth(1).is_none()
}

/// Returns a channel's share in the left and the right speaker.
fn gains(channel: Channels) -> [f32; 2] {
    let left = Channels::REAR_LEFT | Channels::SIDE_LEFT | Channels::FRONT_LEFT_CENTRE;
    let right = Channels::REAR_RIGHT | Channels::SIDE_RIGHT | Channels::FRONT_RIGHT_CENTRE;
    match channel {
        Channels::FRONT_LEFT => [1.0, 0.0],
        Channels::FRONT_RIGHT => [0.0, 1.0],
        _ if left.contains(channel) => [FRAC_1_SQRT_2, 0.0],
        _ if right.contains(channel) => [0.0, FRAC_1_SQRT_2],
        _ => [FRAC_1_SQRT_2; 2],
    }
}

fn to_stereo(decoded: &AudioBufferRef) -> Vec<[f32; 2]> {
    let mut samples: AudioBuffer<f32> = decoded.make_equivalent();
    decoded.convert(&mut samples);
    let channels = samples.spec().channels;
    let mut frames = vec![[0.0; 2]; samples.frames()];
    for (index, channel) in channels.iter().enumerate() {
        let [left, right] = if channels.count() == 1 { [1.0; 2] } else { gains(channel) };
        for (frame, sample) in frames.iter_mut().zip(samples.chan(index)) {
            *frame = [frame[0] + left * sample, frame[1] + right * sample];
        }
    }
    frames
}

impl SoundDecoder {
    /// Opens a sound, to play from a second.
    pub fn open(bytes: &Arc<[u8]>, from: f64) -> Result<SoundDecoder, String> {
        catch_decoder_panic(|| SoundDecoder::probe(bytes, from))?.map_err(|why| match foreign_codec(bytes) {
            Some(codec) => {
                format!("Retake cannot play {codec}; save this sound as Ogg Vorbis, MP3, FLAC or plain WAV")
            }
            None => why,
        })
    }

    fn probe(bytes: &Arc<[u8]>, from: f64) -> Result<SoundDecoder, String> {
        // An Ogg's length is on its last page. Given the size of an MP3 with no length header, the reader would
        // guess a length, and end the sound there.
        let cursor = Cursor::new(bytes.clone());
        let source: Box<dyn MediaSource> =
            if bytes.starts_with(b"OggS") { Box::new(cursor) } else { Box::new(ReadOnlySource::new(cursor)) };
        let stream = MediaSourceStream::new(source, Default::default());
        let options = FormatOptions { enable_gapless: true, ..Default::default() };
        let reader = symphonia::default::get_probe()
            .format(&Hint::new(), stream, &options, &Default::default())
            .map_err(|error| format!("cannot read this sound: {error}"))?
            .format;
        let playable = reader.tracks().iter().find_map(|track| {
            Some((
                track,
                symphonia::default::get_codecs().make(&track.codec_params, &Default::default()).ok()?,
            ))
        });
        let (track, codec) = playable.ok_or("this file holds no sound that Retake can play")?;
        let rate =
            track.codec_params.sample_rate.filter(|rate| *rate > 0).ok_or("this sound has no sample rate")?;
        Ok(SoundDecoder {
            track: track.id,
            declared: track.codec_params.n_frames,
            reader,
            codec,
            rate,
            is_short_ogg: is_short_ogg(bytes),
            position: 0,
            start: (from * f64::from(rate)) as u64,
            decoded: Vec::new().into_iter(),
        })
    }

    fn next_packet(&mut self) -> Option<Packet> {
        let mut packet =
            std::iter::from_fn(|| self.reader.next_packet().ok()).find(|it| it.track_id() == self.track)?;
        if let Some(length) = self.declared.filter(|_| self.is_short_ogg) {
            let whole = packet.block_dur();
            packet.dur = whole.min(length.saturating_sub(self.position));
            (packet.trim_start, packet.trim_end) = (0, (whole - packet.dur) as u32);
        }
        self.position += packet.dur;
        Some(packet)
    }

    /// A damaged packet gives silence.
    fn decode_packet(&mut self) -> Option<Vec<[f32; 2]>> {
        let packet = self.next_packet()?;
        if self.position + WARM_UP_FRAMES < self.start {
            return Some(Vec::new());
        }
        let silence = |_| vec![[0.0; 2]; packet.dur.min(1 << 16) as usize];
        let mut frames = self.codec.decode(&packet).map_or_else(silence, |decoded| to_stereo(&decoded));
        let skipped = self.start.saturating_sub(self.position - packet.dur);
        frames.drain(..skipped.min(frames.len() as u64) as usize);
        Some(frames)
    }
}

impl Iterator for SoundDecoder {
    type Item = [f32; 2];

    fn next(&mut self) -> Option<[f32; 2]> {
        while self.decoded.len() == 0 {
            self.decoded = catch_decoder_panic(|| self.decode_packet()).ok()??.into_iter();
        }
        self.decoded.next()
    }
}

pub fn seconds(bytes: Vec<u8>) -> Result<f64, String> {
    let mut decoder = SoundDecoder::open(&bytes.into(), 0.0)?;
    let is_decodable = catch_decoder_panic(|| {
        let mut is_decodable = false;
        while let Some(packet) = decoder.next_packet() {
            is_decodable = is_decodable || decoder.codec.decode(&packet).is_ok();
        }
        is_decodable
    })?;
    // A streamed WAV's header claims the maximum length.
    let declared = decoder.declared.filter(|declared| *declared < 1 << 29).unwrap_or(0);
    if decoder.position == 0 || decoder.position < declared - declared / 10 {
        return Err("this sound is cut short".to_owned());
    }
    if !is_decodable {
        return Err("this sound is damaged".to_owned());
    }
    Ok(decoder.position as f64 / f64::from(decoder.rate))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn encode(arguments: &str) -> Arc<[u8]> {
        let folder = tempfile::tempdir().unwrap();
        let mut ffmpeg = std::process::Command::new("ffmpeg");
        ffmpeg
            .current_dir(folder.path())
            .args(["-v", "error", "-f", "lavfi", "-i"])
            .args(arguments.split(' '));
        assert!(ffmpeg.status().unwrap().success());
        std::fs::read(folder.path().join(arguments.rsplit(' ').next().unwrap())).unwrap().into()
    }

    #[test]
    #[ignore = "needs ffmpeg"]
    fn each_codec_gives_the_wave_that_was_encoded_from_any_start() {
        let codecs = ["a.ogg", "a.mp3", "a.flac", "a.wav", "-c:a adpcm_ima_wav a.wav", "-c:a adpcm_ms a.wav"];
        for (codec, length) in
            codecs.into_iter().flat_map(|codec| [0.1, 0.37, 1.5, 3.0].map(|it| (codec, it)))
        {
            let bytes = encode(&format!("aevalsrc=0.5*sin(2*PI*130*t):d={length} {codec}"));
            for from in [0.0, length / 2.0] {
                let frames = Vec::from_iter(SoundDecoder::open(&bytes, from).unwrap());
                let first = (from * 44_100.0) as usize;
                let wanted = (length * 44_100.0).round() as usize - first;
                // ADPCM comes in whole blocks.
                let padding = if codec.contains("adpcm") { 2048 } else { 1 };
                assert!(
                    frames.len().abs_diff(wanted) <= padding,
                    "{codec} {length}: {} of {wanted}",
                    frames.len()
                );
                let wave = |index: usize| {
                    0.5 * (std::f64::consts::TAU * 130.0 * (first + index) as f64 / 44_100.0).sin()
                };
                let errors = frames
                    .iter()
                    .take(wanted)
                    .enumerate()
                    .map(|(index, it)| (f64::from(it[1]) - wave(index)).abs());
                assert!(errors.sum::<f64>() / (wanted as f64) < 0.02, "{codec} {length} from {from}");
            }
        }
    }

    #[test]
    #[ignore = "needs ffmpeg"]
    fn surround_is_mixed_down_to_its_sides() {
        for file in ["a.wav", "a.ogg", "a.flac"] {
            for (speaker, heard) in [("FC", [true, true]), ("BL", [true, false]), ("FR", [false, true])] {
                let bytes = encode(&format!("sine=d=0.2 -af pan=5.1|{speaker}=c0 {file}"));
                let is_heard =
                    |side: usize| SoundDecoder::open(&bytes, 0.0).unwrap().any(|it| it[side] > 0.05);
                assert_eq!([0, 1].map(is_heard), heard, "{speaker} in {file}");
            }
        }
    }
}
