//! Which of the networks that the authors' `config.json` can describe is the one that rigline has.

use rigline_base::error::{Error, Result};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::unimate::Config;

/// The settings that choose the network, whatever its size.
pub fn supported() -> Value {
    json!({
        "dataset": { "topology_condition_type": "tpos", "motion_repr": "unimate", "feature_len": 12 },
        "model": {
            "attention": "graph", "text_cond": "adaln", "cond_mode": "text",
            "text_encoder_type": "t5", "text_encoder_version": "google/flan-t5-base",
            "use_spectral_rope": true, "use_signnet": true, "use_joint_name_emb": true, "use_depth_emb": true,
            "concat_parent_features": true, "inject_tpos_to_adaln": true, "use_graph_attn_bias": true,
            "use_graph_emb": false, "share_graph_attn_bias": false,
        },
        "training": { "diff_model": "flow" },
    })
}

/// Releases add and drop keys, so one that is absent passes; the weights then show whether the network is another.
pub(super) fn config(json: &Value) -> Result<Config> {
    let entries = |value: &Value| value.as_object().cloned().unwrap_or_default();
    for (section, settings) in entries(&supported()) {
        for (key, expected) in entries(&settings) {
            if let Some(found) = json[&section].get(&key).filter(|found| **found != expected) {
                let cause = format!("`{section}.{key}` is {found}, and rigline has only the variant with {expected}");
                return Err(Error::new(cause, "use a model of that variant, such as `unimate_uniml3d_f60_v2`"));
            }
        }
    }
    let config = Config::deserialize(json).map_err(|error| {
        Error::new(format!("it does not size a network: {error}"), "use the `config.json` that came with the weights")
    })?;
    check_sizes(&config).map(|()| config)
}

pub(in crate::unimate) fn check_sizes(Config { model, dataset }: &Config) -> Result<()> {
    let sizes = [
        ("latent_dim", model.latent_dim, 4..=8192),
        ("num_layers", model.num_layers, 1..=256),
        ("num_heads", model.num_heads, 1..=256),
        ("ff_size", model.ff_size, 2..=65536),
        ("max_freqs", model.max_freqs, 1..=256),
        ("num_tpos_queries", model.num_tpos_queries, 1..=256),
        ("max_motion_length", dataset.max_motion_length, 4..=1024),
        ("max_joints", dataset.max_joints, 5..=1024),
        ("max_depth", dataset.max_depth, 0..=1024),
    ];
    if let Some((key, size, range)) = sizes.into_iter().find(|(_, size, range)| !range.contains(size)) {
        return Err(Error::new(format!("`{key}` is {size}"), format!("make it {} to {}", range.start(), range.end())));
    }
    if model.latent_dim % 4 != 0 || model.latent_dim % (2 * model.num_heads) != 0 {
        let cause = format!("a `latent_dim` of {} cannot be split into {} heads", model.latent_dim, model.num_heads);
        return Err(Error::new(cause, "make it a multiple of 4 and of twice `num_heads`"));
    }
    Ok(())
}
