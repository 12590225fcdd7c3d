//! A block's intermediate values, for the golden tests.

use super::*;

impl Block {
    /// Of the first sample, named as in the golden vectors. Only a block that is learning has them all.
    pub fn stages(&self, stream: &Tensor, condition: &Tensor, positions: &Positions) -> Result<Vec<(String, Tensor)>> {
        let Body::Learning(layers) = &self.body else { candle_core::bail!("a frozen block fuses its stages") };
        let (joints, modulation) = (stream.dim(2)?, self.modulation.forward(condition)?);
        let classes =
            Tensor::from_iter(positions.pairs.classes.iter().map(|&class| u32::from(class)), stream.device())?;
        let bias = layers.graph_bias.table()?.index_select(&classes, 0)?.t()?.reshape(((), joints, joints))?;
        let mut stages = vec![
            ("graph_bias".into(), bias),
            ("modulation".into(), self.modulation.joined(condition)?.get(0)?),
            ("out".into(), self.forward(stream, condition, positions)?.get(0)?),
        ];
        let mut stream = stream.clone();
        for (index, (stage, name)) in layers.stages().into_iter().zip(["spatial", "temporal", "mlp"]).enumerate() {
            let input = stage.norm.modulate(&stream, &modulation[3 * index], &modulation[3 * index + 1])?;
            let update = layers.update(index, &input, positions)?;
            stream = kernels::add_gated(&stream, &update, &modulation[3 * index + 2])?;
            stages.extend([(format!("{name}_in"), input.get(0)?), (format!("{name}_out"), update.get(0)?)]);
        }
        Ok(stages)
    }
}
