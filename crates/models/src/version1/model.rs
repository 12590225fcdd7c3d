//! From a prompt and a rig to poses.

use std::path::Path;

use candle_core::{DType, Device, safetensors::load_buffer};
use candle_nn::VarBuilder;
use rigline_base::error::{Error, Result};
use rigline_nn::device::DeviceChoice;

use super::{
    BUDGET, Config, Figure, Goals, Network, Phrase, Trait,
    edit::Edit,
    fit::Fit,
    play,
    prompt::{Manner, PromptReader},
    sample::{Draws, Known},
    script::{Cue, Script, spelt},
};
use crate::{
    Card, MotionModel, Request, Sample, Segment, Travel,
    starter::{Files, config::parse_json},
};

pub struct Version1 {
    config: Config,
    device: DeviceChoice,
    network: Network,
    reader: PromptReader,
    hash: String,
}

impl Version1 {
    pub fn open(folder: &Path, device: DeviceChoice) -> Result<Self> {
        let device = device.for_small_network();
        let (compute, files) = (device.open()?, Files::of(Some(folder))?);
        let config: Config = files.config.parse(parse_json)?;
        let network = files.motion.parse(|bytes| load_network(bytes, &config, &compute.device))?;
        let (reader, hash) = (files.text.parse(PromptReader::from_bytes)?, files.hash(&config));
        Ok(Self { config, device, network, reader, hash })
    }

    fn script(&self, prompt: &str) -> Result<Script<'_>> {
        Script::of(&self.config, prompt, self.reader.read(prompt))
    }
}

impl MotionModel for Version1 {
    fn card(&self) -> Card<'_> {
        Card { name: &self.config.name, licence: &self.config.licence, hash: &self.hash }
    }

    fn device(&self) -> DeviceChoice {
        self.device
    }

    fn is_small(&self) -> bool {
        true
    }

    fn understand(&self, prompt: &str) -> Result<Vec<String>> {
        Ok(self.script(prompt)?.ignored)
    }

    fn action(&self, prompt: &str) -> Option<String> {
        Some(self.script(prompt).ok()?.summary())
    }

    fn sample(&self, request: &Request, seeds: &[u64], progress: &dyn Fn(usize, usize)) -> Result<Vec<Sample>> {
        let Request { scene, anatomy, options, ref kept, .. } = *request;
        progress(0, 1);
        let script = self.script(&options.prompt)?;
        let figure = Figure::reduce(anatomy, BUDGET);
        let shown = figure.with_arms_out();
        let draws = Draws { network: &self.network, figure: &shown, options, seeds };
        let performer = Performer { draws, fit: Fit::new(anatomy, &figure) };
        let samples = match (kept, &script.cues[..]) {
            (None, _) => performer.perform(&script)?,
            (Some(kept), [cue]) => performer.edit(&Edit::new(scene, anatomy, kept), cue)?,
            _ => return Err(Error::usage("an edit takes one action", "leave out the others, or edit twice")),
        };
        let is_loop = matches!(&script.cues[..], [cue] if cue.action.cycle.is_some()) && kept.is_none();
        let is_brisk = script.cues.iter().all(|cue| cue.action.is(Trait::Brisk) && !cue.has(Manner::Low));
        let sample =
            |segments| Sample { segments, is_loop, is_brisk, action: Some(script.summary()), ..Sample::default() };
        Ok(samples.into_iter().map(sample).collect())
    }

    fn probe(&self) -> Result<Vec<f32>> {
        super::sample::probe(&self.network)
    }

    fn actions(&self) -> Vec<String> {
        self.config.actions.iter().map(|action| spelt(&action.name)).collect()
    }
}

fn load_network(bytes: &[u8], config: &Config, device: &Device) -> Result<Network> {
    let weights = load_buffer(bytes, device)?;
    // A config with too few layers would load the first of them without complaint.
    let spare_layer = format!("transformer_blocks.{}.", config.network.layers);
    if weights.keys().any(|name| name.starts_with(&spare_layer)) {
        return Err(Error::new("it has more layers than its config", "use the `config.json` that came with it"));
    }
    Ok(Network::load(VarBuilder::from_tensors(weights, DType::F32, device), config)?)
}

/// Turns cues into segments, for each seed.
struct Performer<'a> {
    draws: Draws<'a>,
    fit: Fit<'a>,
}

impl Performer<'_> {
    fn perform(&self, script: &Script) -> Result<Vec<Vec<Segment>>> {
        let (options, mut stream) = (self.draws.options, 0..);
        let mut parts: Vec<Vec<(&Cue, Phrase)>> = vec![Vec::new(); self.draws.seeds.len()];
        for cue in &script.cues {
            let share =
                options.seconds.filter(|_| cue.action.is(Trait::Lasting)).unwrap_or(0.0) / script.cues.len() as f64;
            for number in stream.by_ref().take(play::draws_to_fill(share)) {
                let phrases = self.phrases(cue, number, None)?;
                parts.iter_mut().zip(phrases).for_each(|(parts, phrase)| parts.push((cue, phrase)));
            }
        }
        let segments = |parts: &Vec<(&Cue, Phrase)>| {
            let timings = play::timings(parts, options.seconds, options.is_loop)?;
            Ok(parts.iter().zip(timings).map(|((cue, phrase), timing)| self.segment(cue, phrase, timing)).collect())
        };
        parts.iter().map(segments).collect()
    }

    fn edit(&self, edit: &Edit, cue: &Cue) -> Result<Vec<Vec<Segment>>> {
        // A cycle is played as often as fits the clip at its usual pace.
        let usual = cue.action.cycle.map(|_| self.phrases(cue, 0, None)).transpose()?;
        let turns = usual.map(|phrases| (edit.seconds() / phrases[0].seconds).round().max(1.0));
        let phrases = self.phrases(cue, 0, Some(&edit.known(self.draws.figure, turns, cue.has(Manner::Left))))?;
        Ok(phrases.iter().map(|phrase| vec![self.segment(cue, phrase, edit.timing(turns))]).collect())
    }

    fn phrases(&self, cue: &Cue, stream: u64, known: Option<&Known>) -> Result<Vec<Phrase>> {
        if !cue.has(Manner::Left) {
            return self.draws.phrases(&cue.label, stream, known);
        }
        let figure = self.draws.figure.mirrored();
        let phrases = Draws { figure: &figure, ..self.draws }.phrases(&cue.label, stream, known)?;
        Ok(phrases.into_iter().map(Phrase::mirrored).collect())
    }

    fn segment(&self, cue: &Cue, phrase: &Phrase, timing: play::Timing) -> Segment {
        let is_airborne = cue.action.is(Trait::Airborne);
        let pose = |mut goals: Goals| {
            // A tail or a hand that would go through the floor lies on it.
            if !is_airborne && !self.draws.options.raw {
                let free = goals.places.iter_mut().zip(&self.draws.figure.leg_ranks).filter(|(_, leg)| leg.is_none());
                free.for_each(|(place, _)| place.y = place.y.max(0.0));
            }
            self.fit.pose(&goals, !is_airborne)
        };
        Segment {
            poses: timing.frames(phrase).map(pose).collect(),
            is_cycle: cue.action.cycle.is_some(),
            is_airborne,
            is_turning: cue.action.is(Trait::Turning),
            travel: cue.course().map_or(Travel::None, Travel::Along),
        }
    }
}
