//! From a prompt and a rig to poses.

use std::{path::Path, sync::OnceLock};

use candle_core::{DType, Device, Tensor};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use rigline_anim::{
    anatomy::lowest,
    motion::{Repair, repair},
};
use rigline_base::error::{Error, Result};
use rigline_nn::{
    device::DeviceChoice,
    flow::{self, Kept, Sampler},
};

use super::{
    bench::MadeUp,
    captions::captions,
    data::{FRAME_RATE, Frame, Puppet, Row, Statistics, frames_of, matrix, motion_tensor},
    files::Folder,
    memory,
    network::{FEATURES, Network},
    sample::{Sampling, Take},
    text::{TextEncoder, Vector},
    timeline::{Timeline, plan},
};
use crate::{Card, MotionModel, Request, Sample, Segment, Travel};

const PROBE_JOINTS: usize = 22;
/// In body sizes. A body that never comes this near the floor flies or swims.
const ALOFT: f64 = 0.1;

pub struct UniMate {
    folder: Folder,
    device: DeviceChoice,
    /// Loaded for the first sample, since most runs only ask for the hash.
    network: OnceLock<Network>,
}

impl UniMate {
    /// Whether `folder` is of this architecture, and not the starter's.
    pub fn is_in(folder: &Path) -> bool {
        Folder::is_at(folder)
    }

    pub fn open(folder: &Path, device: DeviceChoice) -> Result<Self> {
        Ok(Self { folder: Folder::open(folder)?, device, network: OnceLock::new() })
    }

    fn network(&self, joints: usize) -> Result<&Network> {
        if let Some(network) = self.network.get() {
            return Ok(network);
        }
        let (config, compute) = (&self.folder.card.config, self.device.open()?);
        if compute.device.is_cpu() {
            memory::check_sampling(config, joints)?;
        }
        let network = self
            .folder
            .weights
            .build(&compute.device, |vb| Network::load(vb, config.clone())?.with_precision(compute.precision))?;
        Ok(self.network.get_or_init(|| network))
    }
}

