//! The network and the samplers against vectors from the reference implementation.

use std::{collections::HashMap, fs, path::PathBuf};

use candle_core::{DType, Device, Tensor};
use rigline_nn::{
    blocks::JointGraph,
    flow::{Kept, Sampler},
    golden::{self, largest_difference},
};
use safetensors::SafeTensors;

use super::{
    Config, formula,
    network::{Network, Rig, RigInputs},
    sample::{Sampling, Take},
};

pub(super) struct Case {
    pub path: PathBuf,
    pub tensors: HashMap<String, Tensor>,
    pub metadata: HashMap<String, String>,
    pub config: Config,
}

/// Every file that has a tensor whose name starts with one of `stems`.
pub(super) fn cases(stems: &[&str]) -> impl Iterator<Item = Case> {
    golden::files("safetensors").into_iter().filter_map(move |path| {
        let bytes = fs::read(&path).unwrap();
        let metadata = SafeTensors::read_metadata(&bytes).unwrap().1.metadata().clone()?;
        let config = serde_json::from_slice(&fs::read(path.with_file_name(metadata.get("config")?)).unwrap()).unwrap();
        let tensors = candle_core::safetensors::load_buffer(&bytes, &Device::Cpu).unwrap();
        let case = Case { path, tensors, metadata, config };
        stems.iter().any(|stem| !case.named(stem).is_empty()).then_some(case)
    })
}

pub(super) fn rig_inputs(tensors: &HashMap<String, Tensor>, prefix: &str) -> RigInputs {
    let tensor = |name: &str| tensors[&format!("{prefix}{name}")].clone();
    let small = |name: &str| tensor(name).flatten_all().unwrap().to_dtype(DType::U8).unwrap().to_vec1().unwrap();
    let depths: Vec<usize> = small("joint_depths").into_iter().map(|depth: u8| depth.into()).collect();
    RigInputs {
        rest: tensor("tpos_first_frame"),
        parent_rest: tensor("tpos_first_frame_parents"),
        graph: JointGraph { joints: depths.len(), distances: small("graph_dist"), relations: small("joint_relations") },
        depths,
        spectrum: tensor("spectral_feats"),
        names: tensor("joint_names_emb"),
    }
}

impl Case {
    /// The tensors whose names start with `stem`, each with the rest of its name.
    fn named(&self, stem: &str) -> Vec<(&str, &str)> {
        self.tensors.keys().filter_map(|name| Some((name.as_str(), name.strip_prefix(stem)?))).collect()
    }

    /// A model folder's case has a seed for each of its two sets of weights, and samples with the average.
    fn network(&self, is_raw: bool) -> Network {
        let seed = self.metadata.get(if is_raw { "seed_raw" } else { "seed_ema" }).or(self.metadata.get("seed"));
        Network::load(formula::weights(seed.unwrap().parse().unwrap(), &golden::device()), self.config.clone()).unwrap()
    }

    fn rig(&self, network: &Network, frames: usize) -> Rig {
        network.prepare(&[&rig_inputs(&self.tensors, "")], frames).unwrap()
    }

    fn take(&self, kept: Option<Kept>) -> Take {
        let noise = self.tensors.get("noise").unwrap_or_else(|| &self.tensors["x"]).clone();
        Take { caption: self.tensors["caption_emb"].clone(), noise, kept }
    }

    fn sample(&self, take: Take, sampler: Sampler, steps: Option<usize>) -> Tensor {
        let guidance = self.metadata.get("guidance").map_or(3.0, |guidance| guidance.parse().unwrap());
        let (network, sampling) = (self.network(false), Sampling::new(Some(sampler), steps, guidance, false));
        network.sample(&self.rig(&network, take.noise.dims()[2]), &[take], sampling, &|_, _| {}).unwrap().remove(0)
    }

    /// Of one forward pass.
    pub fn tolerance(&self) -> f64 {
        if self.config.model.latent_dim < 512 { 2e-5 } else { 5e-5 }
    }

    fn assert_matches(&self, name: &str, ours: &Tensor, tolerance: f64) {
        let difference = largest_difference(&ours.to_device(&Device::Cpu).unwrap(), &self.tensors[name]);
        golden::assert_within(&self.path, name, difference.into(), tolerance);
    }
}

#[test]
#[ignore = "needs the golden vectors, in RIGLINE_GOLDEN"]
fn golden_forward() {
    for case in cases(&["v_"]) {
        let time = f64::from(case.tensors["t"].to_vec1::<f32>().unwrap()[0]);
        for (name, kind) in case.named("v_") {
            let (network, frames) = (case.network(kind == "raw"), case.tensors[name].dims()[2]);
            let x = case.tensors["x"].narrow(2, 0, frames).unwrap().to_device(network.device()).unwrap();
            let caption = (&case.tensors["caption_emb"] * f64::from(kind != "uncond")).unwrap();
            let captions = caption.unsqueeze(0).unwrap().to_device(network.device()).unwrap();
            let velocity =
                network.velocities(&case.rig(&network, frames), &x.unsqueeze(0).unwrap(), &[time], &captions).unwrap();
            case.assert_matches(name, &velocity.get(0).unwrap(), case.tolerance());
        }
    }
}

