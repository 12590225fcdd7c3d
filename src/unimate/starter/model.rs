//! From a prompt and a rig to a clip.

use std::path::Path;

use candle_core::{DType, Device, Tensor};
use candle_nn::VarBuilder;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use rigline_scene::Scene;

use super::{
    BUDGET, Config, Description, FRAME_RATE, Figure, Network, PATCHES, Phrase, TOKEN, fit::Fit, folder::Files, play,
};
use crate::{
    anatomy::Anatomy,
    error::{Error, Result},
    motion::{self, BodyPose},
    unimate::{Generated, Request, flow, prompt::PromptReader},
};

const STEPS: usize = 8;
const GUIDANCE: f64 = 1.5;
/// The last flow time at which the network is asked. It has seen few that are later.
const LAST_TIME: f64 = 0.72;

pub struct Model {
    pub config: Config,
    network: Network,
    reader: PromptReader,
    hash: String,
}

impl Model {
    /// The model in `folder`, or else the embedded one.
    pub fn open(folder: Option<&Path>) -> Result<Self> {
        let files = folder.map_or_else(|| Ok(Files::embedded()), Files::read)?;
        let config = files.config.parse(Config::parse)?;
        let network = files.motion.parse(|bytes| {
            Ok(Network::load(VarBuilder::from_slice_safetensors(bytes, DType::F32, &Device::Cpu)?, &config)?)
        })?;
        Ok(Self { network, reader: files.text.parse(PromptReader::from_bytes)?, hash: files.hash(&config), config })
    }

    /// Tells one model from another.
    pub fn hash(&self) -> &str {
        &self.hash
    }

    pub fn actions(&self) -> Vec<String> {
        self.config.actions.iter().map(|action| action.name.replace('_', " ")).collect()
    }

    /// The index of the action that a prompt asks for, and the words that ask for more.
    pub fn understand(&self, prompt: &str) -> Result<(usize, Vec<String>)> {
        let reading = self.reader.read(prompt);
        let names = || self.config.actions.iter().map(|action| action.name.as_str());
        let wanted = reading.wishes.first().map(|wish| wish.action.as_str());
        let cause = match (wanted, names().position(|name| Some(name) == wanted)) {
            (_, Some(action)) => return Ok((action, reading.ignored)),
            (Some(action), _) => {
                format!("\"{prompt}\" asks to {}, which the model has not learnt", action.replace('_', " "))
            }
            _ if prompt.trim().is_empty() => "the prompt is empty".to_owned(),
            _ => format!("the model knows no action in \"{prompt}\""),
        };
        let known = self.actions().join(", ");
        Err(Error::usage(cause, format!("describe one that it knows: {known}")))
    }

    pub fn draw(&self, scene: &Scene, anatomy: &Anatomy, request: &Request, seeds: &[u64]) -> Result<Vec<Generated>> {
        let (index, _) = self.understand(&request.prompt)?;
        let (action, steps) = (&self.config.actions[index], request.steps.unwrap_or(STEPS));
        let figure = Figure::reduce(anatomy, BUDGET, |_| 1.0);
        let fit = Fit::new(anatomy, &figure);
        let draw = |&seed: &u64| {
            let phrase = self.sample(&figure, Config::label(index, false), seed, steps)?;
            let mut poses: Vec<BodyPose> =
                play::frames(&phrase, action, request.seconds).map(|goals| fit.pose(&goals)).collect();
            play::keep_above_floor(&mut poses, action);
            let clip = motion::clip_of_poses(scene, anatomy, &poses, FRAME_RATE);
            Ok(Generated { clip, action: Some(action.name.clone()), is_loop: action.is_cycle, ..Generated::default() })
        };
        seeds.iter().map(draw).collect()
    }

    fn sample(&self, figure: &Figure, label: u32, seed: u64, steps: usize) -> Result<Phrase> {
        let prepared = self.network.prepare(&[Description::of(figure)])?;
        let noise =
            flow::noise(&mut ChaCha8Rng::seed_from_u64(seed), (PATCHES, figure.len(), TOKEN), self.network.device())?;
        // The steps are dense near the noise, where the motion is decided.
        let times: Vec<f64> =
            (0..steps).map(|step| LAST_TIME * (step as f64 / (steps - 1).max(1) as f64).powi(2)).collect();
        let tokens = flow::euler(noise, &times, |x, time| {
            let branches =
                self.network.denoise(&prepared, &Tensor::stack(&[x, x], 0)?, &[time as f32; 2], &[label, 0])?;
            (flow::guide(&branches, GUIDANCE)? - x)? / (1.0 - time)
        })?;
        let tokens: Vec<f32> = tokens.flatten_all()?.to_vec1()?;
        if !tokens.iter().all(|number| number.is_finite()) {
            return Err(Error::new("the network's output is not finite", "check that the model's files are whole"));
        }
        Ok(Phrase::decode(&tokens, figure))
    }
}
