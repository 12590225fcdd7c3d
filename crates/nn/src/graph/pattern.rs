//! Which rows attend to which.

/// Evenly spaced rows of a matrix.
#[derive(Debug, Clone, Copy)]
pub struct Rows {
    pub first: usize,
    pub step: usize,
    pub count: usize,
}

/// Queries that all see the same keys.
pub(super) struct Group {
    pub queries: Rows,
    pub keys: Rows,
    /// The class of each pair, query first.
    pub classes: Vec<u8>,
}

/// Each query must be in exactly one group.
#[derive(Default)]
pub struct Pattern {
    pub(super) groups: Vec<Group>,
}

impl Rows {
    pub fn run(first: usize, count: usize) -> Self {
        Self { first, step: 1, count }
    }

    #[inline(always)]
    pub fn iter(self) -> impl Iterator<Item = usize> + Clone {
        (0..self.count).map(move |index| self.first + index * self.step)
    }
}

impl Pattern {
    /// `class` is given the places of a query and a key within the group, and picks their row of the bias.
    pub fn add(&mut self, queries: Rows, keys: Rows, class: impl Fn(usize, usize) -> u8) {
        let pairs = (0..queries.count).flat_map(|query| (0..keys.count).map(move |key| (query, key)));
        self.groups.push(Group { queries, keys, classes: pairs.map(|(query, key)| class(query, key)).collect() });
    }
}