#[test]
#[ignore = "needs the golden vectors, in RIGLINE_GOLDEN"]
fn golden_euler() {
    for case in cases(&["euler"]) {
        for (name, steps) in case.named("euler") {
            case.assert_matches(name, &case.sample(case.take(None), Sampler::Euler, steps.parse().ok()), 1e-4);
        }
    }
}

#[test]
#[ignore = "needs the golden vectors, in RIGLINE_GOLDEN"]
fn golden_euler_with_replacement() {
    for case in cases(&["inbetween", "edit"]) {
        for (stem, mask, is_by_joint) in [("inbetween", "keep_frames", false), ("edit", "keep_joints", true)] {
            for (name, steps) in case.named(stem) {
                let mask = &case.tensors[mask];
                let mask = if is_by_joint { mask.reshape(((), 1, 1)).unwrap() } else { mask.clone() };
                let kept = Kept { motion: case.tensors["known"].clone(), mask };
                let sample = case.sample(case.take(Some(kept.clone())), Sampler::Euler, steps.parse().ok());
                case.assert_matches(name, &sample, 1e-4);
                assert_eq!(largest_difference(&kept.choose(&kept.motion, &sample).unwrap(), &sample), 0.0);
            }
        }
    }
}

#[test]
#[ignore = "needs the golden vectors, in RIGLINE_GOLDEN"]
fn golden_dopri5() {
    for case in cases(&["dopri5"]) {
        case.assert_matches("dopri5", &case.sample(case.take(None), Sampler::Dopri5, None), 2e-2);
    }
}

/// The reference has no midpoint sampler, but it has the solution that every sampler approaches.
#[test]
#[ignore = "needs the golden vectors, in RIGLINE_GOLDEN"]
fn golden_midpoint_converges() {
    for case in cases(&["converged"]) {
        case.assert_matches("converged", &case.sample(case.take(None), Sampler::Midpoint, Some(128)), 1e-3);
    }
}

#[test]
#[ignore = "needs the golden vectors, in RIGLINE_GOLDEN"]
fn golden_expansion() {
    for case in cases(&["expansion"]) {
        let first = case.sample(case.take(None), Sampler::Dopri5, None);
        let (frames, overlap): (usize, usize) = (first.dims()[2], case.metadata["overlap"].parse().unwrap());
        let mask = Tensor::from_iter((0..frames).map(|frame| u8::from(frame < overlap)), &Device::Cpu).unwrap();
        let kept = Some(Kept { motion: first.roll(overlap as i32, 2).unwrap(), mask });
        let take =
            Take { caption: case.tensors["caption_emb_2"].clone(), noise: case.tensors["noise_2"].clone(), kept };
        let second = case.sample(take, Sampler::Euler, None).narrow(2, overlap, frames - overlap).unwrap();
        case.assert_matches("expansion", &Tensor::cat(&[first, second], 2).unwrap(), 2e-2);
    }
}

#[test]
#[ignore = "needs the golden vectors, in RIGLINE_GOLDEN"]
fn golden_formula_weights() {
    for path in golden::files("safetensors") {
        let bytes = fs::read(&path).unwrap();
        let metadata = SafeTensors::read_metadata(&bytes).unwrap().1;
        let Some(metadata) = metadata.info("cond_embedder.weight").and(metadata.metadata().as_ref()) else { continue };
        let ours = formula::weights(metadata["seed"].parse().unwrap(), &Device::Cpu);
        let theirs = candle_core::safetensors::load_buffer(&bytes, &Device::Cpu).unwrap();
        let differences =
            theirs.iter().map(|(name, its)| largest_difference(&ours.get(its.shape(), name).unwrap(), its));
        golden::assert_within(&path, "every weight", differences.max_by(f32::total_cmp).unwrap().into(), 0.0);
    }
    for path in golden::files("tsv") {
        let (ours, table) = (formula::weights(1, &Device::Cpu), fs::read_to_string(&path).unwrap());
        let difference = |line: &str| {
            let [_, name, shape, sum] = line.split('\t').collect::<Vec<_>>()[..] else { panic!("`{line}` is no row") };
            let shape: Vec<usize> = shape.split('x').map(|size| size.parse().unwrap()).collect();
            let values: Vec<f32> = ours.get(shape, name).unwrap().flatten_all().unwrap().to_vec1().unwrap();
            (values.into_iter().map(f64::from).sum::<f64>() - sum.parse::<f64>().unwrap()).abs()
        };
        golden::assert_within(
            &path,
            "every sum",
            table.lines().skip(1).map(difference).max_by(f64::total_cmp).unwrap(),
            1e-6,
        );
    }
}
