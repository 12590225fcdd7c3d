//! Reads a corpus into features and text vectors.

use std::collections::HashMap;

use rigline_base::error::{Error, Result};
use rigline_scene::Scene;

use super::filter;
use crate::{
    clips::{Clips, Entry, MOST_SECONDS, Split},
    unimate::{
        data::{FRAME_RATE, Frame, Puppet, Skeleton, Statistics},
        text::{TextEncoder, Vector},
    },
};

pub struct Rig {
    pub skeleton: Skeleton,
    pub labels: Vec<String>,
    pub clips: Vec<Example>,
}

pub struct Example {
    pub frames: Vec<Frame>,
    pub captions: Vec<String>,
}

pub struct Corpus {
    /// Each has a clip or more.
    pub rigs: Vec<Rig>,
    /// Of every label and caption.
    pub(super) vectors: HashMap<String, Vector>,
    /// Clips that are short, idle or spliced, or have no caption.
    pub left_out: usize,
    /// Rigs that could not be used.
    pub errors: Vec<Error>,
}

impl Corpus {
    /// Takes the `train` split, with rigs cut down as for [`Puppet::new`].
    pub(super) fn load(clips: &Clips, most_joints: usize, family: &str) -> Result<Self> {
        let (encoder, mut errors) = (TextEncoder::installed()?, Vec::new());
        let read = clips.each_rig(Split::Training, &mut errors, |scene, anatomy, entries| {
            Ok((entries.len(), read_rig(scene, Puppet::new(scene, &anatomy, most_joints, family)?, entries)?))
        });
        let left_out = read.iter().map(|(listed, rig)| listed - rig.clips.len()).sum();
        let rigs: Vec<Rig> = read.into_iter().map(|(_, rig)| rig).filter(|rig| !rig.clips.is_empty()).collect();
        if rigs.is_empty() {
            let remedy = "add captioned clips of 8 frames or more in which the joints move";
            return Err(errors
                .pop()
                .unwrap_or(Error::new("the `train` split has no usable clip", remedy).in_file(&clips.source)));
        }
        let texts = rigs.iter().flat_map(|rig| rig.clips.iter().flat_map(|clip| &clip.captions).chain(&rig.labels));
        let vectors = encoder.vectors(texts.map(String::as_str))?;
        let vectors = vectors.into_iter().map(|(text, vector)| (text.to_owned(), vector)).collect();
        Ok(Self { rigs, vectors, left_out, errors })
    }

    pub(super) fn statistics(&self) -> Statistics {
        let frames = self.rigs.iter().map(|rig| rig.clips.iter().flat_map(|clip| &clip.frames).collect());
        Statistics::of(&frames.collect::<Vec<_>>())
    }

    /// Tells one corpus from another.
    pub(super) fn hash(&self) -> String {
        let mut hasher = blake3::Hasher::new();
        for (rig, clip) in self.rigs.iter().flat_map(|rig| rig.clips.iter().map(move |clip| (rig, clip))) {
            hasher.update(serde_json::json!([rig.labels, clip.captions, clip.frames.len()]).to_string().as_bytes());
        }
        hasher.finalize().to_hex()[..16].to_owned()
    }
}

fn read_rig(scene: &Scene, puppet: Puppet, entries: &[&Entry]) -> Result<Rig> {
    let mut clips = Vec::new();
    for entry in entries {
        let clip = entry.clip(scene)?;
        let poses = puppet.poses(clip, (clip.duration.min(MOST_SECONDS) * FRAME_RATE).round() as usize + 1);
        let poses = filter::usable(&puppet.skeleton.tree, poses).filter(|_| !entry.captions.is_empty());
        clips.extend(poses.map(|poses| Example { frames: puppet.encode(&poses).0, captions: entry.captions.clone() }));
    }
    Ok(Rig { skeleton: puppet.skeleton, labels: puppet.labels, clips })
}
