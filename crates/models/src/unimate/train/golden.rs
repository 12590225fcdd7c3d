//! The loss, its gradients and the augmentations against vectors from the reference implementation.

use candle_core::{DType, Tensor};
use glam::DVec3;
use rigline_anim::anatomy::Tree;
use rigline_nn::golden::{self, largest_difference};

use super::*;
use crate::unimate::{
    data::{Skeleton, golden::Vectors},
    formula,
    golden::{cases, rig_inputs},
};

#[test]
#[ignore = "needs the golden vectors, in RIGLINE_GOLDEN"]
fn golden_loss_and_gradients() {
    for case in cases(&["batch_loss"]) {
        let (device, tensors) = (golden::device(), &case.tensors);
        let (start, weights) =
            (formula::weights(case.metadata["seed"].parse().unwrap(), &device), std::sync::Mutex::new(Vec::new()));
        let parameters = Parameters::default();
        let weight = |shape: Shape, name: &str| {
            let weight = parameters.add(name, &start.get(shape, name)?)?;
            weights.lock().unwrap().push((format!("grad.{name}"), weight.clone()));
            Ok(weight)
        };
        let network = source::build(&device, weight, |vb| Network::load(vb, case.config.clone())).unwrap();
        let difference = |ours: &Tensor, theirs: &Tensor| {
            f64::from(largest_difference(&ours.to_device(&Device::Cpu).unwrap(), theirs))
        };

        let sample = |index: usize| {
            let tensor = |name: &str| tensors[&format!("{index}.{name}")].clone();
            Sample {
                rig: rig_inputs(tensors, &format!("{index}.")),
                caption: tensor("caption_emb"),
                motion: tensor("x1"),
                noise: tensor("noise"),
                time: tensor("t").to_vec1::<f32>().unwrap()[0].into(),
                mean: tensor("mean"),
                spread: tensor("std"),
            }
        };
        let samples: Vec<Sample> = (0..tensors["loss"].elem_count()).map(sample).collect();
        let losses = samples.chunk_by(|a, b| a.motion.dims()[2] == b.motion.dims()[2]);
        let losses: Vec<Loss> = losses.map(|samples| Loss::of(&network, samples).unwrap()).collect();
        let joined = |term: fn(&Loss) -> Tensor| Tensor::cat(&losses.iter().map(term).collect::<Vec<_>>(), 0).unwrap();
        let totals = joined(|loss| loss.total().unwrap());
        for (name, ours) in [
            ("diff_loss", joined(|loss| loss.velocity.clone())),
            ("geo_loss", joined(|loss| loss.geodesic.clone())),
            ("smooth_loss", joined(|loss| loss.smoothness.clone())),
            ("loss", totals.clone()),
        ] {
            golden::assert_within(&case.path, name, difference(&ours, &tensors[name]), 1e-5);
        }
        let batch = totals.mean_keepdim(0).unwrap();
        golden::assert_within(&case.path, "batch_loss", difference(&batch, &tensors["batch_loss"]), 1e-5);

        let (gradients, weights) = (batch.backward().unwrap(), weights.into_inner().unwrap());
        assert_eq!(weights.len(), tensors.keys().filter(|name| name.starts_with("grad.")).count());
        let (mut worst, mut square) = (0f64, 0.0);
        for (name, weight) in weights {
            let gradient = gradients.get(&weight).unwrap();
            worst = std::cmp::max_by(worst, difference(gradient, &tensors[&name]), f64::total_cmp);
            square +=
                gradient.to_dtype(DType::F64).unwrap().sqr().unwrap().sum_all().unwrap().to_scalar::<f64>().unwrap();
        }
        golden::assert_within(&case.path, "every gradient", worst, 1e-5);
        let norm = f64::from(tensors["grad_norm"].to_vec1::<f32>().unwrap()[0]);
        golden::assert_within(&case.path, "grad_norm", (square.sqrt() - norm).abs(), 1e-5);
    }
}

#[test]
#[ignore = "needs the golden vectors, in RIGLINE_GOLDEN"]
fn golden_augmentations() {
    for case in Vectors::all("in.features") {
        let tree = |name: &str| {
            let mut tree = Tree::default();
            case.numbers(name).into_iter().for_each(|parent| _ = tree.push((parent >= 0.0).then_some(parent as usize)));
            tree
        };
        let width = case.tensors["in.name_embedding"].dims()[1];
        let start = Motion {
            skeleton: Skeleton { tree: tree("in.parents"), offsets: case.points("in.offset") },
            names: case.numbers("in.name_embedding").chunks(width).map(Vec::from).collect(),
            frames: case.frames("in.features"),
        };
        for (name, draws) in case.json.as_object().unwrap() {
            let (mut motion, numbers) =
                (start.clone(), |key: &str| serde_json::from_value::<Vec<f64>>(draws[key].clone()).unwrap());
            match name.as_str() {
                "add" => {
                    let point = DVec3::from_slice(&numbers("ball_point"));
                    motion.insert(draws["joint"].as_u64().unwrap() as usize, draws["alpha"].as_f64().unwrap(), point);
                }
                "perturb" => motion.stretch(|joint| numbers("scales")[joint]),
                _ => {
                    let mut joints = numbers("joints");
                    joints.sort_by(|a, b| b.total_cmp(a));
                    joints.into_iter().for_each(|joint| motion.remove(joint as usize));
                }
            }
            motion.redo_positions();
            assert_eq!(motion.skeleton.tree, tree(&format!("{name}.parents")));
            case.assert_points(&format!("{name}.offset"), motion.skeleton.offsets.clone(), 1e-7);
            case.assert_points(&format!("{name}.rest_position"), motion.skeleton.rest(), 1e-7);
            case.assert_numbers(&format!("{name}.name_embedding"), motion.names.concat(), 1e-7);
            case.assert_frames(&format!("{name}.features"), &motion.frames, 1e-7);
        }
    }
}
