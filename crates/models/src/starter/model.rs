//! From a prompt and a rig to poses.

use std::path::Path;

use candle_core::{Device, safetensors::load_buffer};
use rigline_base::error::{Error, Result};
use rigline_nn::{
    device::DeviceChoice,
    graph::{Engine, Weights},
};

use super::{
    Config, Files,
    body::{Binding, Bone, Kind, Limb, Pose, Proxy},
    features::Span,
    network::Network,
    perform::{Performance, Performer},
    sample::{Job, Plan, Question},
    script::Script,
    text::{Lexicon, Stem, Vocabulary},
};
use crate::{Card, GenerateOptions, MotionModel, Request, Sample, clips::Clips, train};

pub struct Starter {
    pub config: Config,
    pub(crate) network: Network,
    pub(crate) weights: Weights,
    pub(crate) engine: Engine,
    pub(crate) lexicon: Lexicon,
    pub(crate) vocabulary: Vocabulary,
    device: DeviceChoice,
    hash: String,
}

impl Starter {
    /// The model in `folder`, or else the embedded one.
    pub fn open(folder: Option<&Path>, device: DeviceChoice) -> Result<Self> {
        folder.map(super::refuse_version_1).transpose()?;
        let (device, files) = (device.for_small_network(), Files::of(folder)?);
        let config = files.config.parse(Config::parse)?;
        let network = Network::new(&config.network);
        let weights = files.motion.parse(|bytes| {
            let mut tensors = load_buffer(bytes, &Device::Cpu)?;
            let weights = Weights::take(&network.layout, &mut tensors, "")?;
            let spare = || Error::new("it has more layers than its config", "use the `config.json` that came with it");
            tensors.is_empty().then_some(weights).ok_or_else(spare)
        })?;
        let (lexicon, vocabulary) = (files.text.parse(Lexicon::from_bytes)?, Files::vocabulary(folder)?);
        let (engine, hash) = (Engine::exact(&device.open()?.device), files.hash(&(&config, &vocabulary)));
        Ok(Self { config, network, weights, engine, lexicon, vocabulary, device, hash })
    }

    /// One sample of some words, as they come from the network: an action, or one turn of a cycle.
    pub(crate) fn rehearse(&self, proxy: &Proxy, words: &[Stem]) -> Result<(Vec<Pose>, Plan)> {
        let performer = Performer { model: self, proxy, options: &GenerateOptions::default(), seeds: &[0] };
        let question = Question::new(self, proxy, words);
        let plan = question.plan()?;
        let made = match plan.is_cycle() {
            true => performer.cycle(&question, plan, Some(plan.period.into()))?,
            false => performer.sequence(&[question], &[plan])?,
        };
        Ok((made.into_iter().flat_map(|performance| performance.poses).collect(), plan))
    }

    fn script(&self, prompt: &str) -> Result<Script> {
        Script::read(prompt, &self.lexicon, &self.vocabulary)
    }
}

impl MotionModel for Starter {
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
        Some(self.script(prompt).ok()?.summary(&self.lexicon))
    }

    fn sample(&self, request: &Request, seeds: &[u64], progress: &dyn Fn(usize, usize)) -> Result<Vec<Sample>> {
        progress(0, 1);
        let (script, binding) = (self.script(&request.options.prompt)?, Binding::new(request.scene, request.anatomy));
        let performer = Performer { model: self, proxy: &binding.proxy, options: request.options, seeds };
        let performances = match &request.kept {
            Some(kept) => performer.edit(
                &Question::new(self, &binding.proxy, &script.parts.join(&Stem::from("then"))),
                &binding,
                request,
                kept,
            )?,
            None => performer.perform(&script)?,
        };
        let is_meant_to_move = !script.is_quiet() && request.kept.is_none();
        let sample = |performance: &Performance| {
            let is_feeble = is_meant_to_move && performance.barely_moves(&binding.proxy);
            Sample {
                segments: vec![performance.segment(&binding)],
                is_loop: performance.is_cycle,
                agreement: Some(if is_feeble { 0.0 } else { performance.agreement.into() }),
                action: Some(script.summary(&self.lexicon)),
                ..Sample::default()
            }
        };
        Ok(performances.iter().map(sample).collect())
    }

    fn probe(&self) -> Result<Vec<f32>> {
        let bone = |parent: usize| Bone { parent: parent.saturating_sub(1), direction: glam::Vec3::Y, length: 0.2 };
        let limbs = vec![Limb { kind: Kind::Trunk, side: 0, rank: 0, joints: 4 }];
        let stalk = Proxy { root: glam::Vec3::ZERO, bones: (0..5).map(bone).collect(), limbs, is_person: false };
        let job = Job::free(Span { seconds: 4.0, is_cycle: false }, 1, [0; 2]);
        Question::new(self, &stalk, &self.lexicon.read("sways")).probe(&Engine::exact(&self.device.open()?.device), job)
    }

    fn actions(&self) -> Vec<String> {
        self.vocabulary.common_actions().into_iter().map(|action| self.lexicon.spelling(action).to_owned()).collect()
    }

    fn held_out_error(&self, clips: &Clips) -> Result<Option<f64>> {
        train::held_out_error(self, clips)
    }
}
