//! Parents and children, and what follows from them alone.

use nalgebra::{DMatrix, DVector, SymmetricEigen};

/// A tree of indices whose root is 0, with parents before their children.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Tree {
    parents: Vec<Option<usize>>,
    children: Vec<Vec<usize>>,
    depths: Vec<usize>,
    levels: Vec<Vec<usize>>,
}

impl Tree {
    /// Adds an index, and returns it. Only the first has no parent.
    pub fn push(&mut self, parent: Option<usize>) -> usize {
        let index = self.len();
        self.parents.push(parent);
        self.children.push(Vec::new());
        self.depths.push(parent.map_or(0, |parent| self.depths[parent] + 1));
        self.levels.resize(self.levels.len().max(self.depths[index] + 1), Vec::new());
        self.levels[self.depths[index]].push(index);
        parent.into_iter().for_each(|parent| self.children[parent].push(index));
        index
    }

    /// The part of a graph that hangs from `root`, breadth first, and the index that each entry had in `parents`.
    pub fn below(root: usize, parents: &[Option<usize>]) -> (Self, Vec<usize>) {
        let mut children = vec![Vec::new(); parents.len()];
        for (index, parent) in parents.iter().enumerate().filter(|(index, _)| *index != root) {
            parent.iter().for_each(|&parent| children[parent].push(index));
        }
        let (mut tree, mut originals) = (Self::default(), vec![root]);
        let mut next = tree.push(None);
        while let Some(&original) = originals.get(next) {
            for &child in &children[original] {
                tree.push(Some(next));
                originals.push(child);
            }
            next += 1;
        }
        (tree, originals)
    }

    #[allow(clippy::len_without_is_empty, reason = "a tree always has its root")]
    pub fn len(&self) -> usize {
        self.parents.len()
    }

    pub fn parents(&self) -> &[Option<usize>] {
        &self.parents
    }

    pub fn parent(&self, index: usize) -> Option<usize> {
        self.parents[index]
    }

    pub fn children(&self, index: usize) -> &[usize] {
        &self.children[index]
    }

    pub fn depth(&self, index: usize) -> usize {
        self.depths[index]
    }

    /// The indices at each depth.
    pub fn levels(&self) -> &[Vec<usize>] {
        &self.levels
    }

    pub fn is_leaf(&self, index: usize) -> bool {
        self.children[index].is_empty()
    }

    pub fn leaves(&self) -> impl Iterator<Item = usize> {
        (0..self.len()).filter(|&index| self.is_leaf(index))
    }

    /// Each index but the root, with its parent, parents first.
    pub fn edges(&self) -> impl DoubleEndedIterator<Item = (usize, usize)> {
        self.parents.iter().enumerate().filter_map(|(index, parent)| Some((index, (*parent)?)))
    }

    /// `index`, its parent, and so on up to the root.
    pub fn lineage(&self, index: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(index), |&index| self.parents[index])
    }

    /// Whether `index` is `top` or hangs from it.
    pub fn is_under(&self, index: usize, top: usize) -> bool {
        self.lineage(index).take_while(|&above| above >= top).any(|above| above == top)
    }

    /// For each index, how many hang from it, itself included.
    pub fn sizes(&self) -> Vec<usize> {
        let mut sizes = vec![1; self.len()];
        self.edges().rev().for_each(|(index, parent)| sizes[parent] += sizes[index]);
        sizes
    }

    /// The number of edges between two indices.
    pub fn distance(&self, mut a: usize, mut b: usize) -> usize {
        let mut edges = 0;
        while a != b {
            (a, b) = (a.min(b), self.parents[a.max(b)].unwrap_or(0));
            edges += 1;
        }
        edges
    }

    /// For each index, its entries in the first `count` eigenvectors of the normalised Laplacian after the constant
    /// one. They are zero where the tree is too small to have that many.
    pub fn spectrum(&self, count: usize) -> Vec<Vec<f64>> {
        let pairs = self.eigenpairs();
        let entry = |index: usize, rank: usize| pairs.get(rank).map_or(0.0, |(_, vector)| vector[index]);
        (0..self.len()).map(|index| (1..=count).map(|rank| entry(index, rank)).collect()).collect()
    }

    /// The eigenvalues of the normalised Laplacian, from the least, each with its eigenvector.
    pub fn eigenpairs(&self) -> Vec<(f64, DVector<f64>)> {
        let degree = |index: usize| (self.children[index].len() + usize::from(index > 0)) as f64;
        let mut laplacian = DMatrix::identity(self.len(), self.len());
        for (index, parent) in self.edges() {
            let entry = -(degree(index) * degree(parent)).sqrt().recip();
            (laplacian[(index, parent)], laplacian[(parent, index)]) = (entry, entry);
        }
        let SymmetricEigen { eigenvectors, eigenvalues } = SymmetricEigen::new(laplacian);
        let mut order: Vec<usize> = (0..self.len()).collect();
        order.sort_by(|&a, &b| eigenvalues[a].total_cmp(&eigenvalues[b]));
        order.into_iter().map(|column| (eigenvalues[column], eigenvectors.column(column).into())).collect()
    }
}
