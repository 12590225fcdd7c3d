use std::sync::Arc;

use candle_core::Device;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::{
    cpu::{Matrix, multiply},
    layers::{Attention, Linear, Mlp, Modulation, Pool, Stream, SwiGlu},
    *,
};

fn numbers(count: usize, rng: &mut impl Rng) -> Vec<f32> {
    (0..count).map(|_| rng.random_range(-1.0..1.0)).collect()
}

/// The size of the difference, over that of `expected`.
fn error(found: &[f32], expected: &[f32]) -> f32 {
    assert_eq!(found.len(), expected.len());
    let difference: f32 = found.iter().zip(expected).map(|(a, b)| (a - b).powi(2)).sum();
    (difference / (expected.iter().map(|b| b * b).sum::<f32>() + 1e-6)).sqrt()
}

/// Every operation, on two samples of 3 and 18 tokens.
struct Network {
    input: Mlp,
    pool: Pool,
    modulation: Modulation,
    attention: Attention,
    swiglu: SwiGlu,
    out: Linear,
}

impl Network {
    fn new(width: usize) -> (Self, Arc<Layout>) {
        let mut layout = Layout::default();
        let network = Self {
            input: Mlp::new(&mut layout, "input", [7, 40, width]),
            pool: Pool::new(&mut layout, "pool", width),
            modulation: Modulation::new(&mut layout, "modulation", width, 1),
            attention: Attention::new(&mut layout, "attention", width, 3, Start::Zero),
            swiglu: SwiGlu::new(&mut layout, "swiglu", width),
            out: Linear::silent(&mut layout, "out", [width, 5]),
        };
        (network, Arc::new(layout))
    }

    fn apply(&self, graph: &mut Graph) -> Value {
        let (mut pooling, mut pattern) = (Pattern::default(), Pattern::default());
        pooling.add(Rows::run(0, 1), Rows::run(0, 3), |_, _| 0);
        pooling.add(Rows::run(1, 1), Rows::run(3, 18), |_, _| 0);
        pattern.add(Rows::run(0, 3), Rows::run(3, 18), |query, key| ((query + key) % 3) as u8);
        for first in [3, 4] {
            let rows = Rows { first, step: 2, count: 9 };
            pattern.add(rows, rows, |query, key| u8::from(query < key));
        }
        let x = graph.input(numbers(21 * 7, &mut ChaCha8Rng::seed_from_u64(1)), 7);
        let x = self.input.apply(graph, x);
        let pooled = self.pool.apply(graph, x, &Arc::new(pooling));
        let mut stream = self.modulation.stream(graph, x, pooled, &(0..21).map(|row| usize::from(row > 2)).collect());
        stream.stage(graph, |graph, x| self.attention.apply(graph, x, x, &Arc::new(pattern)));
        let mut stream = Stream::plain(stream.value);
        stream.stage(graph, |graph, x| self.swiglu.apply(graph, x));
        self.out.apply(graph, stream.value)
    }

    /// The output, and the gradient of half its square distance from `target`.
    fn run(&self, engine: &Engine, weights: &Weights, target: &[f32]) -> (Vec<f32>, Weights) {
        let (mut graph, mut gradients) = (Graph::new(weights), Weights::zeros(weights.layout()));
        let out = self.apply(&mut graph);
        let loss = |[out]: [&[f32]; 1]| [out.iter().zip(target).map(|(out, target)| out - target).collect()];
        engine.differentiate(&graph, [out], &mut gradients, loss).unwrap();
        let [out] = engine.evaluate(&graph, [out]).unwrap();
        (out, gradients)
    }
}

#[test]
fn the_kernels_agree_with_candle_forward_and_backward() {
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    for width in [96, 128] {
        let ((network, layout), target) = (Network::new(width), numbers(21 * 5, &mut rng));
        let mut weights = Weights::untrained(&layout, 0);
        weights.values.iter_mut().flatten().for_each(|weight| *weight += rng.random_range(-0.1..0.1));
        let (expected, expected_gradients) =
            network.run(&Engine(Kind::Candle(crate::golden::device())), &weights, &target);
        for (engine, limit) in [(Engine::exact(&Device::Cpu), 1e-3), (Engine::fastest(&Device::Cpu), 0.1)] {
            let (out, gradients) = network.run(&engine, &weights, &target);
            assert!(error(&out, &expected) < limit);
            for ((entry, found), expected) in layout.0.iter().zip(gradients.values).zip(&expected_gradients.values) {
                assert!(error(&found, expected) < limit, "{}: {}", entry.name, error(&found, expected));
            }
        }
    }
}

#[test]
fn a_product_of_any_shape_is_right_whichever_side_is_transposed() {
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    for case in 0..24 {
        let [rows, terms, columns] = [200, 800, 140].map(|most| rng.random_range(1..most));
        let [a, b, bias] = [rows * terms, terms * columns, columns].map(|count| numbers(count, &mut rng));
        let a = if case & 1 == 0 { Matrix::new(&a, terms) } else { Matrix::new(&a, rows).transposed() };
        let b = if case & 2 == 0 { Matrix::new(&b, columns) } else { Matrix::new(&b, terms).transposed() };
        let expected = multiply(a, b, Some(&bias), Precision::F32);
        for precision in Precision::available() {
            let found = multiply(a, b, Some(&bias), precision);
            assert!(error(&found, &expected) < 0.01, "{rows} by {terms} by {columns} in {precision:?}");
        }
    }
}

#[test]
fn training_fits_a_target_and_resumes_exactly() {
    let ((network, layout), engine) = (Network::new(64), Engine::fastest(&Device::Cpu));
    let target = numbers(21 * 5, &mut ChaCha8Rng::seed_from_u64(0));
    let train = |optimiser: &mut Muon, steps: std::ops::RangeInclusive<usize>| {
        for step in steps {
            let mut gradients = network.run(&engine, &optimiser.weights, &target).1;
            optimiser.update(step, &mut gradients, &Rates { adam: 0.01, muon: 0.02, average: 0.2 });
        }
    };
    let [mut whole, mut resumed] = [0, 1].map(|seed| Muon::new(Weights::untrained(&layout, seed)));
    train(&mut whole, 1..=40);
    resumed.restore(whole.state().unwrap().into_iter().collect()).unwrap();
    train(&mut whole, 41..=80);
    train(&mut resumed, 41..=80);
    assert_eq!(whole.average.values, resumed.average.values);
    assert!(error(&network.run(&engine, &whole.average, &target).0, &target) < 0.2);
}
