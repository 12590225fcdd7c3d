//! Each stage of a forward pass against the reference implementation's, which shows where a wrong output starts.

use candle_core::Var;
use rigline_nn::golden::{self, largest_difference};

use super::*;
use crate::unimate::{
    formula,
    golden::{Case, cases, rig_inputs},
    source,
};

fn stages(network: &Network, case: &Case) -> Result<Vec<(String, Tensor)>> {
    let tensor = |name: &str| case.tensors[name].unsqueeze(0)?.to_device(network.device());
    let (x, time) = (tensor("x")?, f64::from(case.tensors["t"].to_vec1::<f32>()?[0]));
    let rig = network.prepare(&[&rig_inputs(&case.tensors, "")], x.dim(3)?)?;
    let text = network.cond_embedder.forward(&tensor("caption_emb")?)?;
    let (condition, mut stream) = (network.condition(&rig, &[time], &text)?, network.tokens(&rig, &x)?);
    let before = [
        ("skeleton_tokens", rig.tokens.clone()),
        ("skeleton_vector", rig.pooled.clone()),
        ("spectral_angles", rig.positions.joint_turns.clone()),
        ("time_embedding", ((&condition - &text)? - &rig.pooled)?),
        ("text_embedding", text),
        ("y", condition.clone()),
        ("input_tokens", stream.broadcast_sub(&rig.identities)?),
        ("tokens", stream.clone()),
    ];
    let mut stages =
        before.iter().map(|(name, value)| Ok((name.to_string(), value.get(0)?))).collect::<Result<Vec<_>>>()?;
    for (index, block) in network.blocks.iter().enumerate() {
        let its_stages = block.stages(&stream, &condition, &rig.positions)?;
        stages.extend(its_stages.into_iter().map(|(name, value)| (format!("block{index}.{name}"), value)));
        stream = block.forward(&stream, &condition, &rig.positions)?;
    }
    let modulated = network.output.modulate(&stream, &condition)?;
    let (root, joints) = split_root(&modulated, 1)?;
    stages.push((
        "final.root_attention".into(),
        network.output.attend(&root, &joints, &rig.positions.pairs.lengths)?.squeeze(1)?,
    ));
    stages.push(("final.modulated".into(), modulated));
    Ok(stages)
}

#[test]
#[ignore = "needs the golden vectors, in RIGLINE_GOLDEN"]
fn golden_stages() {
    for case in cases(&["act."]) {
        let device = golden::device();
        let weights = formula::weights(case.metadata["seed"].parse().unwrap(), &device);
        let variable = |shape, name: &str| Ok(Var::from_tensor(&weights.get(shape, name)?)?.into_inner());
        let network = source::build(&device, variable, |vb| Network::load(vb, case.config.clone())).unwrap();
        let stages = stages(&network, &case).unwrap();
        assert_eq!(stages.len(), case.tensors.keys().filter(|name| name.starts_with("act.")).count());
        for (name, ours) in stages {
            let theirs = &case.tensors[&format!("act.{name}")];
            // Only the cosines and sines of the angles are kept.
            let theirs = if name == "spectral_angles" { &waves(theirs).unwrap() } else { theirs };
            let difference = largest_difference(&ours.to_device(&Device::Cpu).unwrap(), theirs);
            golden::assert_within(&case.path, &name, difference.into(), case.tolerance());
        }
    }
}
