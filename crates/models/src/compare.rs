//! Holds a GPU's output to the CPU's.

use std::path::Path;

use rigline_base::error::{Error, Result};
use rigline_nn::device::{DeviceChoice, Precision};

use crate::{MotionModel, source};

/// How far a model's network is from the same on the CPU, as a share of the size of its output. It is `None` on the
/// CPU, and an error if rounding cannot explain it. `folder` is the one that it was opened from.
pub fn compare_with_cpu(model: &dyn MotionModel, folder: Option<&Path>) -> Result<Option<f64>> {
    let Some(&gpu) = model.device().each_gpu()?.first() else { return Ok(None) };
    let on_cpu = source::open(folder, DeviceChoice::CPU)?.probe()?;
    difference(&model.probe()?, &on_cpu, gpu.precision()).map(Some)
}

fn difference(gpu: &[f32], cpu: &[f32], precision: Precision) -> Result<f64> {
    let norm = |values: &mut dyn Iterator<Item = f32>| values.map(|x| f64::from(x).powi(2)).sum::<f64>().sqrt();
    let size = norm(&mut cpu.iter().copied()).max(f64::MIN_POSITIVE);
    let share = norm(&mut gpu.iter().zip(cpu).map(|(gpu, cpu)| gpu - cpu)) / size;
    let (most, remedy) = match precision {
        Precision::F32 => (1e-3, "use --device cpu, and report it with the GPU's name"),
        Precision::Bf16 => (5e-2, "add :f32 to the device, or use --device cpu"),
    };
    if share <= most {
        return Ok(share);
    }
    let cause = format!(
        "the GPU's output differs from the CPU's by {share:.1e} of its size, and {precision} explains {most:.0e}"
    );
    Err(Error::new(cause, remedy))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_gpu_may_differ_by_the_rounding_of_its_precision_only() {
        let cpu = source::open(None, DeviceChoice::CPU).unwrap().probe().unwrap();
        let passes = |factor: f32, precision| {
            difference(&cpu.iter().map(|value| value * factor).collect::<Vec<_>>(), &cpu, precision).is_ok()
        };
        assert!(passes(1.0001, Precision::F32) && passes(1.01, Precision::Bf16));
        assert!(!passes(1.01, Precision::F32) && !passes(1.1, Precision::Bf16) && !passes(f32::NAN, Precision::Bf16));
    }
}
