//! From a prompt and a rig to a clip.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
};

use candle_core::{DType, Device, Tensor, safetensors::load_buffer};
use candle_nn::VarBuilder;
use rigline_scene::{Notes, Scene};

use super::{
    BUDGET, Config, FRAME_RATE, Figure, Goals, Label, Network, Phrase, Trait,
    doubt::doubts,
    edit::Edit,
    fit::Fit,
    folder::Files,
    ground::Ground,
    play::{self, Passage},
    sample::{Draws, Known},
    script::{Cue, Script, spelt},
};
use crate::{
    anatomy::Anatomy,
    error::{Error, Result},
    motion::{self, BodyPose},
    unimate::{
        Generated, Request,
        device::DeviceChoice,
        prompt::{Manner, PromptReader},
    },
};

pub struct Model {
    pub config: Config,
    pub device: DeviceChoice,
    folder: Option<PathBuf>,
    network: Network,
    reader: PromptReader,
    hash: String,
}

impl Model {
    /// The model in `folder`, or else the embedded one.
    pub fn open(folder: Option<&Path>, device: DeviceChoice) -> Result<Self> {
        let device = device.for_small_network();
        let compute = device.open()?;
        let files = Files::of(folder)?;
        let config = files.config.parse(Config::parse)?;
        let network = files.motion.parse(|bytes| load_network(bytes, &config, &compute.device))?;
        let (reader, hash) = (files.text.parse(PromptReader::from_bytes)?, files.hash(&config));
        Ok(Self { config, device, folder: folder.map(Path::to_owned), network, reader, hash })
    }

    pub fn probe(&self) -> Result<Vec<f32>> {
        super::sample::probe(&self.network)
    }

    /// Tells one model from another.
    pub fn hash(&self) -> &str {
        &self.hash
    }

    pub(in crate::unimate) fn network(&self) -> &Network {
        &self.network
    }

    /// Reads them again, since the network holds them only as they are packed for speed.
    pub fn read_weights(&self, device: &Device) -> Result<HashMap<String, Tensor>> {
        Files::of(self.folder.as_deref())?.motion.parse(|bytes| Ok(load_buffer(bytes, device)?))
    }

    /// For each seed, the samples of a phrase on the whole body, and its length.
    pub fn rehearse(&self, anatomy: &Anatomy, action: usize, seeds: &[u64]) -> Result<Vec<(Vec<BodyPose>, f64)>> {
        let figure = Figure::reduce(anatomy, BUDGET, |_| 1.0);
        let shown = figure.with_arms_out();
        let draws = Draws { network: &self.network, figure: &shown, request: &Request::default(), seeds };
        let fit = Fit::new(anatomy, &figure);
        let play = |Phrase { poses, rolls, seconds }| {
            let goals = poses.into_iter().zip(rolls).map(|(places, rolls)| Goals { places, rolls });
            (goals.map(|goals| fit.pose(&goals, false)).collect(), seconds)
        };
        Ok(draws.phrases(&Label::of(action), 0, None)?.into_iter().map(play).collect())
    }

    pub fn actions(&self) -> Vec<String> {
        self.config.actions.iter().map(|action| spelt(&action.name)).collect()
    }

    pub fn understand(&self, prompt: &str) -> Result<Script<'_>> {
        Script::of(&self.config, prompt, self.reader.read(prompt))
    }

    pub fn draw(&self, scene: &Scene, anatomy: &Anatomy, request: &Request, seeds: &[u64]) -> Result<Vec<Generated>> {
        let script = self.understand(&request.prompt)?;
        let figure = Figure::reduce(anatomy, BUDGET, |_| 1.0);
        let shown = figure.with_arms_out();
        let ground = (!request.raw).then(|| Ground::new(scene, anatomy));
        let stage = Stage {
            draws: Draws { network: &self.network, figure: &shown, request, seeds },
            fit: Fit::new(anatomy, &figure),
            ground: ground.as_ref(),
        };
        let edit = request.keep.as_ref().map(|keep| keep.find(scene, anatomy)).transpose()?;
        let edit = edit.map(|kept| Edit::new(scene, anatomy, kept));
        let passages = match (&edit, &script.cues[..]) {
            (None, _) => stage.perform(&script)?,
            (Some(edit), [cue]) => stage.edit(edit, cue)?,
            _ => return Err(Error::usage("an edit takes one action", "leave out the others, or edit twice")),
        };

        let is_cycle = matches!(&script.cues[..], [cue] if cue.action.cycle.is_some()) && edit.is_none();
        let travels = request.root_motion || script.cues.iter().any(|cue| cue.action.is(Trait::Turning));
        let doubts =
            doubts(&passages, script.cues.iter().all(|cue| cue.action.is(Trait::Brisk) && !cue.has(Manner::Low)));
        let finish = |(mut passage, doubt): (Passage, f64)| {
            let (is_loop, mut notes) = (is_cycle || request.is_loop, Notes::default());
            if request.is_loop && !is_cycle {
                passage.close_loop(anatomy);
            }
            if let Some(ground) = &ground {
                ground.plant(&mut passage, is_loop);
            }
            if request.root_motion && script.cues.iter().any(|cue| cue.action.cycle.is_some()) && !passage.moves() {
                notes.add_count("the clip plays in place, as no steps imply a speed", 1);
            }
            match &edit {
                Some(edit) => edit.carry(&mut passage.poses),
                None if travels && !request.raw => passage.travel(),
                None => {}
            }
            let clip = motion::clip_of_poses(scene, anatomy, &passage.poses, FRAME_RATE);
            Generated { clip, action: Some(script.summary()), is_loop, doubt, notes }
        };
        Ok(passages.into_iter().zip(doubts).map(finish).collect())
    }
}

