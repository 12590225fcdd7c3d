//! Visibility. A prim that lies beside a skeleton does not inherit it from its node, so it states its own.

use rigline_scene::Setting;

use super::{Writer, clock::Clock};
use crate::layer::Value;

fn token(is_shown: bool) -> Value {
    Value::token(if is_shown { "inherited" } else { "invisible" })
}

impl Writer<'_> {
    /// Whether a node hides itself, at rest or in any clip.
    pub fn ever_hides(&self, node: usize) -> bool {
        let is_keyed = self.motions.iter().any(|motion| motion.settings.contains_key(&(node, Setting::Visibility)));
        self.scene.nodes[node].is_hidden || is_keyed
    }

    /// Hides a prim whenever one of `nodes` is hidden.
    pub fn write_visibility(&mut self, path: &str, mut nodes: Vec<usize>) {
        nodes.retain(|&node| self.ever_hides(node));
        if nodes.is_empty() {
            return;
        }
        let (scene, rate) = (self.scene, self.rate());
        self.root.at(path).set("visibility", token(nodes.iter().all(|&node| !scene.nodes[node].is_hidden)));
        for (motion, sampled) in self.motions.iter().zip(&mut self.sampled) {
            let curve = |node: usize| motion.settings.get(&(node, Setting::Visibility));
            if nodes.iter().all(|&node| curve(node).is_none()) {
                continue;
            }
            let mut clock = Clock::new(motion.clip, rate);
            nodes.iter().filter_map(|&node| curve(node)).for_each(|curve| clock.add_keys(curve));
            let is_shown =
                |node: usize, time| curve(node).map_or(!scene.nodes[node].is_hidden, |it| it.sample(time) != 0.0);
            let sample = |(time, code)| (code, token(nodes.iter().all(|&node| is_shown(node, time))).data);
            sampled.insert((path.to_owned(), "visibility".to_owned()), clock.ticks().into_iter().map(sample).collect());
        }
    }

    /// For a node's mesh or light whose prim lies in `parent`, and not in the node's own.
    pub fn pass_on_visibility(&mut self, node: usize, parent: &str, path: &str) {
        let is_above = |node: usize| {
            let rest = self.paths[node].as_ref().and_then(|own| parent.strip_prefix(own));
            rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        };
        let nodes = [node].into_iter().chain(self.scene.ancestors(node)).take_while(|&node| !is_above(node)).collect();
        self.write_visibility(path, nodes);
    }
}
