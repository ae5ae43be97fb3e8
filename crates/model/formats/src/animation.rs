//! Pictures as the frames of one file that loops.

use std::io::{self, Write};
use std::path::Path;

use talweg_core::{Picture, paths};

/// How fast a GIF's palette is chosen, from 1, the best and slowest, to 30.
const PALETTE_SPEED: i32 = 10;
/// The shortest delay of a GIF frame. Browsers play anything shorter at a tenth of a second.
const LEAST_GIF_CENTISECS: f64 = 2.0;
/// An ordered dither, added before a GIF's colours are chosen so that a sky shows no bands. A fixed pattern does not
/// crawl.
const DITHER: [[i8; 4]; 4] = [[-4, 0, -3, 1], [2, -2, 3, -1], [-3, 1, -4, 0], [4, -1, 3, -2]];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AnimationFormat {
    Gif,
    Apng,
}

impl AnimationFormat {
    pub fn of(path: &Path) -> Option<Self> {
        if paths::has_extension(path, "gif") {
            Some(Self::Gif)
        } else if paths::has_extension(path, "apng") {
            Some(Self::Apng)
        } else {
            None
        }
    }
}

enum Encoder<W: Write> {
    Gif(gif::Encoder<W>),
    Apng(png::Writer<W>),
}

pub struct Animation<W: Write> {
    encoder: Encoder<W>,
    frame_secs: f64,
    frames_added: u32,
}

impl<W: Write> Animation<W> {
    /// Starts an animation, to which exactly `frames` frames must be added.
    pub fn begin(
        file: W,
        format: AnimationFormat,
        [width, height]: [u16; 2],
        frames: u32,
        frame_secs: f64,
    ) -> io::Result<Self> {
        let encoder = match format {
            AnimationFormat::Gif => {
                let mut encoder = gif::Encoder::new(file, width, height, &[]).map_err(io::Error::other)?;
                encoder.set_repeat(gif::Repeat::Infinite).map_err(io::Error::other)?;
                Encoder::Gif(encoder)
            }
            AnimationFormat::Apng => {
                let mut encoder = png::Encoder::new(file, width.into(), height.into());
                encoder.set_color(png::ColorType::Rgb);
                encoder.set_animated(frames, 0)?;
                Encoder::Apng(encoder.write_header()?)
            }
        };
        Ok(Self { encoder, frame_secs, frames_added: 0 })
    }

    pub fn add(&mut self, picture: &Picture) -> io::Result<()> {
        // Each delay makes up for the rounding of those before, so the whole takes as long as it should.
        let start = f64::from(self.frames_added);
        let frame_secs = self.frame_secs;
        let delay = |ticks_a_sec: f64| {
            ((start + 1.0) * frame_secs * ticks_a_sec).round() - (start * frame_secs * ticks_a_sec).round()
        };
        let mut bytes: Vec<u8> = picture.pixels.iter().flat_map(|&[red, green, blue, _]| [red, green, blue]).collect();
        self.frames_added += 1;
        match &mut self.encoder {
            Encoder::Gif(encoder) => {
                for (at, pixel) in bytes.chunks_mut(3).enumerate() {
                    let offset = DITHER[at / picture.width % 4][at % picture.width % 4];
                    for channel in pixel {
                        *channel = channel.saturating_add_signed(offset);
                    }
                }
                let frame =
                    gif::Frame::from_rgb_speed(picture.width as u16, picture.height as u16, &bytes, PALETTE_SPEED);
                encoder
                    .write_frame(&gif::Frame { delay: delay(100.0).max(LEAST_GIF_CENTISECS) as u16, ..frame })
                    .map_err(io::Error::other)
            }
            Encoder::Apng(writer) => {
                writer.set_frame_delay(delay(1000.0) as u16, 1000)?;
                Ok(writer.write_image_data(&bytes)?)
            }
        }
    }

    pub fn finish(self) -> io::Result<()> {
        match self.encoder {
            Encoder::Gif(encoder) => encoder.into_inner().map(drop).map_err(io::Error::other),
            Encoder::Apng(writer) => Ok(writer.finish()?),
        }
    }
}
