//! The device that a user asks for.

use std::{borrow::Cow, fmt, str::FromStr};

use candle_core::DType;
use rigline_base::error::{Error, Result};
use serde::{Deserialize, Serialize};

use super::cuda::Gpu;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Precision {
    F32,
    Bf16,
}

impl Precision {
    pub fn dtype(self) -> DType {
        if self == Self::Bf16 { DType::BF16 } else { DType::F32 }
    }
}

impl fmt::Display for Precision {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.dtype().as_str())
    }
}

/// `auto`, `cpu`, `cuda` or `cuda:N`, and then `:f32` or `:bf16` if it matters. A GPU's default is bf16.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct DeviceChoice {
    place: Place,
    precision: Option<Precision>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
enum Place {
    #[default]
    Auto,
    Cpu,
    Cuda(Option<usize>),
}

impl DeviceChoice {
    pub const CPU: Self = Self { place: Place::Cpu, precision: None };

    pub(super) fn gpu(index: usize, precision: Precision) -> Self {
        Self { place: Place::Cuda(Some(index)), precision: Some(precision) }
    }

    pub fn is_auto(self) -> bool {
        self.place == Place::Auto
    }

    pub fn is_cuda(self) -> bool {
        matches!(self.place, Place::Cuda(_))
    }

    /// What was asked for, or else f32.
    pub fn precision(self) -> Precision {
        self.precision.unwrap_or(Precision::F32)
    }

    /// The same choice for a network so small that it is done before a GPU has started, and gains nothing from bf16.
    pub fn for_small_network(self) -> Self {
        Self { place: if self.is_auto() { Place::Cpu } else { self.place }, precision: Some(Precision::F32) }
    }

    /// The GPUs that this allows, of those that `list` finds. None means the CPU, which a choice of CUDA never gets.
    pub(super) fn among(self, list: impl FnOnce() -> Result<Vec<Gpu>>) -> Result<Vec<(Gpu, Precision)>> {
        let mut gpus = match self.place {
            Place::Cpu => Vec::new(),
            Place::Auto => list().unwrap_or_default(),
            Place::Cuda(_) => list()?,
        };
        if let Place::Cuda(Some(index)) = self.place {
            let names: Vec<String> = gpus.iter().map(|gpu| format!("cuda:{} ({})", gpu.index, gpu.name)).collect();
            gpus.retain(|gpu| gpu.index == index);
            if gpus.is_empty() {
                return Err(Error::usage(
                    format!("there is no cuda:{index}"),
                    format!("choose {}", names.join(" or ")),
                ));
            }
        }
        Ok(gpus.into_iter().map(|gpu| (gpu, self.precision.unwrap_or(Precision::Bf16))).collect())
    }
}

impl FromStr for DeviceChoice {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let lower = text.trim().to_ascii_lowercase();
        let (place, precision) = match lower.rsplit_once(':') {
            Some((place, "f32")) => (place, Some(Precision::F32)),
            Some((place, "bf16")) => (place, Some(Precision::Bf16)),
            _ => (lower.as_str(), None),
        };
        let place = match (place, place.strip_prefix("cuda:").and_then(|index| index.parse().ok())) {
            ("auto" | "cpu", _) if precision == Some(Precision::Bf16) => {
                return Err("only a GPU computes in bf16: use cuda:bf16".into());
            }
            ("auto", _) => Place::Auto,
            ("cpu", _) => Place::Cpu,
            ("cuda", index) | (_, index @ Some(_)) => Place::Cuda(index),
            _ => return Err(format!("`{text}` is no device: use auto, cpu, cuda or cuda:N, and add :f32 or :bf16")),
        };
        Ok(Self { place, precision })
    }
}

impl fmt::Display for DeviceChoice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.place {
            Place::Auto => write!(f, "auto"),
            Place::Cpu => write!(f, "cpu"),
            Place::Cuda(None) => write!(f, "cuda"),
            Place::Cuda(Some(index)) => write!(f, "cuda:{index}"),
        }?;
        self.precision.map_or(Ok(()), |precision| write!(f, ":{precision}"))
    }
}

impl TryFrom<String> for DeviceChoice {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<DeviceChoice> for String {
    fn from(choice: DeviceChoice) -> Self {
        choice.to_string()
    }
}

impl schemars::JsonSchema for DeviceChoice {
    fn schema_name() -> Cow<'static, str> {
        "Device".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({ "type": "string", "pattern": "^((auto|cpu)(:f32)?|cuda(:[0-9]+)?(:f32|:bf16)?)$" })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chosen(text: &str, list: impl FnOnce() -> Result<Vec<Gpu>>) -> Result<Vec<String>> {
        let gpus = text.parse::<DeviceChoice>().unwrap().among(list)?;
        Ok(gpus.into_iter().map(|(gpu, precision)| DeviceChoice::gpu(gpu.index, precision).to_string()).collect())
    }

    #[test]
    fn a_choice_reads_as_it_prints() {
        for text in ["auto", "cpu", "auto:f32", "cuda", "cuda:bf16", "cuda:3", "cuda:12:f32"] {
            assert_eq!(text.to_uppercase().parse::<DeviceChoice>().unwrap().to_string(), text);
        }
        for text in ["", "gpu", "cuda:", "cuda:-1", "cpu:0", "cpu:bf16", "auto:bf16", "cuda:f16", "cuda:f32:0"] {
            assert!(text.parse::<DeviceChoice>().is_err(), "{text}");
        }
    }

    #[test]
    fn each_gpu_computes_in_bf16_unless_told() {
        let gpu = |index, name: &str| Gpu { index, name: name.into(), capability: 80 };
        let two = || Ok(vec![gpu(0, "new"), gpu(1, "old")]);
        assert_eq!(chosen("auto", two).unwrap(), ["cuda:0:bf16", "cuda:1:bf16"]);
        assert_eq!(chosen("cuda:0:f32", two).unwrap(), ["cuda:0:f32"]);
        assert!(chosen("cpu", two).unwrap().is_empty());
        assert_eq!(chosen("cuda:2", two).unwrap_err().remedy, "choose cuda:0 (new) or cuda:1 (old)");
    }

    #[test]
    fn only_auto_falls_back() {
        let none = || Err(Error::usage("no driver", "install one"));
        assert!(chosen("auto", none).unwrap().is_empty());
        assert_eq!(chosen("cuda", none).unwrap_err().cause, "no driver");
    }
}
