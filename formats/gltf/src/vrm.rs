//! The VRM extensions: an avatar's or an animation's bone map, expressions and spring bones.
//!
//! They stay in the document's remainder, and are written back as they were. [`Vrm`] is a view of them in which both
//! versions of the standard look like 1.0.

use std::collections::{BTreeMap, BTreeSet};

use rigline_scene::{RawScene, Remainder};
use serde_json::{Value, json};

use crate::{
    extensions::{SPRING_BONE, VRM_0, VRM_1, VRM_ANIMATION},
    json::{Object, extension, peek},
    kept,
};

/// The expressions that every player knows: the name in VRM 1.0, and in 0.x.
const PRESETS: [(&str, &str); 18] = [
    ("happy", "joy"),
    ("angry", "angry"),
    ("sad", "sorrow"),
    ("relaxed", "fun"),
    ("surprised", "surprised"),
    ("aa", "a"),
    ("ih", "i"),
    ("ou", "u"),
    ("ee", "e"),
    ("oh", "o"),
    ("blink", "blink"),
    ("blinkLeft", "blink_l"),
    ("blinkRight", "blink_r"),
    ("lookUp", "lookup"),
    ("lookDown", "lookdown"),
    ("lookLeft", "lookleft"),
    ("lookRight", "lookright"),
    ("neutral", "neutral"),
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum VrmKind {
    /// A VRM 0.x avatar, which faces −Z. The other kinds face +Z.
    OldAvatar,
    Avatar,
    Animation,
}

/// What a scene's VRM extension says. Indices that the scene lacks are left out.
#[derive(Debug, Clone)]
pub struct Vrm {
    pub kind: VrmKind,
    /// The node of each humanoid bone, by its name in VRM 1.0, such as `leftUpperArm`.
    pub bones: BTreeMap<String, usize>,
    /// The nodes of hair and clothes, which a player moves by physics.
    pub springs: BTreeSet<usize>,
    /// An avatar's expressions, by name.
    pub expressions: BTreeMap<String, Expression>,
    /// An animation's expressions, by name. The X of each node's translation is the weight.
    pub expression_nodes: BTreeMap<String, usize>,
    /// The node whose rotation is an animation's gaze.
    pub gaze: Option<usize>,
}

#[derive(Debug, Clone, Default)]
pub struct Expression {
    pub shapes: Vec<ShapeWeight>,
    /// It is on above a weight of one half, and otherwise off.
    pub is_binary: bool,
}

/// The weight of a blend shape of a node's mesh, when its expression is in full.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct ShapeWeight {
    pub node: usize,
    pub shape: usize,
    pub weight: f64,
}

impl Vrm {
    /// `None` for a scene that did not come from a VRM file.
    pub fn of(scene: &RawScene) -> Option<Self> {
        let document = scene.remainder.get::<kept::Document>()?;
        let root = Some(&document.json).filter(|_| scene.nodes.len() >= document.counts.nodes)?;
        let mut vrm = [(VRM_1, VrmKind::Avatar), (VRM_0, VrmKind::OldAvatar), (VRM_ANIMATION, VrmKind::Animation)]
            .into_iter()
            .find_map(|(name, kind)| Some(Self::parse(kind, extension(root, name)?, root, scene)))?;
        let exists = |node: &usize| *node < scene.nodes.len();
        let has_shape = |part: &ShapeWeight| {
            let mesh = scene.nodes.get(part.node).and_then(|node| scene.meshes.get(node.mesh?));
            mesh.is_some_and(|mesh| part.shape < mesh.shapes.len())
        };
        vrm.bones.retain(|_, node| exists(node));
        vrm.springs.retain(exists);
        vrm.expression_nodes.retain(|_, node| exists(node));
        vrm.expressions.values_mut().for_each(|expression| expression.shapes.retain(has_shape));
        vrm.gaze = vrm.gaze.filter(exists);
        Some(vrm)
    }

    /// With nothing in it.
    pub fn new(kind: VrmKind) -> Self {
        let (bones, springs, expressions, expression_nodes) = Default::default();
        Self { kind, bones, springs, expressions, expression_nodes, gaze: None }
    }

    fn parse(kind: VrmKind, json: &Value, root: &Object, scene: &RawScene) -> Self {
        let (bones, mut vrm) = (&json["humanoid"]["humanBones"], Self::new(kind));
        let named_node = |(name, entry): (&String, &Value)| Some((name.clone(), peek(entry.get("node"))?));
        let expressions = || ["preset", "custom"].into_iter().flat_map(|group| entries(&json["expressions"][group]));
        match kind {
            VrmKind::OldAvatar => {
                let bone = |entry: &Value| Some((new_bone_name(entry["bone"].as_str()?), peek(entry.get("node"))?));
                vrm.bones = items(bones).filter_map(bone).collect();
                let groups = items(&json["blendShapeMaster"]["blendShapeGroups"]);
                vrm.expressions = groups.filter_map(|group| old_expression(group, scene)).collect();
                let chains = items(&json["secondaryAnimation"]["boneGroups"]).flat_map(|group| items(&group["bones"]));
                vrm.springs = with_descendants(chains.filter_map(|top| peek(Some(top))).collect(), scene);
            }
            VrmKind::Avatar => {
                vrm.bones = entries(bones).filter_map(named_node).collect();
                vrm.expressions = expressions().map(|(name, json)| (name.clone(), expression(json))).collect();
                let springs = extension(root, SPRING_BONE).into_iter().flat_map(|json| items(&json["springs"]));
                let joints = springs.flat_map(|spring| items(&spring["joints"]));
                vrm.springs = joints.filter_map(|joint| peek(joint.get("node"))).collect();
            }
            VrmKind::Animation => {
                vrm.bones = entries(bones).filter_map(named_node).collect();
                vrm.expression_nodes = expressions().filter_map(named_node).collect();
                vrm.gaze = peek(json["lookAt"].get("node"));
            }
        }
        vrm
    }