impl MotionModel for UniMate {
    fn card(&self) -> Card<'_> {
        Card { name: &self.folder.card.name, licence: &self.folder.card.licence, hash: &self.folder.hash }
    }

    fn device(&self) -> DeviceChoice {
        self.device
    }

    fn is_small(&self) -> bool {
        false
    }

    /// A guided step on a made-up rig.
    fn probe(&self) -> Result<Vec<f32>> {
        let (network, sampling) =
            (self.network(PROBE_JOINTS)?, Sampling::new(Some(Sampler::Euler), Some(1), 3.0, false));
        let MadeUp { rig, takes } = MadeUp::new(network, &self.folder.card.config, PROBE_JOINTS, 1)?;
        let moved = network.sample(&rig, &takes, sampling, &|_, _| {})?.remove(0);
        Ok((moved - &takes[0].noise)?.flatten_all()?.to_vec1()?)
    }

    /// Reads every weight.
    fn verify(&self) -> Result<()> {
        self.network(0).map(drop)
    }

    /// It takes any sentence, if the text encoder is there to read it.
    fn understand(&self, prompt: &str) -> Result<Vec<String>> {
        captions(prompt).and(TextEncoder::installed()).map(|_| Vec::new())
    }

    fn sample(&self, request: &Request, seeds: &[u64], progress: &dyn Fn(usize, usize)) -> Result<Vec<Sample>> {
        let Request { scene, anatomy, options, ref kept, .. } = *request;
        let (card, captions) = (&self.folder.card, captions(&options.prompt)?);
        let (family, statistics) = card.family(anatomy.overrides.unimate.statistics.as_deref())?;
        let puppet = Puppet::new(scene, anatomy, card.most_joints, family)?;
        let (skeleton, length) = (&puppet.skeleton, card.config.dataset.max_motion_length);
        let edit = kept.as_ref().map(|kept| Timeline::of_edit(&puppet, kept));

        let asked = options.seconds.map(|seconds| (seconds * FRAME_RATE).round() as usize + 1);
        let mut windows = plan(captions.len(), edit.as_ref().map(|edit| edit.0.frames.len()).or(asked), length);
        // Two seconds are one pose more than a window, and that pose is not worth a second run.
        let is_one_short = edit.is_none() && asked == Some(length + 1) && captions.len() == 1;
        windows.truncate(if is_one_short { 1 } else { usize::MAX });
        if windows.last().is_none_or(|last| last.prompt + 1 < captions.len()) || windows.len() < captions.len() {
            return Err(Error::usage(format!("the clip is too short for {} motions", captions.len()), "ask for fewer"));
        }
        let blank = || (Timeline::blank(skeleton, windows[windows.len() - 1].frames.end), puppet.placement);
        let (start, placement) = edit.unwrap_or_else(blank);

        let vectors = TextEncoder::installed()?.vectors(captions.iter().chain(&puppet.labels).map(String::as_str))?;
        let names: Vec<Vector> = puppet.labels.iter().map(|label| vectors[label.as_str()].clone()).collect();
        let network = self.network(names.len())?;
        let inputs = skeleton.inputs(&names, statistics, card.config.model.max_freqs, &Device::Cpu)?;
        let (rig, guidance) = (network.prepare(&[&inputs], length)?, options.guidance.unwrap_or(card.guidance));

        let mut samples: Vec<_> = seeds.iter().map(|&seed| (start.clone(), ChaCha8Rng::seed_from_u64(seed))).collect();
        for (number, window) in windows.iter().enumerate() {
            let caption = matrix(&[&vectors[captions[window.prompt].as_str()]], &Device::Cpu)?.squeeze(0)?;
            let take = |(timeline, rng): &mut (Timeline, ChaCha8Rng)| {
                let noise = flow::noise(rng, (names.len(), FEATURES, length), &Device::Cpu)?;
                let kept = held(&timeline.known(skeleton, window, length), statistics)?;
                Ok(Take { caption: caption.clone(), noise, kept })
            };
            let takes = samples.iter_mut().map(take).collect::<Result<Vec<_>>>()?;
            let is_edit = takes.iter().any(|take| take.kept.is_some());
            let sampling = Sampling::new(options.sampler, options.steps, guidance, is_edit);
            let tell = |done, all| progress(number * all + done, windows.len() * all);
            for ((timeline, _), motion) in samples.iter_mut().zip(network.sample(&rig, &takes, sampling, &tell)?) {
                timeline.accept(skeleton, window, restored(&motion, statistics)?);
            }
        }
        let finish = |(mut timeline, _): (Timeline, _)| {
            if is_one_short {
                timeline.extend();
            }
            let mut clip = puppet.clip(&timeline.frames, &placement);
            // The network predicts each frame's velocity, and so leaves a little noise on every one.
            if !options.raw {
                repair(scene, anatomy, &mut clip, &[Repair::Smooth])?;
            }
            let poses = puppet.body_poses(&clip);
            let is_airborne = poses.iter().all(|pose| lowest(&pose.positions) > ALOFT);
            let segment = Segment { poses, is_cycle: false, is_airborne, is_turning: false, travel: Travel::InPoses };
            Ok(Sample { segments: vec![segment], notes: puppet.notes(card), ..Sample::default() })
        };
        samples.into_iter().map(finish).collect()
    }
}

/// What the sampler must keep to, if anything.
fn held(known: &Timeline, statistics: &Statistics) -> Result<Option<Kept>> {
    if known.held.iter().flatten().all(|&channels| channels == 0) {
        return Ok(None);
    }
    let row = |&channels: &usize| -> Row { std::array::from_fn(|channel| f64::from(channel < channels)) };
    let mask: Vec<Frame> = known.held.iter().map(|frame| frame.iter().map(row).collect()).collect();
    let motion: Vec<Frame> = known.frames.iter().map(|frame| statistics.normalise(frame)).collect();
    let mask = motion_tensor(&mask, &Device::Cpu)?.to_dtype(DType::U8)?;
    Ok(Some(Kept { motion: motion_tensor(&motion, &Device::Cpu)?, mask }))
}

fn restored(motion: &Tensor, statistics: &Statistics) -> Result<Vec<Frame>> {
    let frames: Vec<Frame> = frames_of(motion)?.iter().map(|frame| statistics.restore(frame)).collect();
    if !frames.iter().flatten().flatten().all(|number| number.is_finite()) {
        return Err(Error::new("the network's output is not finite", "check that the model's files are whole"));
    }
    Ok(frames)
}
