//! Model folders that PyTorch and NumPy wrote, whole and damaged.

use std::{fs, path::Path};

use candle_core::Device;
use rigline_nn::golden::{self, largest_difference};
use serde_json::{Value, json};

use super::*;
use crate::unimate::{
    golden::{cases, rig_inputs},
    network::Network,
};

fn folders() -> Vec<PathBuf> {
    golden::find("network", |path| path.join(CHECKPOINTS).is_dir())
}

/// A copy of a folder, with changes to its config.
fn copy(folder: &Path, change: impl FnOnce(&mut Value)) -> tempfile::TempDir {
    let (copy, mut config) = (tempfile::tempdir().unwrap(), read_json(&folder.join(CONFIG)).unwrap());
    change(&mut config);
    fs::write(copy.path().join(CONFIG), config.to_string()).unwrap();
    for file in [folder.join(STATISTICS), last_checkpoint(folder).unwrap()] {
        output::write_atomic(&copy.path().join(file.strip_prefix(folder).unwrap()), &fs::read(&file).unwrap()).unwrap();
    }
    copy
}

fn load(folder: &Path) -> Result<Network> {
    let Folder { card, weights, .. } = Folder::open(folder)?;
    weights.build(&Device::Cpu, |vb| Network::load(vb, card.config))
}

#[test]
#[ignore = "needs the golden vectors, in RIGLINE_GOLDEN"]
fn golden_checkpoints_give_their_averaged_weights() {
    for case in cases(&["v_ema"]) {
        let folder = case.path.with_file_name(&case.metadata["config"]).parent().unwrap().to_owned();
        let raw = copy(&folder, |config| config["training"]["use_ema"] = json!(false));
        for (folder, expected) in [(folder.as_path(), "v_ema"), (raw.path(), "v_raw")] {
            let (network, tensors) = (load(folder).unwrap(), &case.tensors);
            let rig = network.prepare(&[&rig_inputs(tensors, "")], tensors["x"].dims()[2]).unwrap();
            let (time, caption) =
                (tensors["t"].to_vec1::<f32>().unwrap()[0], tensors["caption_emb"].unsqueeze(0).unwrap());
            let velocity = network
                .velocities(&rig, &tensors["x"].unsqueeze(0).unwrap(), &[time.into()], &caption)
                .unwrap()
                .get(0)
                .unwrap();
            let tolerance = if case.config.model.latent_dim < 512 { 2e-5 } else { 5e-5 };
            golden::assert_within(
                &case.path,
                expected,
                largest_difference(&velocity, &tensors[expected]).into(),
                tolerance,
            );
        }
        assert_ne!(Folder::open(&folder).unwrap().hash, Folder::open(raw.path()).unwrap().hash);
    }
}

#[test]
#[ignore = "needs the golden vectors, in RIGLINE_GOLDEN"]
fn golden_statistics_files() {
    let mut known = Vec::new();
    for folder in folders() {
        let expected = read_json(&folder.with_added_extension("stats.json")).unwrap();
        let card = Folder::open(&folder).unwrap().card;
        assert_eq!(card.statistics, serde_json::from_value(expected).unwrap());
        assert!(card.licence.contains("CC-BY-NC-4.0"));
        known.extend(card.statistics.into_values());
    }
    for path in golden::files("npy") {
        let pooled = npy::families(&fs::read(path).unwrap()).unwrap();
        assert!(pooled.len() == 3 && known.contains(&pooled["mixamo"]));
        assert!(pooled.values().all(|family| *family == pooled["mixamo"]));
    }
}

#[test]
#[ignore = "needs the golden vectors, in RIGLINE_GOLDEN"]
fn golden_folders_are_refused_by_cause_once_damaged() {
    for folder in folders() {
        let refused = |copy: &tempfile::TempDir, words: &[&str]| {
            let message = load(copy.path()).err().unwrap().to_string();
            assert!(words.iter().all(|word| message.contains(word)), "{message}");
        };
        let with = |section: &str, key: &str, value: Value| copy(&folder, |config| config[section][key] = value);
        let layers = Folder::open(&folder).unwrap().card.config.model.num_layers;
        refused(&with("model", "attention", json!("full")), &[CONFIG, "`model.attention`", "full"]);
        refused(&with("model", "num_heads", json!(0)), &[CONFIG, "`num_heads`"]);
        refused(&with("dataset", "max_depth", json!(333)), &[".pt", "`depth_embedding.weight`", "334"]);
        refused(&with("model", "num_layers", json!(layers + 1)), &[".pt", "has no `transformer_blocks."]);
        if layers > 1 {
            refused(&with("model", "num_layers", json!(layers - 1)), &[".pt", "no place for `transformer_blocks."]);
        }

        let damaged = copy(&folder, |_| {});
        let (checkpoint, statistics) = (last_checkpoint(damaged.path()).unwrap(), damaged.path().join(STATISTICS));
        let mut bytes = fs::read(&checkpoint).unwrap();
        fs::write(&checkpoint, &bytes[..bytes.len() / 2]).unwrap();
        refused(&damaged, &[".pt", "cut short"]);
        let weights = Folder::open(&folder).unwrap().weights;
        let first = weights.get(
            "cond_embedder.bias",
            Folder::open(&folder).unwrap().card.config.model.latent_dim.into(),
            &Device::Cpu,
        );
        let first: Vec<u8> = first.unwrap().to_vec1::<f32>().unwrap().into_iter().flat_map(f32::to_le_bytes).collect();
        let place = bytes.windows(first.len()).position(|window| window == first).unwrap();
        bytes[place] ^= 1;
        fs::write(&checkpoint, &bytes).unwrap();
        refused(&damaged, &[".pt", "damaged", "checksum"]);
        fs::write(&statistics, &fs::read(&statistics).unwrap()[..500]).unwrap();
        refused(&damaged, &[STATISTICS, "cut short"]);
    }
}
