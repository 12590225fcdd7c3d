//! The data path against vectors from the reference implementation, in `data-path/` under `RIGLINE_GOLDEN`.

mod choices;
mod rigs;

use std::{collections::HashMap, path::PathBuf};

use candle_core::{DType, Device, Tensor};
use glam::{DQuat, DVec3};
use rigline_anim::anatomy::Tree;
use rigline_nn::golden;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::Frame;
use crate::unimate::files::read_json;

/// A safetensors file, and the JSON file of the same name.
pub struct Vectors {
    path: PathBuf,
    pub json: Value,
    pub tensors: HashMap<String, Tensor>,
}

impl Vectors {
    /// Those that have a tensor called `name`.
    pub fn all(name: &str) -> Vec<Self> {
        let paths = golden::find("data-path", |path| path.extension().is_some_and(|found| found == "safetensors"));
        let read = |path: PathBuf| Self {
            json: read_json(&path.with_extension("json")).unwrap(),
            tensors: candle_core::safetensors::load(&path, &Device::Cpu).unwrap(),
            path,
        };
        paths.into_iter().map(read).filter(|case| case.tensors.contains_key(name)).collect()
    }

    pub fn numbers(&self, name: &str) -> Vec<f64> {
        numbers(&self.tensors[name])
    }

    pub fn points(&self, name: &str) -> Vec<DVec3> {
        self.numbers(name).chunks(3).map(DVec3::from_slice).collect()
    }

    fn turns(&self, name: &str) -> Vec<DQuat> {
        self.numbers(name).chunks(4).map(DQuat::from_slice).collect()
    }

    pub fn frames(&self, name: &str) -> Vec<Frame> {
        self.numbers(name).as_chunks().0.chunks(self.tensors[name].dims()[1]).map(Vec::from).collect()
    }

    pub fn assert_numbers(&self, name: &str, ours: Vec<f64>, tolerance: f64) {
        self.assert_close(name, &ours, &self.numbers(name), tolerance);
    }

    pub fn assert_points(&self, name: &str, ours: Vec<DVec3>, tolerance: f64) {
        self.assert_numbers(name, ours.iter().flat_map(DVec3::to_array).collect(), tolerance);
    }

    pub fn assert_frames(&self, name: &str, ours: &[Frame], tolerance: f64) {
        self.assert_numbers(name, ours.concat().concat(), tolerance);
    }

    fn assert_turns(&self, name: &str, ours: Vec<DQuat>, tolerance: f64) {
        let theirs = self.turns(name);
        let angles: Vec<f64> = ours.iter().zip(&theirs).map(|(a, b)| 2.0 * (a.inverse() * *b).xyz().length()).collect();
        self.assert_close(name, &angles, &vec![0.0; theirs.len()], tolerance);
    }

    fn assert_close(&self, what: &str, ours: &[f64], theirs: &[f64], tolerance: f64) {
        assert_eq!(ours.len(), theirs.len(), "{what}");
        let largest = ours.iter().zip(theirs).map(|(a, b)| (a - b).abs()).max_by(f64::total_cmp);
        golden::assert_within(&self.path, what, largest.unwrap_or(0.0), tolerance);
    }
}

fn numbers(tensor: &Tensor) -> Vec<f64> {
    tensor.flatten_all().unwrap().to_dtype(DType::F64).unwrap().to_vec1().unwrap()
}

fn field<T: DeserializeOwned>(json: &Value, key: &str) -> T {
    serde_json::from_value(json[key].clone()).unwrap()
}

fn tree(json: &Value, key: &str) -> Tree {
    let mut tree = Tree::default();
    field::<Vec<i64>>(json, key).into_iter().for_each(|parent| _ = tree.push(parent.try_into().ok()));
    tree
}
