//! The encoder half of T5 v1.1. A layer's weights are read, used on every text and dropped, so it needs little memory.

use std::{ops::Range, path::Path};

use candle_core::{D, Device, Tensor};
use rigline_base::error::{Error, Result};
use serde::Deserialize;

use crate::unimate::files::{TensorFile, read_json};

pub const WEIGHTS: &str = "model.safetensors";
/// Every product has this many rows, so that a text's rounding does not depend on the texts beside it.
const ROWS: usize = 64;
/// Far above those of any T5, and too small for a product of them to overflow.
const LARGEST_SIZE: usize = 1 << 16;

#[derive(Deserialize)]
struct Config {
    d_model: usize,
    d_kv: usize,
    d_ff: usize,
    num_heads: usize,
    num_layers: usize,
    relative_attention_num_buckets: usize,
    relative_attention_max_distance: usize,
    layer_norm_epsilon: f32,
}

pub struct T5 {
    config: Config,
    file: TensorFile,
}

impl T5 {
    pub fn open(folder: &Path) -> Result<Self> {
        let path = folder.join("config.json");
        let foreign = |why: String| {
            Error::new(format!("it is not the config of a T5: {why}"), "download it again").in_file(&path)
        };
        let config = Config::deserialize(read_json(&path)?).map_err(|error| foreign(error.to_string()))?;
        let Config { d_model, d_kv, d_ff, num_heads, relative_attention_num_buckets: buckets, .. } = config;
        let are_sizes = [d_model, d_kv, d_ff, num_heads, buckets].iter().all(|size| (1..=LARGEST_SIZE).contains(size));
        if !are_sizes || !(4..=config.relative_attention_max_distance).contains(&buckets) {
            return Err(foreign("a size is out of range".into()));
        }
        Ok(Self { config, file: TensorFile::open(&folder.join(WEIGHTS))? })
    }

    /// The state of each token of each text, `[tokens, width]`.
    pub fn states(&mut self, texts: &[Vec<u32>]) -> Result<Vec<Tensor>> {
        let Config { d_model: width, d_ff, num_heads: heads, num_layers, .. } = self.config;
        let (inner, mut spans, mut numbers) = (heads * self.config.d_kv, Vec::new(), Vec::new());
        for text in texts {
            let start = spans.last().map_or(0, |span: &Range<usize>| span.end);
            spans.push(start..start + text.len());
            for token in text.iter().map(|&token| token as usize) {
                numbers.extend(self.file.read("shared.weight", token * width..(token + 1) * width)?);
            }
        }
        let mut stream = Tensor::from_vec(numbers, ((), width), &Device::Cpu)?;
        let buckets = self.config.relative_attention_num_buckets;
        let bias = self.weight("block.0.layer.0.SelfAttention.relative_attention_bias", &[buckets, heads])?;

        for layer in 0..num_layers {
            let name = |part: &str| format!("block.{layer}.layer.{part}");
            let x = self.normalise(&name("0.layer_norm"), &stream)?;
            let mut project = |which: &str| self.project(&name(&format!("0.SelfAttention.{which}")), &x, inner);
            let qkv = [project("q")?, project("k")?, project("v")?];
            let mixed = spans.iter().map(|span| self.attend(&qkv, span, &bias)).collect::<Result<Vec<_>>>()?;
            stream = (stream + self.project(&name("0.SelfAttention.o"), &Tensor::cat(&mixed, 0)?, width)?)?;

            let x = self.normalise(&name("1.layer_norm"), &stream)?;
            let gate = self.project(&name("1.DenseReluDense.wi_0"), &x, d_ff)?.gelu()?;
            let hidden = (gate * self.project(&name("1.DenseReluDense.wi_1"), &x, d_ff)?)?;
            stream = (stream + self.project(&name("1.DenseReluDense.wo"), &hidden, width)?)?;
        }
        let stream = self.normalise("final_layer_norm", &stream)?;
        spans.iter().map(|span| Ok(stream.narrow(0, span.start, span.len())?)).collect()
    }

    fn weight(&mut self, name: &str, shape: &[usize]) -> Result<Tensor> {
        let numbers = self.file.read(&format!("encoder.{name}.weight"), 0..shape.iter().product())?;
        Ok(Tensor::from_vec(numbers, shape, &Device::Cpu)?)
    }

