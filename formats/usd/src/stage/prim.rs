//! Prims, whose values are decoded when they are asked for.

use std::{
    collections::{BTreeSet, HashMap},
    ops::Deref,
};

use openusd::{sdf, usd};
use rigline_scene::Properties;

use super::{Attribute, Stage, Value, value::dictionary};
use crate::deepest_path;

/// References multiply, so a few lines can describe any number of them.
const MOST_PROTOTYPE_PRIMS: usize = 10_000;

pub struct Prim<'a> {
    pub path: String,
    /// Empty for a prim of no type.
    pub type_name: String,
    /// Indices into [`Prims`].
    pub index: usize,
    pub parent: Option<usize>,
    pub children: Vec<usize>,
    /// The names of its authored attributes and relationships.
    pub properties: BTreeSet<String>,
    stage: &'a Stage,
    inner: usd::Prim,
}

/// Parents come before their children.
pub struct Prims<'a> {
    list: Vec<Prim<'a>>,
    by_path: HashMap<String, usize>,
}

impl<'a> Deref for Prims<'a> {
    type Target = [Prim<'a>];

    fn deref(&self) -> &Self::Target {
        &self.list
    }
}

impl<'a> Prims<'a> {
    pub(super) fn gather(stage: &'a Stage) -> Self {
        let mut pending: Vec<_> = stage.roots().into_iter().rev().map(|path| (path, None)).collect();
        let mut list = Vec::<Prim>::new();
        while let Some((path, parent)) = pending.pop() {
            let Some(prim) = Prim::new(stage, path, list.len(), parent) else { continue };
            pending.extend(stage.children(&prim.inner).into_iter().rev().map(|path| (path, Some(prim.index))));
            parent.into_iter().for_each(|parent| list[parent].children.push(prim.index));
            list.push(prim);
        }
        Self { by_path: list.iter().map(|prim| (prim.path.clone(), prim.index)).collect(), list }
    }

    pub fn find(&self, path: &str) -> Option<&Prim<'a>> {
        self.by_path.get(path).map(|&index| &self.list[index])
    }

    pub fn of_type(&self, type_name: &str) -> impl Iterator<Item = &Prim<'a>> {
        self.iter().filter(move |prim| prim.type_name == type_name)
    }

    pub fn children(&self, prim: &Prim) -> impl Iterator<Item = &Prim<'a>> {
        self.list[prim.index].children.iter().map(|&child| &self.list[child])
    }

    /// The prim, its parent, and so on.
    pub fn lineage(&self, prim: &Prim) -> impl Iterator<Item = &Prim<'a>> {
        std::iter::successors(Some(&self.list[prim.index]), |prim| prim.parent.map(|parent| &self.list[parent]))
    }

    /// The value of an attribute that descendants inherit, and the prim that has it.
    pub fn inherited(&self, prim: &Prim, name: &str) -> Option<(&Prim<'a>, Value)> {
        self.lineage(prim).find_map(|holder| Some((holder, holder.value(name)?)))
    }

    /// The path that an inherited relationship points to.
    pub fn inherited_target(&self, prim: &Prim, name: &str) -> Option<String> {
        let is_authored = |holder: &&Prim| holder.has(name) && holder.has_targets(name);
        self.lineage(prim).find(is_authored)?.targets(name).into_iter().next()
    }
}

impl<'a> Prim<'a> {
    fn new(stage: &'a Stage, path: String, index: usize, parent: Option<usize>) -> Option<Self> {
        let inner = stage.inner.prim(stage.sound(sdf::Path::new(&path))?);
        let specifier = stage.specifier(&inner)?;
        if specifier != sdf::Specifier::Class {
            stage.find_dangling_reference(&inner);
        }
        (specifier == sdf::Specifier::Def).then(|| Self::of_any_kind(stage, inner, index, parent))?
    }