pub(super) fn load_network(bytes: &[u8], config: &Config, device: &Device) -> Result<Network> {
    let weights = load_buffer(bytes, device)?;
    // A config with too few layers would load the first of them without complaint.
    let spare_layer = format!("transformer_blocks.{}.", config.network.layers);
    if weights.keys().any(|name| name.starts_with(&spare_layer)) {
        return Err(Error::new("it has more layers than its config", "use the `config.json` that came with it"));
    }
    Ok(Network::load(VarBuilder::from_tensors(weights, DType::F32, device), config)?)
}

/// Turns cues into passages, one for each seed.
struct Stage<'a> {
    draws: Draws<'a>,
    fit: Fit<'a>,
    /// `None` for the network's own output.
    ground: Option<&'a Ground<'a>>,
}

impl Stage<'_> {
    fn perform(&self, script: &Script) -> Result<Vec<Passage>> {
        let (request, mut stream) = (self.draws.request, 0..);
        let mut parts: Vec<Vec<(&Cue, Phrase)>> = vec![Vec::new(); self.draws.seeds.len()];
        for cue in &script.cues {
            let share =
                request.seconds.filter(|_| cue.action.is(Trait::Lasting)).unwrap_or(0.0) / script.cues.len() as f64;
            for number in stream.by_ref().take(play::draws_to_fill(share)) {
                let phrases = self.phrases(cue, number, None)?;
                parts.iter_mut().zip(phrases).for_each(|(parts, phrase)| parts.push((cue, phrase)));
            }
        }
        let join = |parts: &Vec<(&Cue, Phrase)>| {
            let timings = play::timings(parts, request.seconds, request.is_loop)?;
            let passages = parts.iter().zip(timings).map(|((cue, phrase), timing)| self.passage(cue, phrase, timing));
            Ok(passages.reduce(|first, next| first.then(self.fit.anatomy, next)))
        };
        parts.iter().map(join).filter_map(Result::transpose).collect()
    }

    fn edit(&self, edit: &Edit, cue: &Cue) -> Result<Vec<Passage>> {
        // A cycle is played as often as fits the clip at its usual pace.
        let usual = cue.action.cycle.map(|_| self.phrases(cue, 0, None)).transpose()?;
        let turns = usual.map(|phrases| (edit.seconds() / phrases[0].seconds).round().max(1.0));
        let phrases = self.phrases(cue, 0, Some(&edit.known(self.draws.figure, turns, cue.has(Manner::Left))))?;
        Ok(phrases.iter().map(|phrase| self.passage(cue, phrase, edit.timing(turns))).collect())
    }

    fn phrases(&self, cue: &Cue, stream: u64, known: Option<&Known>) -> Result<Vec<Phrase>> {
        if !cue.has(Manner::Left) {
            return self.draws.phrases(&cue.label, stream, known);
        }
        let figure = self.draws.figure.mirrored();
        let phrases = Draws { figure: &figure, ..self.draws }.phrases(&cue.label, stream, known)?;
        Ok(phrases.into_iter().map(Phrase::mirrored).collect())
    }

    fn passage(&self, cue: &Cue, phrase: &Phrase, timing: play::Timing) -> Passage {
        let is_airborne = cue.action.is(Trait::Airborne);
        let pose = |mut goals: Goals| {
            if let Some(ground) = self.ground.filter(|_| !is_airborne) {
                ground.keep_above(self.draws.figure, &mut goals);
            }
            self.fit.pose(&goals, !is_airborne)
        };
        let mut passage = Passage::of(timing.frames(phrase).map(pose).collect(), cue);
        self.ground.inspect(|ground| ground.settle(&mut passage, cue));
        passage
    }
}
