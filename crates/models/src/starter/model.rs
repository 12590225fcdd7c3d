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
    steer::Steering,
    text::{Lexicon, Stem, Vocabulary},
};
use crate::{Card, FRAME_RATE, GenerateOptions, MotionModel, Request, Sample, clips::Clips, train};

/// What a sample loses of its agreement for showing only a part of its action.
const INCOMPLETE: f32 = 0.2;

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
        let performer = Performer {
            model: self,
            proxy,
            options: &GenerateOptions::default(),
            seeds: &[0],
            steering: &Steering::default(),
        };
        let question = Question::new(self, proxy, words);
        let plan = question.plan()?;
        let made = match plan.is_cycle() {
            true => performer.cycle(&question, plan, Some(plan.period.into()))?,
            false => performer.sequence(&[question], &[plan])?,
        };
        Ok((made.into_iter().flat_map(|performance| performance.poses).collect(), plan))
    }

    fn perform(
        &self,
        request: &Request,
        script: &Script,
        binding: &Binding,
        seeds: &[u64],
    ) -> Result<Vec<Performance>> {
        let (Request { options, direction, .. }, proxy) = (request, &binding.proxy);
        let free = Performer { model: self, proxy, options, seeds, steering: &Steering::default() };
        let whole = || Question::new(self, proxy, &script.parts.join(&Stem::from("then")));
        if let Some(kept) = &request.kept {
            return free.edit(&whole(), binding, request, kept);
        } else if let Some((frames, strength)) = &direction.original {
            return free.vary(
                &whole(),
                &frames.iter().map(|pose| binding.observe(pose)).collect::<Vec<_>>(),
                *strength,
            );
        } else if direction.route.is_none() && !direction.has_keys() {
            let steering = &Steering::at(direction.speed.map(|speed| (speed / binding.size) as f32));
            return Performer { steering, ..free }.perform(script);
        }
        let seconds = match (options.seconds, &direction.route) {
            (Some(seconds), _) => seconds,
            (None, Some(route)) => {
                route.seconds_at(f64::from(free.own_speed(&script.parts[0])?) * binding.size).clamp(0.5, 600.0)
            }
            (None, None) => free.own_seconds(script)?,
        };
        let (options, count) = (
            &GenerateOptions { seconds: Some(seconds), ..(*options).clone() },
            (seconds * FRAME_RATE).round() as usize + 1,
        );
        let mut steering = Steering::of(request, binding, count);
        let made = Performer { options, steering: &steering, ..free }.perform(script)?;
        if !direction.has_reaches() {
            return Ok(made);
        }
        // Each sample is bent to its goals at their moments, and the network then finds a natural way there and back.
        let keys = |made: &Performance| {
            let reaching = direction.reaching(count, |frame| binding.fit(&made.poses[frame.min(made.poses.len() - 1)]));
            reaching.into_iter().map(|(frame, pose)| (frame, binding.observe(&pose))).collect()
        };
        steering.own_keys = made.iter().map(keys).collect();
        Performer { options, steering: &steering, ..free }.perform(script)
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

    fn can_vary(&self) -> bool {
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
        let performances = self.perform(request, &script, &binding, seeds)?;
        let is_meant_to_move = !script.is_quiet() && request.kept.is_none() && !request.direction.can_be_missed();
        let sample = |performance: &Performance| {
            let is_feeble = is_meant_to_move && performance.barely_moves(&binding.proxy);
            Sample {
                segments: vec![performance.segment(&binding)],
                is_loop: performance.is_cycle,
                agreement: Some(if is_feeble {
                    0.0
                } else {
                    (performance.agreement - INCOMPLETE * performance.shortfall(&script, &binding.proxy)).into()
                }),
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
        Question::new(self, &stalk, &self.lexicon.read("sways")).probe(job)
    }

    fn actions(&self) -> Vec<String> {
        self.vocabulary
            .common_actions()
            .into_iter()
            .filter(|action| !action.contains(char::is_numeric))
            .map(|action| self.lexicon.spelling(action).to_owned())
            .collect()
    }

    fn held_out_error(&self, clips: &Clips) -> Result<Option<f64>> {
        train::held_out_error(self, clips)
    }
}