    fn of_any_kind(stage: &'a Stage, inner: usd::Prim, index: usize, parent: Option<usize>) -> Option<Self> {
        if stage.sound(inner.has_clips())? {
            stage.has_value_clips.set(true);
        }
        let type_name = stage.sound(inner.type_name())?.map(String::from).unwrap_or_default();
        let properties = stage.sound(inner.property_names())?.into_iter().map(String::from).collect();
        let path = inner.path().as_str().to_owned();
        Some(Self { path, type_name, index, parent, children: Vec::new(), properties, stage, inner })
    }

    /// All the prims below a point instancer, parents first. They are in no [`Prims`], so their indices mean nothing.
    /// `None` if there are too many, or if some of its instances are switched off in a way that cannot be read.
    pub fn prototypes(&self) -> Option<Vec<Self>> {
        let stage = self.stage;
        if stage.field(&self.path, "inactiveIds").is_some() || stage.files.mention("inactiveIds") {
            return None;
        }
        let (mut found, mut pending) = (Vec::new(), stage.all_children(&self.inner));
        pending.reverse();
        while let Some(path) = pending.pop() {
            if found.len() >= MOST_PROTOTYPE_PRIMS || path.matches('/').count() > deepest_path() {
                return None;
            }
            let inner = stage.inner.prim(stage.sound(sdf::Path::new(&path))?);
            if stage.specifier(&inner).is_some() {
                pending.extend(stage.all_children(&inner).into_iter().rev());
                found.push(Self::of_any_kind(stage, inner, self.index, None)?);
            }
        }
        Some(found)
    }

    pub fn name(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or_default()
    }

    /// The API schemas that are applied to it.
    pub fn schemas(&self) -> Vec<String> {
        self.stage.sound(self.inner.api_schemas()).into_iter().flatten().map(String::from).collect()
    }

    pub fn custom_data(&self) -> Properties {
        self.stage.sound(self.inner.custom_data()).flatten().map(dictionary).unwrap_or_default()
    }

    pub fn has(&self, name: &str) -> bool {
        self.properties.contains(name)
    }

    pub fn attribute(&self, name: &str) -> Attribute {
        Attribute { default: self.default(name), samples: self.samples(name).unwrap_or_default() }
    }

    /// The attribute without its default, if it changes over time.
    pub fn varying(&self, name: &str) -> Option<Attribute> {
        Some(Attribute { default: None, samples: self.samples(name)? }).filter(Attribute::varies)
    }

    /// The default value, or else the first sample.
    pub fn value(&self, name: &str) -> Option<Value> {
        self.default(name).or_else(|| Some(self.samples(name)?.into_iter().next()?.1))
    }

    pub fn number(&self, name: &str) -> Option<f64> {
        self.value(name)?.numbers().first().copied()
    }

    pub fn text(&self, name: &str) -> Option<String> {
        self.texts(name).into_iter().next()
    }

    pub fn texts(&self, name: &str) -> Vec<String> {
        self.value(name).map(|value| value.texts().to_vec()).unwrap_or_default()
    }

    pub fn default(&self, name: &str) -> Option<Value> {
        self.metadata(name, "default")
    }

    pub fn samples(&self, name: &str) -> Option<Vec<(f64, Value)>> {
        let attribute = self.has(name).then(|| self.inner.attribute(name))?;
        let mut samples: Vec<_> = match self.stage.sound(attribute.time_samples())? {
            Some(_) if self.default_hides_samples(&attribute) => return None,
            Some(samples) => samples.into_iter().filter_map(|(code, value)| Some((code, Value::new(value)?))).collect(),
            None if self.stage.has_value_clips.get() => self.stage.samples_from_clips(&attribute)?,
            None => return None,
        };
        samples.retain(|(code, _)| code.is_finite());
        samples.sort_by(|a, b| a.0.total_cmp(&b.0));
        Some(samples)
    }

