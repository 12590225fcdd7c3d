//! Writes small text FBX files. Every object is known by its name, and `""` is the root.

use std::{collections::HashMap, fmt::Display};

pub const TICKS: f64 = 46_186_158_000.0;

pub const STEP: u32 = 0x2;
pub const LINEAR: u32 = 0x4;
/// Cubic, with the flat tangents that every key here has.
pub const EASED: u32 = 0x408;

#[derive(Clone, Default)]
pub struct Fbx {
    settings: String,
    objects: String,
    connections: String,
    ids: HashMap<String, usize>,
}

/// One property. Its type does not matter to a reader.
pub fn p(name: &str, values: impl Display) -> String {
    format!("P: \"{name}\", \"\", \"\", \"A\",{values}\n")
}

pub fn array<T: Display>(name: &str, values: impl IntoIterator<Item = T>) -> String {
    let values: Vec<String> = values.into_iter().map(|value| value.to_string()).collect();
    format!("{name}: *{} {{\na: {}\n}}\n", values.len(), values.join(","))
}

impl Fbx {
    /// Metres, Y up and 24 frames a second.
    pub fn new() -> Self {
        Self::with_settings(&[p("UnitScaleFactor", 100), p("TimeMode", 11)])
    }

    pub fn with_settings(settings: &[String]) -> Self {
        Self { settings: settings.concat(), ids: HashMap::from([(String::new(), 0)]), ..Self::default() }
    }

    /// `kind` is the record's name and the subclass.
    pub fn object(mut self, kind: [&str; 2], name: &str, properties: &[String], body: &str) -> Self {
        let ([record, subclass], id, properties) = (kind, 100 + self.ids.len(), properties.concat());
        assert!(self.ids.insert(name.to_owned(), id).is_none(), "{name} is taken");
        self.objects += &format!("{record}: {id}, \"{record}::{name}\", \"{subclass}\" {{\n");
        self.objects += &format!("Properties70: {{\n{properties}}}\n{body}}}\n");
        self
    }

    pub fn link(mut self, child: &str, parent: &str) -> Self {
        self.connections += &format!("C: \"OO\",{},{}\n", self.ids[child], self.ids[parent]);
        self
    }

    pub fn link_to(mut self, child: &str, parent: &str, property: &str) -> Self {
        self.connections += &format!("C: \"OP\",{},{}, \"{property}\"\n", self.ids[child], self.ids[parent]);
        self
    }

    pub fn group(self, name: &str, parent: &str, properties: &[String]) -> Self {
        self.object(["Model", "Null"], name, properties, "").link(name, parent)
    }

    pub fn attribute(self, node: &str, subclass: &str, properties: &[String]) -> Self {
        let name = format!("{node} attribute");
        self.object(["NodeAttribute", subclass], &name, properties, "").link(&name, node)
    }

    pub fn joint(self, name: &str, parent: &str, properties: &[String]) -> Self {
        self.object(["Model", "LimbNode"], name, properties, "").link(name, parent).attribute(name, "LimbNode", &[])
    }

    /// A unit square in the XY plane, from the origin.
    pub fn square(self, name: &str, layers: &str) -> Self {
        let vertices = array("Vertices", [0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0]);
        self.object(["Geometry", "Mesh"], name, &[], &(vertices + &array("PolygonVertexIndex", [0, 1, 2, -4]) + layers))
    }

    pub fn shown(self, name: &str, geometry: &str, properties: &[String]) -> Self {
        self.object(["Model", "Mesh"], name, properties, "").link(name, "").link(geometry, name)
    }

    /// With one layer, called `NAME base`. Times are in seconds.
    pub fn take(self, name: &str, start: f64, stop: f64) -> Self {
        let range = [p("LocalStart", (start * TICKS).round()), p("LocalStop", (stop * TICKS).round())];
        self.object(["AnimationStack", ""], name, &range, "").layer(name, &format!("{name} base"), &[])
    }

    pub fn layer(self, take: &str, name: &str, properties: &[String]) -> Self {
        self.object(["AnimationLayer", ""], name, properties, "").link(name, take)
    }

    /// Keys one axis of a property linearly. The other axes are 0, or 1 for a scale.
    pub fn keys(self, layer: &str, target: [&str; 3], keys: &[(f64, f64)]) -> Self {
        self.curve(layer, target, keys, LINEAR, "")
    }

    pub fn curve(mut self, layer: &str, target: [&str; 3], keys: &[(f64, f64)], flags: u32, extra: &str) -> Self {
        let [object, property, axis] = target;
        let (node, curve) = (format!("{layer} {object} {property}"), format!("{layer} {object} {property} {axis}"));
        if !self.ids.contains_key(&node) {
            let defaults = ["d|X", "d|Y", "d|Z"].map(|input| p(input, u8::from(property == "Lcl Scaling")));
            self = self.object(["AnimationCurveNode", ""], &node, &defaults, "");
            self = self.link(&node, layer).link_to(&node, object, property);
        }
        let body = [
            array("KeyTime", keys.iter().map(|key| (key.0 * TICKS).round())),
            array("KeyValueFloat", keys.iter().map(|key| key.1)),
            array("KeyAttrFlags", [flags]),
            array("KeyAttrDataFloat", [0; 4]),
            array("KeyAttrRefCount", [keys.len()]),
        ];
        let with_curve = self.object(["AnimationCurve", ""], &curve, &[], &(body.concat() + extra));
        with_curve.link_to(&curve, &node, &format!("d|{axis}"))
    }

    pub fn text(&self) -> String {
        let Self { settings, objects, connections, .. } = self;
        format!(
            "; FBX 7.4.0 project file\nFBXHeaderExtension: {{\nFBXVersion: 7400\n}}\n\
             GlobalSettings: {{\nProperties70: {{\n{settings}}}\n}}\n\
             Objects: {{\n{objects}}}\nConnections: {{\n{connections}}}\n"
        )
    }

    pub fn scene(&self) -> rigline_scene::Scene {
        crate::read(self.text()).scene
    }
}

/// A shoulder 1 up and a hand 2 along X from it.
pub fn arm(file: Fbx) -> Fbx {
    file.joint("shoulder", "", &[p("Lcl Translation", "0,1,0")]).joint(
        "hand",
        "shoulder",
        &[p("Lcl Translation", "2,0,0")],
    )
}

pub const SWING: [&str; 3] = ["shoulder", "Lcl Rotation", "Z"];
pub const SLIDE: [&str; 3] = ["shoulder", "Lcl Translation", "X"];