    /// Makes `scene` a VRM 1.0 avatar called `name`. Its licence is the strictest that the standard has.
    pub fn declare_avatar(&self, scene: &mut RawScene, name: &str) {
        let bind = |part: &ShapeWeight| json!({"node": part.node, "index": part.shape, "weight": part.weight});
        let binds =
            |expression: &Expression| json!({"morphTargetBinds": Value::from_iter(expression.shapes.iter().map(bind))});
        let mut json = self.json(self.expressions.iter().map(|(name, expression)| (name, binds(expression))));
        json["meta"] = json!({"name": name, "authors": ["unknown"], "licenseUrl": "https://vrm.dev/licenses/1.0/"});
        declare(scene, scene.remainder.get().cloned().unwrap_or_default(), VRM_1, json);
    }

    /// Makes `scene` a VRM animation, with the copyright notice of `source`.
    pub fn declare_animation(&self, scene: &mut RawScene, source: &RawScene) {
        let asset = source.remainder.get::<kept::Document>().and_then(|document| document.json.get("asset"));
        let mut document = kept::Document::default();
        document.json.extend(asset.map(|asset| ("asset".to_owned(), asset.clone())));
        let expressions = self.expression_nodes.iter().map(|(name, node)| (name, json!({"node": node})));
        declare(scene, document, VRM_ANIMATION, self.json(expressions));
    }

    fn json<'a>(&self, expressions: impl Iterator<Item = (&'a String, Value)>) -> Value {
        let bones: Object = self.bones.iter().map(|(name, node)| (name.clone(), json!({"node": node}))).collect();
        let mut json = json!({"specVersion": "1.0", "humanoid": {"humanBones": bones}});
        for (name, expression) in expressions {
            let group = if PRESETS.iter().any(|(preset, _)| preset == name) { "preset" } else { "custom" };
            json["expressions"][group][name] = expression;
        }
        json
    }
}

fn declare(scene: &mut RawScene, mut document: kept::Document, name: &str, json: Value) {
    let mut all: Object = peek(document.json.get("extensions")).unwrap_or_default();
    all.retain(|name, _| ![VRM_0, VRM_1, VRM_ANIMATION].contains(&name.as_str()));
    all.insert(name.to_owned(), json);
    document.json.insert("extensions".to_owned(), all.into());
    scene.remainder = Remainder::new(document);
}

/// The nodes that are joints because the bone map names them, or because they lie between two that it names.
pub(crate) fn joints(scene: &RawScene) -> BTreeSet<usize> {
    let bones: BTreeSet<usize> = Vrm::of(scene).into_iter().flat_map(|vrm| vrm.bones.into_values()).collect();
    let mut joints = bones.clone();
    for &bone in &bones {
        // The scene may not be checked yet, so its parents may form a cycle.
        let above = std::iter::successors(scene.nodes[bone].parent, |&node| scene.nodes[node].parent);
        let above: Vec<usize> = above.take(scene.nodes.len()).collect();
        joints.extend(&above[..above.iter().position(|node| bones.contains(node)).unwrap_or(0)]);
    }
    joints
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn entries(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object.as_object().into_iter().flatten()
}

/// Version 1.0 renamed the first two bones of the thumb.
fn new_bone_name(old: &str) -> String {
    old.replace("ThumbProximal", "ThumbMetacarpal").replace("ThumbIntermediate", "ThumbProximal")
}

fn expression(json: &Value) -> Expression {
    let part = |bind: &Value| {
        let (node, shape) = (peek(bind.get("node"))?, peek(bind.get("index"))?);
        Some(ShapeWeight { node, shape, weight: bind["weight"].as_f64()? })
    };
    Expression {
        shapes: items(&json["morphTargetBinds"]).filter_map(part).collect(),
        is_binary: json["isBinary"] == true,
    }
}

/// Version 0.x names a mesh in place of a node, and gives weights in percent.
fn old_expression(group: &Value, scene: &RawScene) -> Option<(String, Expression)> {
    let preset = PRESETS.iter().find(|(_, old)| group["presetName"] == *old).map(|(new, _)| *new);
    let mut shapes = Vec::new();
    for bind in items(&group["binds"]) {
        let (Some(mesh), Some(shape)) = (peek(bind.get("mesh")), peek(bind.get("index"))) else { continue };
        let weight = bind["weight"].as_f64().unwrap_or(100.0) / 100.0;
        let nodes = (0..scene.nodes.len()).filter(|&node| scene.nodes[node].mesh == Some(mesh));
        shapes.extend(nodes.map(|node| ShapeWeight { node, shape, weight }));
    }
    Some((preset.or(group["name"].as_str())?.to_owned(), Expression { shapes, is_binary: group["isBinary"] == true }))
}

fn with_descendants(mut pending: Vec<usize>, scene: &RawScene) -> BTreeSet<usize> {
    let (mut children, mut found) = (BTreeMap::<_, Vec<usize>>::new(), BTreeSet::new());
    scene.nodes.iter().enumerate().for_each(|(index, node)| children.entry(node.parent).or_default().push(index));
    while let Some(node) = pending.pop() {
        found.insert(node);
        pending.extend(children.remove(&Some(node)).unwrap_or_default());
    }
    found
}