    /// The strongest layer with any value wins, though `openusd` looks past a default for samples.
    fn default_hides_samples(&self, attribute: &usd::Attribute) -> bool {
        let verdict = |(layer, path): (String, sdf::Path)| {
            let layer = self.stage.inner.layer(&layer)?;
            let has = |field| layer.data().has_field(&path, field);
            (has("timeSamples") || has("default")).then(|| !has("timeSamples"))
        };
        self.stage.sound(attribute.property_stack()).into_iter().flatten().find_map(verdict) == Some(true)
    }

    /// A field of a property, such as `interpolation` or `typeName`.
    pub fn metadata(&self, name: &str, key: &str) -> Option<Value> {
        Value::new(self.raw_metadata(name, key)?)
    }

    pub fn metadata_text(&self, name: &str, key: &str) -> Option<String> {
        self.metadata(name, key)?.texts().first().cloned()
    }

    fn raw_metadata(&self, name: &str, key: &str) -> Option<sdf::Value> {
        self.has(name).then(|| self.stage.field(&format!("{}.{name}", self.path), key))?
    }

    pub fn is_custom(&self, name: &str) -> bool {
        matches!(self.raw_metadata(name, "custom"), Some(sdf::Value::Bool(true)))
    }

    pub fn is_uniform(&self, name: &str) -> bool {
        matches!(self.raw_metadata(name, "variability"), Some(sdf::Value::Variability(sdf::Variability::Uniform)))
    }

    pub fn has_spline(&self, name: &str) -> bool {
        let has = |(layer, path): &(String, sdf::Path)| {
            self.stage.inner.layer(layer).is_some_and(|layer| layer.data().has_field(path, "spline"))
        };
        self.stage.sound(self.inner.attribute(name).property_stack()).iter().flatten().any(has)
    }

    fn has_targets(&self, name: &str) -> bool {
        self.stage.sound(self.inner.relationship(name).has_authored_targets()) == Some(true)
    }

    pub fn targets(&self, name: &str) -> Vec<String> {
        let targets = self.has(name).then(|| self.stage.sound(self.inner.relationship(name).forwarded_targets()));
        targets.flatten().iter().flatten().map(|path| path.as_str().to_owned()).collect()
    }

    /// The prim and the attribute that an attribute takes its value from.
    pub fn connection(&self, name: &str) -> Option<(String, String)> {
        let sources = self.has(name).then(|| self.stage.sound(self.inner.attribute(name).connections()))??;
        let (prim, attribute) = sources.first()?.as_str().split_once('.')?;
        Some((prim.to_owned(), attribute.to_owned()))
    }

    /// Each variant set with its variants, in the order of their first mention.
    pub fn variant_sets(&self) -> Vec<(String, Vec<String>)> {
        let mut sets = Vec::<(String, Vec<String>)>::new();
        for (layer, path) in self.stage.sound(self.inner.prim_stack()).unwrap_or_default() {
            let names = |path: &sdf::Path, field| {
                let layer = self.stage.inner.layer(&layer)?;
                let names = self.stage.sound(layer.data().try_field(path, field))??;
                Some(Value::new(names.into_owned())?.texts().to_vec())
            };
            for set in names(&path, "variantSetChildren").unwrap_or_default() {
                let variants = names(&path.append_variant_selection(&set, ""), "variantChildren").unwrap_or_default();
                match sets.iter_mut().find(|(known, _)| *known == set) {
                    Some((_, known)) => known.extend(variants),
                    None => sets.push((set, variants)),
                }
            }
        }
        for (_, variants) in &mut sets {
            let mut seen = BTreeSet::new();
            variants.retain(|variant| seen.insert(variant.clone()));
        }
        sets
    }

    pub fn has_selection(&self, set: &str) -> bool {
        let selections = self.stage.sound(self.inner.variant_sets().get_all_variant_selections());
        selections.iter().flatten().any(|(known, variant)| known == set && !variant.is_empty())
    }
}
