//! The network against vectors from the reference implementation, in `network/` under `RIGLINE_GOLDEN`.

use std::{collections::HashMap, fs, path::PathBuf};

use candle_core::{DType, Device, Tensor};
use safetensors::SafeTensors;

use super::{
    Config, formula,
    network::{Network, Rig, RigInputs},
};
use crate::unimate::{blocks::JointGraph, flow, largest_difference};

struct Case {
    name: String,
    tensors: HashMap<String, Tensor>,
    network: Network,
    tolerance: f32,
}

/// Every file that has a tensor called `expected`, with the network that its metadata names.
fn cases(expected: &str) -> impl Iterator<Item = Case> {
    let root = std::env::var_os("RIGLINE_GOLDEN").map_or("../shared/unimate/golden".into(), PathBuf::from);
    let folder = root.join("network");
    let files = fs::read_dir(&folder).inspect_err(|_| eprintln!("skipped: no golden vectors in {}", folder.display()));
    files.into_iter().flatten().filter_map(move |entry| {
        let path = entry.unwrap().path();
        let bytes = path.extension().is_some_and(|e| e == "safetensors").then(|| fs::read(&path).unwrap())?;
        let header = SafeTensors::read_metadata(&bytes).unwrap().1;
        let metadata = header.info(expected).and(header.metadata().as_ref())?;
        let config: Config = serde_json::from_slice(&fs::read(folder.join(&metadata["config"])).unwrap()).unwrap();
        let tolerance = if config.model.latent_dim < 512 { 2e-5 } else { 5e-5 };
        let network = Network::load(formula::weights(metadata["seed"].parse().unwrap(), &Device::Cpu), config).unwrap();
        let tensors = candle_core::safetensors::load_buffer(&bytes, &Device::Cpu).unwrap();
        Some(Case { name: path.display().to_string(), tensors, network, tolerance })
    })
}

impl Case {
    fn rig(&self, frames: usize) -> Rig {
        let tensor = |name: &str| self.tensors[name].clone();
        let small = |name: &str| tensor(name).flatten_all().unwrap().to_dtype(DType::U8).unwrap().to_vec1().unwrap();
        let depths: Vec<usize> = small("joint_depths").into_iter().map(|depth: u8| depth.into()).collect();
        let inputs = RigInputs {
            rest: tensor("tpos_first_frame"),
            parent_rest: tensor("tpos_first_frame_parents"),
            graph: JointGraph {
                joints: depths.len(),
                distances: small("graph_dist"),
                relations: small("joint_relations"),
            },
            depths,
            spectrum: tensor("spectral_feats"),
            names: tensor("joint_names_emb"),
        };
        self.network.prepare(&inputs, frames).unwrap()
    }

    fn assert_matches(&self, name: &str, ours: &Tensor, tolerance: f32) {
        let difference = largest_difference(ours, &self.tensors[name]);
        eprintln!("{}: {name} is within {difference:.1e}", self.name);
        assert!(difference <= tolerance);
    }
}

#[test]
fn golden_forward() {
    for case in cases("v_cond") {
        let time = f64::from(case.tensors["t"].to_vec1::<f32>().unwrap()[0]);
        for (name, prompted) in [("v_cond", 1.0), ("v_uncond", 0.0), ("v_cond_first11", 1.0)] {
            let Some(frames) = case.tensors.get(name).map(|expected| expected.dims()[2]) else { continue };
            let x = case.tensors["x"].narrow(2, 0, frames).unwrap();
            let caption = (&case.tensors["caption_emb"] * prompted).unwrap().unsqueeze(0).unwrap();
            let velocity = case.network.velocities(&case.rig(frames), &x, time, &caption).unwrap();
            case.assert_matches(name, &velocity.get(0).unwrap(), case.tolerance);
        }
    }
}

#[test]
fn golden_guided_euler() {
    for (name, steps) in [("euler50", 50), ("euler4", 4)] {
        for case in cases(name) {
            let (noise, caption) = (case.tensors["noise"].clone(), &case.tensors["caption_emb"]);
            let rig = case.rig(noise.dims()[2]);
            let times: Vec<f64> = (0..steps).map(|step| f64::from(step) / f64::from(steps)).collect();
            let sample =
                flow::euler(noise, &times, |x, time| case.network.guided_velocity(&rig, x, time, caption, 3.0));
            case.assert_matches(name, &sample.unwrap(), 1e-4);
        }
    }
}