    fn normalise(&mut self, name: &str, x: &Tensor) -> Result<Tensor> {
        let gain = self.weight(name, &[self.config.d_model])?;
        Ok(candle_nn::ops::rms_norm(x, &gain, self.config.layer_norm_epsilon)?)
    }

    fn project(&mut self, name: &str, x: &Tensor, outputs: usize) -> Result<Tensor> {
        let (rows, inputs) = x.dims2()?;
        let weight = self.weight(name, &[outputs, inputs])?.t()?;
        let x = x.pad_with_zeros(0, 0, rows.next_multiple_of(ROWS) - rows)?;
        let products = (0..rows).step_by(ROWS).map(|start| x.narrow(0, start, ROWS)?.matmul(&weight));
        Ok(Tensor::cat(&products.collect::<candle_core::Result<Vec<_>>>()?, 0)?.narrow(0, 0, rows)?)
    }

    /// Within one text. T5 does not scale its scores.
    fn attend(&self, qkv: &[Tensor; 3], span: &Range<usize>, bias: &Tensor) -> Result<Tensor> {
        let (length, heads) = (span.len(), self.config.num_heads);
        let split = |x: &Tensor| x.narrow(0, span.start, length)?.reshape((length, heads, ()))?.transpose(0, 1);
        let [query, key, value] = qkv.each_ref().map(|x| split(x)?.contiguous());
        let buckets = (0..length).flat_map(|query| (0..length).map(move |key| self.bucket(query, key)));
        let bias = bias.index_select(&Tensor::from_iter(buckets, &Device::Cpu)?, 0)?.t()?;
        let scores = (query?.matmul(&key?.t()?)? + bias.reshape((heads, length, length))?)?;
        Ok(candle_nn::ops::softmax(&scores, D::Minus1)?.matmul(&value?)?.transpose(0, 1)?.flatten_from(1)?)
    }

    /// Half the buckets look back and half ahead. Near distances have one each, and far ones share by logarithm.
    fn bucket(&self, query: usize, key: usize) -> u32 {
        let (half, distance) = (self.config.relative_attention_num_buckets / 2, query.abs_diff(key));
        let near = half / 2;
        let octaves = |distance: usize| (distance as f64 / near as f64).log2();
        let far = octaves(distance) / octaves(self.config.relative_attention_max_distance) * (half - near) as f64;
        let bucket = if distance < near { distance } else { (near + far as usize).min(half.saturating_sub(1)) };
        (bucket + if key > query { half } else { 0 }) as u32
    }
}

#[cfg(test)]
mod tests {
    use std::{collections::HashMap, fs};

    use candle_core::DType;
    use rigline_testing::mutation::assert_survives;

    use super::*;

    const CONFIG: &str = r#"{"d_model": 4, "d_kv": 2, "d_ff": 4, "num_heads": 2, "num_layers": 1, "layer_norm_epsilon": 1e-6,
        "relative_attention_num_buckets": 8, "relative_attention_max_distance": 16}"#;

    #[test]
    fn a_damaged_config_runs_or_is_refused() {
        let layers = "0.SelfAttention.q 0.SelfAttention.k 0.SelfAttention.v 0.SelfAttention.o 0.layer_norm 1.layer_norm \
                      0.SelfAttention.relative_attention_bias 1.DenseReluDense.wi_0 1.DenseReluDense.wi_1 1.DenseReluDense.wo";
        let names = layers.split(' ').map(|layer| format!("encoder.block.0.layer.{layer}"));
        let names = names.chain(["shared".into(), "encoder.final_layer_norm".into()]);
        let ones = Tensor::ones(16, DType::F32, &Device::Cpu).unwrap();
        let weights: HashMap<_, _> = names.map(|name| (format!("{name}.weight"), ones.clone())).collect();
        let folder = tempfile::tempdir().unwrap();
        candle_core::safetensors::save(&weights, folder.path().join(WEIGHTS)).unwrap();
        let run = |bytes: &[u8]| {
            fs::write(folder.path().join("config.json"), bytes).unwrap();
            T5::open(folder.path())?.states(&[vec![3, 0, 1, 2]])
        };
        assert_survives(CONFIG.as_bytes(), run);
        for (sound, odd) in [(": 16", ": 2"), ("kv\": 2", "kv\": 18446744073709551615"), ("model\": 4", "model\": 0")] {
            assert!(run(CONFIG.replace(sound, odd).as_bytes()).unwrap_err().cause.contains("out of range"), "{odd}");
        }
    }
}
