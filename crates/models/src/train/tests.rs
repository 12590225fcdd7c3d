//! Damaged and newer recipes and checkpoints.

use std::{collections::HashMap, fs};

use candle_core::Device;
use rigline_testing::mutation::{assert_survives, assert_tensors_survive};

use super::*;
use crate::unimate;

fn optimiser() -> Optimiser {
    Optimiser::start(0, &Device::Cpu, |vb| vb.get((2, 3), "weight")).unwrap().1
}

#[test]
fn a_damaged_recipe_is_read_or_refused() {
    let starter = "version: 1\nname: tiny\nlicence: MIT\nnetwork: { width: 64, layers: 1 }\nseed: 1\nsteps: 9\nbatch: 4\n\
                   adam_rate: 0.01\nmuon_rate: 0.02\nactions:\n  - { name: walk, weight: 1, cycle: steps, manners: [slow] }";
    assert_survives(starter.as_bytes(), |bytes| Recipe::parse(&rigline_scene::decode_text(bytes)?));
    assert_survives(include_bytes!("../../../../models/unimate/small.yaml"), |bytes| {
        let text = rigline_scene::decode_text(bytes)?;
        unimate::train::Recipe::is_in(&text).and(unimate::train::Recipe::parse(&text))
    });
}

#[test]
fn a_damaged_checkpoint_is_resumed_or_refused() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("checkpoint.safetensors");
    checkpoint::save(folder.path(), &"recipe", 7, &optimiser()).unwrap();
    assert_tensors_survive(&fs::read(&file).unwrap(), |bytes| {
        fs::write(&file, bytes).unwrap();
        checkpoint::resume(folder.path(), &"recipe", &mut optimiser(), &Device::Cpu)
    });
}

#[test]
fn a_newer_checkpoint_does_not_pass_for_a_damaged_one() {
    let folder = tempfile::tempdir().unwrap();
    let header = HashMap::from([("rigline".to_owned(), r#"{"version": 2, "epoch": 1}"#.to_owned())]);
    let bytes = safetensors::serialize(optimiser().state(), Some(header)).unwrap();
    fs::write(folder.path().join("checkpoint.safetensors"), bytes).unwrap();
    let error = checkpoint::resume(folder.path(), &"recipe", &mut optimiser(), &Device::Cpu).unwrap_err().to_string();
    assert!(error.contains("checkpoint.safetensors: it has format version 2"), "{error}");
}
