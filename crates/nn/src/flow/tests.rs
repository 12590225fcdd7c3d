use std::cell::RefCell;

use candle_core::{Device, Result, Tensor};
use clap::ValueEnum;

use super::*;
use crate::golden;

fn vector(values: &[f64]) -> Tensor {
    Tensor::new(values, &Device::Cpu).unwrap()
}

/// From 1, the solution is `e^(t²)`.
fn growth(x: &Tensor, time: f64) -> Result<Tensor> {
    x * (2.0 * time)
}

fn miss(sampler: Sampler, steps: usize) -> f64 {
    let end = sampler.solve(vector(&[1.0]), &even_grid(steps), growth).unwrap();
    (end.to_vec1::<f64>().unwrap()[0] - std::f64::consts::E).abs()
}

#[test]
fn each_sampler_converges_at_its_order() {
    for (sampler, gain) in [(Sampler::Euler, 2.0), (Sampler::Midpoint, 4.0)] {
        let ratio = miss(sampler, 64) / miss(sampler, 128);
        assert!((ratio / gain - 1.0).abs() < 0.05, "{sampler:?} gains {ratio} from twice the steps");
    }
    assert!(miss(Sampler::Dopri5, 1) < 0.02);
}

#[test]
fn kept_values_end_exactly_and_lead_the_others() {
    let kept = Kept { motion: vector(&[0.3, f64::NAN]), mask: Tensor::new(&[1u8, 0], &Device::Cpu).unwrap() };
    for sampler in Sampler::value_variants() {
        // Both values move at the speed of the first, which goes from 1 to 0.3 and so averages 0.65.
        let follow = |x: &Tensor, _| x.narrow(0, 0, 1)?.repeat(2);
        let end = sampler.solve_keeping(vector(&[1.0, 0.0]), &even_grid(100), &kept, follow).unwrap();
        let end = end.to_vec1::<f64>().unwrap();
        assert!(end[0] == 0.3 && (end[1] - 0.65).abs() < 0.01, "{sampler:?} gives {end:?}");
    }
}

#[test]
fn the_adaptive_sampler_ends_on_any_field() {
    let solve = |speed: f64| Sampler::Dopri5.solve(vector(&[1.0]), &[0.0, 1.0], |x, _| x * speed);
    assert!((solve(0.0).unwrap().to_vec1::<f64>().unwrap()[0] - 1.0).abs() < 1e-12);
    assert!(solve(f64::NAN).unwrap_err().to_string().contains("not finite"));
    assert!(solve(-1e9).unwrap_err().to_string().contains("did not reach the end"));
}

#[test]
#[ignore = "needs the golden vectors, in RIGLINE_GOLDEN"]
fn golden_dopri5_solver() {
    #[derive(Deserialize)]
    struct Case {
        x0: Vec<f64>,
        x1: Vec<f64>,
        times: Vec<f64>,
    }
    for path in golden::files("json") {
        let Ok(case) = serde_json::from_slice::<Case>(&std::fs::read(&path).unwrap()) else { continue };
        let times = RefCell::new(Vec::new());
        let end = Sampler::Dopri5.solve(vector(&case.x0), &[0.0, 1.0], |x, time| {
            times.borrow_mut().push(time);
            (x.roll(-1, 0)?.affine(3.0, 12.0 * time)?.cos()? * 8.0)? - x
        });
        for (ours, theirs) in [(end.unwrap().to_vec1().unwrap(), case.x1), (times.take(), case.times)] {
            assert_eq!(ours.len(), theirs.len());
            let difference = ours.iter().zip(theirs).map(|(a, b)| (a - b).abs()).max_by(f64::total_cmp).unwrap();
            golden::assert_within(&path, &format!("{} numbers", ours.len()), difference, 1e-9);
        }
    }
}
