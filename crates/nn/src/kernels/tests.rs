//! Each kernel gives the values and gradients of its composed form.

use candle_core::{Device, Result, Tensor, Var};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::*;

type Operation<'a> = &'a dyn Fn(&[Var]) -> Result<Tensor>;

fn largest_difference(a: &Tensor, b: &Tensor) -> f32 {
    let differences: Vec<f32> = (a - b).unwrap().flatten_all().unwrap().to_vec1().unwrap();
    differences.into_iter().map(f32::abs).max_by(f32::total_cmp).unwrap()
}

fn assert_agree(shapes: &[&[usize]], fused: Operation, composed: Operation) {
    let mut rng = ChaCha8Rng::seed_from_u64(7);
    let mut random = |dims: &[usize]| {
        let values = (0..dims.iter().product()).map(|_| rng.random_range(-2f32..2.0)).collect();
        Tensor::from_vec(values, dims, &Device::Cpu).unwrap()
    };
    let inputs: Vec<Var> = shapes.iter().map(|dims| Var::from_tensor(&random(dims)).unwrap()).collect();
    let (ours, theirs) = (fused(&inputs).unwrap(), composed(&inputs).unwrap());
    assert!(largest_difference(&ours, &theirs) < 2e-5);

    let direction = random(ours.dims());
    let [ours, theirs] = [ours, theirs].map(|y| (y * &direction).unwrap().sum_all().unwrap().backward().unwrap());
    for (index, input) in inputs.iter().enumerate() {
        let expected = theirs.get(input).cloned().unwrap_or_else(|| input.zeros_like().unwrap());
        let difference = largest_difference(ours.get(input).unwrap(), &expected);
        assert!(difference < 2e-4, "the gradient of input {index} is off by {difference}");
    }
}

#[test]
fn linear_agrees() {
    let shapes: [&[usize]; 3] = [&[2, 3, 5, 7], &[19, 7], &[19]];
    assert_agree(&shapes, &|v| linear(&v[0], &v[1], &v[2]), &|v| composed::linear(&v[0], &v[1], &v[2]));
}

#[test]
fn modulation_agrees_per_sample_and_shared() {
    for rows in [&[2, 37][..], &[37]] {
        let shapes = [&[2, 3, 5, 37], rows, rows];
        assert_agree(&shapes, &|v| modulate(&v[0], &v[1], &v[2]), &|v| composed::modulate(&v[0], &v[1], &v[2]));
    }
}

#[test]
fn gated_sum_agrees() {
    let shapes: [&[usize]; 3] = [&[2, 3, 5, 37], &[2, 3, 5, 37], &[2, 37]];
    assert_agree(&shapes, &|v| add_gated(&v[0], &v[1], &v[2]), &|v| composed::add_gated(&v[0], &v[1], &v[2]));
}

#[test]
fn swiglu_agrees() {
    assert_agree(&[&[2, 5, 42]], &|v| swiglu(&v[0]), &|v| composed::swiglu(&v[0]));
}

#[test]
fn rotation_agrees_along_both_axes() {
    for (along, turns) in [(Along::Joints, [2, 5, 20]), (Along::Frames, [1, 3, 20])] {
        assert_agree(&[&[2, 3, 5, 120], &turns, &[2, 20]], &|v| rotate_heads(&v[0], &v[1], &v[2], along), &|v| {
            composed::rotate_heads(&v[0], &v[1], &v[2], along)
        });
    }
}

#[test]
fn attention_agrees_with_and_without_bias_and_padding() {
    let padded = PairClasses { classes: (0..50).map(|pair| pair * 3 % 4).collect(), lengths: [5, 3].into() };
    for (along, pairs) in [(Along::Joints, Some(&padded)), (Along::Frames, None)] {
        assert_agree(&[&[2, 3, 5, 120], &[4, 2]], &|v| attend(&v[0], &v[1], pairs, along), &|v| {
            composed::attend(&v[0], &v[1], pairs, along)
        });
    }
}

#[test]
fn exp_is_accurate() {
    for x in (-5900..5900).map(|step| step as f32 / 100.0) {
        assert!((f64::from(simd::exp(x)) / f64::from(x).exp() - 1.0).abs() < 3e-7, "at {x}");
    }
}

/// Every kind of vector that this CPU has, and none.
fn instruction_sets() -> Vec<pulp::Arch> {
    let mut sets = vec![pulp::Arch::new(), pulp::Arch::Scalar];
    #[cfg(target_arch = "x86_64")]
    sets.extend(pulp::x86::V3::try_new().map(pulp::Arch::V3));
    sets.dedup_by_key(|set| std::mem::discriminant(set));
    sets
}

#[test]
fn packed_products_agree_at_awkward_sizes() {
    let mut rng = ChaCha8Rng::seed_from_u64(7);
    for _ in 0..40 {
        let [rows, inputs, half] = [70, 40, 70].map(|most| rng.random_range(1..=most));
        let mut random = |dims: &[usize]| {
            let values = (0..dims.iter().product::<usize>()).map(|_| rng.random_range(-1.7f32..1.7));
            Tensor::from_iter(values, &Device::Cpu).unwrap().reshape(dims).unwrap()
        };
        let (x, weight, bias) =
            (random(&[rows, inputs]), (random(&[2 * half, inputs]) / 6.0).unwrap(), random(&[2 * half]));
        let product = composed::linear(&x, &weight, &bias).unwrap();
        let [weight, bias] = [weight, bias].map(|tensor| tensor.flatten_all().unwrap().to_vec1().unwrap());
        for set in instruction_sets() {
            let [plain, gated] =
                [Packed::linear, Packed::swiglu].map(|pack| pack(set, &weight, &bias).forward(&x).unwrap());
            assert!(largest_difference(&plain, &product) < 1e-5, "{set:?} at {rows}, {inputs}, {half}");
            assert!(largest_difference(&gated, &composed::swiglu(&product).unwrap()) < 5e-5, "{set:?}");
        }
    }
}
