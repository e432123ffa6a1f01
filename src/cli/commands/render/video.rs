//! Writing a video through `ffmpeg`: first the frames are encoded, and then they are muxed with the sound.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::num::NonZero;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use image::RgbaImage;
use tempfile::TempDir;

use crate::content::Problem;
use crate::game::Game;
use crate::mix::Soundtrack;

const SAMPLE_RATE: NonZero<u32> = NonZero::new(48_000).expect("the sample rate is not zero");

pub struct Video {
    /// Holds the intermediate files until the video is complete.
    temp_folder: TempDir,
    extension: &'static str,
    rate: f64,
    /// Started at the first frame, which gives the size.
    encoder: Option<Child>,
    soundtrack: Soundtrack,
    samples: BufWriter<File>,
}

/// The encoders that can be used for each kind of file, with their options, best first.
const ENCODERS: [(&str, &str); 6] = [
    ("mp4", "libx264 -crf 18"),
    ("mp4", "libopenh264 -b:v 8M"),
    ("mp4", "h264_videotoolbox -b:v 8M"),
    ("mp4", "h264_mf -b:v 8M"),
    ("webm", "libvpx-vp9 -crf 26 -b:v 0 -deadline realtime -cpu-used 6"),
    ("webm", "libvpx -crf 10 -b:v 8M -deadline realtime"),
];

/// Returns the best encoder that `ffmpeg` has for a kind of file, with its options.
pub fn find_encoder(extension: &str) -> Result<&'static str, Problem> {
    let listed = Command::new("ffmpeg").arg("-encoders").output().map_err(|_| {
        Problem::new("a video needs the program ffmpeg, which was not found").advise(
            "install it with `apt install ffmpeg`, `brew install ffmpeg` or `winget install ffmpeg`. A .gif or frames/%04d.png needs nothing.",
        )
    })?;
    let listed = String::from_utf8_lossy(&listed.stdout);
    let has = |encoder: &str| {
        listed.lines().any(|line| line.split_whitespace().nth(1) == encoder.split(' ').next())
    };
    let found = ENCODERS.iter().find(|(kind, encoder)| *kind == extension && has(encoder));
    found.map(|(_, encoder)| *encoder).ok_or_else(|| {
        let (codec, other) = if extension == "mp4" { ("H.264", "webm") } else { ("VP9 or VP8", "mp4") };
        Problem::new(format!("this ffmpeg has no {codec} encoder, which a .{extension} file needs"))
            .advise(&format!("install a full build of ffmpeg, or write a .{other} file."))
    })
}

impl Video {
    /// `folder` is where the finished video will be.
    pub fn new(folder: &Path, extension: &'static str, rate: f64) -> io::Result<Video> {
        std::fs::create_dir_all(folder)?;
        let temp_folder = tempfile::tempdir_in(folder)?;
        let samples = BufWriter::new(File::create(temp_folder.path().join("sound"))?);
        Ok(Video {
            temp_folder,
            extension,
            rate,
            encoder: None,
            soundtrack: Soundtrack::new(SAMPLE_RATE),
            samples,
        })
    }

    /// The arguments are split at spaces.
    fn ffmpeg(&self, arguments: &str) -> io::Result<Child> {
        let mut command = Command::new("ffmpeg");
        command.current_dir(self.temp_folder.path()).args(["-v", "error"]).args(arguments.split(' '));
        command.stdin(Stdio::piped()).stderr(File::create(self.temp_folder.path().join("log"))?).spawn()
    }

    fn wait_for(&self, mut ffmpeg: Child) -> io::Result<()> {
        if ffmpeg.wait()?.success() {
            return Ok(());
        }
        let log = std::fs::read_to_string(self.temp_folder.path().join("log"))?;
        Err(io::Error::other(format!("ffmpeg says: {}", log.trim())))
    }

    pub fn record_sound(&mut self, game: &Game) -> io::Result<()> {
        self.soundtrack.tick(game).try_for_each(|sample| self.samples.write_all(&sample.to_le_bytes()))
    }

    pub fn add(&mut self, pixels: &RgbaImage) -> io::Result<()> {
        let mut encoder = self.encoder.take().map_or_else(|| self.start(pixels.dimensions()), Ok)?;
        match encoder.stdin.as_mut().expect("stdin is piped").write_all(pixels) {
            Ok(()) => self.encoder = Some(encoder),
            Err(error) => self.wait_for(encoder).and(Err(error))?,
        }
        Ok(())
    }

    fn start(&self, (width, height): (u32, u32)) -> io::Result<Child> {
        let Video { rate, extension, .. } = self;
        let encoder = find_encoder(extension).map_err(|problem| io::Error::other(problem.headline()))?;
        // Video players need an even width and height, and a declared colour space.
        let filter =
            "pad=ceil(iw/2)*2:ceil(ih/2)*2,scale=out_color_matrix=bt709,format=yuv420p -colorspace bt709";
        self.ffmpeg(&format!(
            "-f rawvideo -pix_fmt rgba -s {width}x{height} -r {rate} -i - -vf {filter} -c:v {encoder} pictures.{extension}"
        ))
    }

    pub fn finish(mut self, out: &Path) -> io::Result<()> {
        self.samples.flush()?;
        self.encoder.take().map_or(Ok(()), |encoder| self.wait_for(encoder))?;
        let extension = self.extension;
        let mux_arguments = format!(
            "-i pictures.{extension} -f f32le -ar {SAMPLE_RATE} -ac 2 -i sound -c:v copy whole.{extension}"
        );
        self.wait_for(self.ffmpeg(&mux_arguments)?)?;
        std::fs::rename(self.temp_folder.path().join(format!("whole.{extension}")), out)
    }
}
