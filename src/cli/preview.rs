//! `rigline preview`.

use std::path::{Path, PathBuf};

use glam::UVec2;
use rigline_base::error::{Error, Result};

use super::{Outcome, print, reading::Reading, showing::Showing};
use crate::{
    guard::Document,
    pipeline::{BakeClip, Motion},
    render::{BakedClip, Camera, Colours, Detail, Gallery, Graphics, Palette, Player, Plot, Screen, View},
    worker,
};

/// Play a clip in the terminal, or draw it to a PNG or a GIF
#[derive(clap::Args)]
#[command(after_help = "When its output is not a terminal, it prints a strip of frames as text.")]
pub struct Args {
    /// The assets. Several are shown together
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Write a strip of frames (.png) or a loop (.gif)
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Replace that file even if it is not a preview
    #[arg(long, requires = "output")]
    overwrite: bool,
    /// The clip to show [default: `generated`, or else the first]
    #[arg(long, value_name = "NAME")]
    clip: Option<String>,
    /// Where to look from
    #[arg(long, default_value = "angled", ignore_case = true)]
    view: View,
    /// The size of each frame in pixels [default: 240x280 in a PNG, 320x320 in a GIF]
    #[arg(long, value_name = "WxH", value_parser = size, requires = "output")]
    size: Option<UVec2>,
    /// How many frames a strip has
    #[arg(long, value_name = "N", default_value_t = 8, value_parser = clap::value_parser!(u16).range(1..=256))]
    frames: u16,
    /// Draw the skeleton in a picture, and not the mesh
    #[arg(long, requires = "output")]
    skeleton: bool,
    /// Draw with ASCII, and not with braille
    #[arg(long, conflicts_with = "output")]
    ascii: bool,
    #[command(flatten)]
    showing: Showing,
    #[command(flatten)]
    reading: Reading,
}

enum Target<'a> {
    Terminal,
    Log,
    Png(&'a Path),
    Gif(&'a Path),
}

pub fn run(args: Args) -> Result<Outcome> {
    let target = args.target()?;
    args.output.iter().try_for_each(|file| Document::Preview.check(file, args.overwrite))?;
    let (camera, palette, graphics) = (Camera::at(args.view), Palette::detect(args.ascii), args.showing.graphics()?);
    let detail = match target {
        Target::Terminal if graphics.suited(palette) == Graphics::Off => Detail::Silhouette,
        Target::Terminal => Detail::Full,
        Target::Png(_) | Target::Gif(_) if !args.skeleton => Detail::Full,
        _ => Detail::Skeleton,
    };
    let baked_clips = args.load(detail, matches!(target, Target::Gif(_)));
    let gallery = |size: UVec2| Gallery { baked_clips: &baked_clips, camera, size: args.size.unwrap_or(size) };
    match target {
        _ if baked_clips.is_empty() => {}
        Target::Terminal => Player::new(&baked_clips, camera, palette).run(graphics)?,
        Target::Log => {
            for (caption, baked) in &baked_clips {
                print::line(format_args!(
                    "{caption}, {}, {:.2} s",
                    print::count(baked.frames, "frame"),
                    baked.duration
                ));
                let plot = Plot::new(
                    baked,
                    0.0,
                    camera.matching(&baked_clips[0].1, baked),
                    Palette { colours: Colours::None, ..palette },
                );
                plot.strip(args.frames.into()).iter().for_each(print::line);
            }
        }
        Target::Png(file) => save(file, &gallery(UVec2::new(240, 280)).png(args.frames.into())?, args.overwrite)?,
        Target::Gif(file) => {
            for (caption, _) in baked_clips.iter().filter(|(_, baked)| baked.duration > Gallery::MOST_SECONDS) {
                print::warning(format_args!("{caption}: only the first {} s are shown", Gallery::MOST_SECONDS));
            }
            let bar = print::progress("drawing", 0);
            let bytes = gallery(UVec2::splat(320)).gif(|done, all| {
                bar.set_length(all as u64);
                bar.set_position(done as u64);
            })?;
            save(file, &bytes, args.overwrite)?;
        }
    }
    Ok(Outcome::failed_if(baked_clips.len() < args.files.len()))
}

impl Args {
    fn target(&self) -> Result<Target<'_>> {
        let Some(file) = &self.output else {
            return Ok(if Screen::is_available() { Target::Terminal } else { Target::Log });
        };
        match file.extension().and_then(|extension| extension.to_str()).map(str::to_lowercase).as_deref() {
            Some("png") => Ok(Target::Png(file)),
            Some("gif") => Ok(Target::Gif(file)),
            _ => Err(Error::usage("this is not a kind of picture", "end its name with .png or .gif").in_file(file)),
        }
    }

    /// Those that can be shown, each with its caption. The errors of the others are printed.
    fn load(&self, detail: Detail, is_brief: bool) -> Vec<(String, BakedClip)> {
        let motion = self.clip.clone().map_or(Motion::Main, Motion::Named);
        let job = |file: &PathBuf| BakeClip {
            file: file.clone(),
            load: self.reading.options(file),
            motion: motion.clone(),
            detail,
        };
        let (jobs, mut baked_clips) = (self.files.iter().map(job).collect::<Vec<_>>(), Vec::new());
        let keep = |job: &BakeClip, baked: Result<BakedClip>| match baked {
            Ok(baked) if baked.joints.is_empty() && !baked.has_mesh() => {
                print::error(
                    &Error::new("it has no skeleton and no faces to show", "name another file").in_file(&job.file),
                );
            }
            Ok(baked) => {
                print::warnings(&job.file, &baked.warnings);
                baked_clips.push((print::clean(caption(&job.file, &baked, is_brief)), baked));
            }
            Err(error) => print::error(&error),
        };
        worker::run_all(&jobs, worker::default_count(), || {}, keep);
        baked_clips
    }
}

fn caption(file: &Path, baked: &BakedClip, is_brief: bool) -> String {
    let name = if is_brief { file.file_stem() } else { file.file_name() }.unwrap_or_default().to_string_lossy();
    match baked.clip.as_deref() {
        _ if is_brief => name.replace('_', " "),
        None => format!("{name}: rest pose"),
        Some("") => name.into(),
        Some(clip) => format!("{name}: {clip}"),
    }
}

fn save(file: &Path, bytes: &[u8], overwrite: bool) -> Result<()> {
    Document::Preview.write(file, bytes, overwrite).map(|()| print::line(format_args!("wrote {}", file.display())))
}

fn size(text: &str) -> Result<UVec2, &'static str> {
    let (width, height) = text.split_once(['x', 'X']).unwrap_or((text, text));
    let side = |side: &str| side.parse().ok().filter(|pixels| (16..=2048).contains(pixels));
    side(width).zip(side(height)).map(UVec2::from).ok_or("give a width and a height from 16 to 2048, as in 640x480")
}
