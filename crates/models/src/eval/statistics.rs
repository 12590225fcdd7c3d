//! Compares sets of clips by their features.

use nalgebra::DMatrix;
use rigline_anim::anatomy::mean;

use super::features::{COUNT, Features};

/// The clips that vote on what another shows.
const NEIGHBOURS: usize = 5;

/// Real clips with known actions. They set the scale of each feature.
pub struct Reference {
    clips: Vec<(String, Features)>,
    deviations: Features,
}

impl Reference {
    pub fn new(clips: Vec<(String, Features)>) -> Self {
        let all: Vec<Features> = clips.iter().map(|(_, features)| *features).collect();
        let variances = spread(&all).1.diagonal();
        Self { deviations: Features::from_fn(|index, _| variances[index].sqrt().max(0.05)), clips }
    }

    /// The action of the clips most like it, the nearest counting most.
    pub fn action_of(&self, features: &Features) -> Option<&str> {
        let mut nearest: Vec<_> =
            self.clips.iter().map(|(action, known)| (self.distance(known, features), action)).collect();
        nearest.sort_by(|a, b| a.0.total_cmp(&b.0));
        nearest.truncate(NEIGHBOURS);
        let votes =
            |action: &String| nearest.iter().filter(|n| n.1 == action).map(|n| (n.0 + 1e-6).recip()).sum::<f64>();
        nearest.iter().max_by(|a, b| votes(a.1).total_cmp(&votes(b.1))).map(|(_, action)| action.as_str())
    }

    /// The mean distance between two clips of one group. `None` if no group has two.
    pub fn diversity<'a>(&self, groups: impl Iterator<Item = &'a Vec<Features>>) -> Option<f64> {
        let within = |group: &Vec<Features>| {
            mean((0..group.len()).flat_map(|a| (0..a).map(move |b| self.distance(&group[a], &group[b]))))
        };
        let means: Vec<f64> = groups.filter(|group| group.len() > 1).map(within).collect();
        (!means.is_empty()).then(|| mean(means))
    }

    /// Between the normal distributions that fit two sets.
    pub fn frechet_distance(&self, a: &[Features], b: &[Features]) -> f64 {
        let fit = |set: &[Features]| spread(&set.iter().map(|f| f.component_div(&self.deviations)).collect::<Vec<_>>());
        let ((mean_a, a), (mean_b, b)) = (fit(a), fit(b));
        let root = square_root(a.clone());
        ((mean_a - mean_b).norm_squared() + a.trace() + b.trace() - 2.0 * square_root(&root * b * &root).trace())
            .max(0.0)
    }

    fn distance(&self, a: &Features, b: &Features) -> f64 {
        (a - b).component_div(&self.deviations).norm()
    }
}

/// The mean and the covariance.
fn spread(set: &[Features]) -> (Features, DMatrix<f64>) {
    let count = set.len().max(1) as f64;
    let middle = set.iter().sum::<Features>() / count;
    let offsets = DMatrix::from_fn(COUNT, set.len(), |feature, clip| set[clip][feature] - middle[feature]);
    (middle, &offsets * offsets.transpose() / count)
}

fn square_root(symmetric: DMatrix<f64>) -> DMatrix<f64> {
    let mut parts = symmetric.symmetric_eigen();
    parts.eigenvalues.apply(|value| *value = value.max(0.0).sqrt());
    parts.recompose()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each feature has a mean of 0 and a variance of 1, and no two are correlated.
    fn unit_set() -> Vec<Features> {
        let axis = |index: usize| Features::ith(index / 2, [1.0, -1.0][index % 2] * (COUNT as f64).sqrt());
        (0..2 * COUNT).map(axis).collect()
    }

    #[test]
    fn the_frechet_distance_is_the_square_of_a_shift_plus_that_of_a_widening() {
        let set = unit_set();
        let reference = Reference::new(set.iter().map(|features| ("walk".into(), *features)).collect());
        let changed: Vec<Features> = set.iter().map(|features| features * 3.0 + Features::ith(0, 5.0)).collect();
        assert!(reference.frechet_distance(&set, &set) < 1e-9);
        assert!((reference.frechet_distance(&set, &changed) - (25.0 + 4.0 * COUNT as f64)).abs() < 1e-9);
    }

    #[test]
    fn a_clip_gets_the_action_of_its_neighbours() {
        let clip = |action: &str, value: f64| (action.to_owned(), Features::repeat(value));
        let reference = Reference::new(vec![clip("idle", 0.0), clip("idle", 0.1), clip("run", 1.0)]);
        assert_eq!([0.3, 0.9].map(|value| reference.action_of(&Features::repeat(value))), [Some("idle"), Some("run")]);
    }
}
