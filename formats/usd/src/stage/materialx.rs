//! A MaterialX document as a layer: each material where Pixar's plug-in puts it, as a UsdPreviewSurface.

use std::collections::HashMap;

use roxmltree::{Document, Node};

/// The prim that holds everything.
pub const TOP: &str = "/MaterialX";
/// No real network passes a value through more nodes than this, and a cycle must end.
const MOST_HOPS: usize = 64;
const IMAGES: [&str; 6] = ["image", "tiledimage", "gltf_image", "gltf_colorimage", "gltf_normalmap", "UsdUVTexture"];

/// An input of UsdPreviewSurface, and the shading model's input for it with that one's default.
type Input = (&'static str, &'static str, f64);

/// The inputs of a shading model that UsdPreviewSurface has too.
fn inputs(model: &str) -> Option<&'static [Input]> {
    Some(match model {
        "standard_surface" => &[
            ("diffuseColor", "base_color", 0.8),
            ("metallic", "metalness", 0.0),
            ("roughness", "specular_roughness", 0.2),
            ("emissiveColor", "emission_color", 1.0),
            ("opacity", "opacity", 1.0),
            ("normal", "normal", 0.0),
        ],
        "open_pbr_surface" => &[
            ("diffuseColor", "base_color", 0.8),
            ("metallic", "base_metalness", 0.0),
            ("roughness", "specular_roughness", 0.3),
            ("opacity", "geometry_opacity", 1.0),
            ("normal", "geometry_normal", 0.0),
        ],
        "gltf_pbr" => &[
            ("diffuseColor", "base_color", 1.0),
            ("metallic", "metallic", 1.0),
            ("roughness", "roughness", 1.0),
            ("emissiveColor", "emissive", 0.0),
            ("opacity", "alpha", 1.0),
            ("normal", "normal", 0.0),
            ("occlusion", "occlusion", 1.0),
        ],
        "UsdPreviewSurface" => &[
            ("diffuseColor", "diffuseColor", 0.18),
            ("metallic", "metallic", 0.0),
            ("roughness", "roughness", 0.5),
            ("emissiveColor", "emissiveColor", 0.0),
            ("opacity", "opacity", 1.0),
            ("normal", "normal", 0.0),
            ("occlusion", "occlusion", 1.0),
        ],
        _ => return None,
    })
}

/// The input that multiplies a colour, and its default.
fn weight_of(model: &str, input: &str) -> Option<(&'static str, f64)> {
    match (model, input) {
        ("standard_surface", "base_color") => Some(("base", 1.0)),
        ("standard_surface", "emission_color") => Some(("emission", 0.0)),
        ("open_pbr_surface", "base_color") => Some(("base_weight", 1.0)),
        ("gltf_pbr", "emissive") => Some(("emissive_strength", 1.0)),
        _ => None,
    }
}

/// `None` if `xml` is not MaterialX.
pub fn to_usda(xml: &str) -> Option<String> {
    let document = Document::parse(xml.trim_start()).ok()?;
    let root = Some(document.root_element()).filter(|root| root.has_tag_name("materialx"))?;
    let graph = Graph::new(root);
    let materials =
        root.children().filter(|node| node.has_tag_name("surfacematerial") || node.has_tag_name("material"));
    let materials: String = materials.filter_map(|material| graph.material(material)).collect();
    Some(format!(
        "#usda 1.0\n(\ndefaultPrim = \"MaterialX\"\n)\ndef \"MaterialX\" {{\ndef \"Materials\" {{\n{materials}}}\n}}\n"
    ))
}

/// Where an input gets its value.
enum Feed<'a> {
    Numbers(Vec<f64>),
    /// A node, and which of its channels if not all.
    Node(Node<'a, 'a>, Option<usize>),
}

/// Every element, by its parent and its name.
struct Graph<'a>(HashMap<(Node<'a, 'a>, &'a str), Node<'a, 'a>>);

impl<'a> Graph<'a> {
    fn new(root: Node<'a, 'a>) -> Self {
        Self(root.descendants().filter_map(|node| Some(((node.parent()?, node.attribute("name")?), node))).collect())
    }

    fn child(&self, parent: Node<'a, 'a>, name: &'a str) -> Option<Node<'a, 'a>> {
        self.0.get(&(parent, name)).copied()
    }

    /// The element called `name` in the nearest graph round `from`, or in the document.
    fn find(&self, from: Node<'a, 'a>, name: &'a str) -> Option<Node<'a, 'a>> {
        let is_scope = |node: &Node| node.has_tag_name("nodegraph") || node.has_tag_name("materialx");
        from.ancestors().filter(is_scope).find_map(|scope| self.child(scope, name))
    }

    /// The port that a port is joined to, unless that is a node's output.
    fn joined_port(&self, port: Node<'a, 'a>) -> Option<Node<'a, 'a>> {
        let Some(graph) = port.attribute("nodegraph") else { return self.find(port, port.attribute("interfacename")?) };
        let graph = self.find(port, graph)?;
        let only = || graph.children().find(|child| child.has_tag_name("output"));
        port.attribute("output").map_or_else(only, |output| self.child(graph, output))
    }

    /// Follows an input through node graphs, and through the nodes that only pass a value on.
    fn feed(&self, node: Node<'a, 'a>, input: &'a str) -> Option<Feed<'a>> {
        let (mut port, mut channel) = (self.child(node, input)?, None);
        for _ in 0..MOST_HOPS {
            if let Some(next) = self.joined_port(port) {
                port = next;
                continue;
            }
            let Some(name) = port.attribute("nodename") else { return numbers(port).map(Feed::Numbers) };
            let node = self.find(port, name)?;
            let output =
                port.attribute("output").or(port.attribute("channels")).map(|name| name.trim_start_matches("out"));
            let named = |names: [&str; 4]| names.iter().position(|name| Some(*name) == output);
            channel = named(["r", "g", "b", "a"]).or(named(["x", "y", "z", "w"])).or(channel);
            port = match node.tag_name().name() {
                "constant" => self.child(node, "value")?,
                "convert" | "dot" | "normalmap" | "separate3" | "separate4" => self.child(node, "in")?,
                "extract" => {
                    channel = Some(self.number(node, "index").unwrap_or(0.0) as usize);
                    self.child(node, "in")?
                }
                _ => return Some(Feed::Node(node, channel)),
            };
        }
        None
    }

    fn number(&self, node: Node<'a, 'a>, input: &'a str) -> Option<f64> {
        numbers(self.child(node, input)?)?.first().copied()
    }

    fn material(&self, material: Node<'a, 'a>) -> Option<String> {
        let name = material.attribute("name").filter(|name| name.chars().all(|c| c.is_alphanumeric() || c == '_'))?;
        let path = format!("{TOP}/Materials/{name}");
        let surface = match self.feed(material, "surfaceshader") {
            Some(Feed::Node(surface, _)) => inputs(surface.tag_name().name()).map(|inputs| (surface, inputs)),
            _ => None,
        };
        let (mut members, mut connections) = (String::new(), String::new());
        for (surface, &(preview, input, usual)) in surface.iter().flat_map(|(s, all)| all.iter().map(move |i| (*s, i)))
        {
            let weight = weight_of(surface.tag_name().name(), input);
            let weight = weight.map_or(1.0, |(name, usual)| self.number(surface, name).unwrap_or(usual));
            let kind = if preview.ends_with("Color") || preview == "normal" { "color3f" } else { "float" };
            let from = match self.feed(surface, input).unwrap_or(Feed::Numbers(vec![usual])) {
                Feed::Numbers(_) if preview == "normal" => continue,
                // The value lies on the material under its own name, where a stage may override it.
                Feed::Numbers(numbers) => {
                    let [r, g, b] = [0, 1, 2].map(|at| numbers.get(at).unwrap_or(&numbers[0]) * weight);
                    let value = if kind == "float" { r.to_string() } else { format!("({r}, {g}, {b})") };
                    members += &format!("{kind} inputs:{input} = {value}\n");
                    format!("{path}.inputs:{input}")
                }
                Feed::Node(node, channel) => {
                    members += &self.texture(node, &path, preview, weight);
                    let output =
                        if kind == "float" { ["r", "g", "b", "a"][channel.unwrap_or(0).min(3)] } else { "rgb" };
                    format!("{path}/{preview}.outputs:{output}")
                }
            };
            connections += &format!("{kind} inputs:{preview}.connect = <{from}>\n");
        }
        members += &shader("Surface", if surface.is_some() { "UsdPreviewSurface" } else { "MaterialX" }, &connections);
        let output = format!("token outputs:mtlx:surface.connect = <{path}/Surface.outputs:surface>");
        Some(format!("def Material \"{name}\" {{\n{output}\n{members}}}\n"))
    }

    /// The shaders for a node of the material at `path`. One that is no image gets an ID that no reader knows.
    fn texture(&self, node: Node<'a, 'a>, path: &str, name: &str, weight: f64) -> String {
        let port = self.child(node, "file").filter(|_| IMAGES.contains(&node.tag_name().name()));
        let port = port.map(|port| self.joined_port(port).unwrap_or(port));
        let file = port.and_then(|port| {
            let prefix = port.ancestors().find_map(|above| above.attribute("fileprefix")).unwrap_or_default();
            Some(format!("{prefix}{}", port.attribute("value")?)).filter(|file| !file.contains("@@@"))
        });
        let Some(file) = file else { return shader(name, "MaterialX", "") };
        let (scale, bias) = if name == "normal" { (2.0, -1.0) } else { (weight, 0.0) };
        let mut members = format!(
            "asset inputs:file = @@@{file}@@@\nfloat4 inputs:scale = ({scale}, {scale}, {scale}, 1)\n\
             float4 inputs:bias = ({bias}, {bias}, {bias}, 0)\n"
        );
        let tiling = self.child(node, "uvtiling").and_then(numbers);
        let Some(&[u, v]) = tiling.as_deref() else { return shader(name, "UsdUVTexture", &members) };
        members += &format!("float2 inputs:st.connect = <{path}/{name}Tiling.outputs:result>\n");
        shader(name, "UsdUVTexture", &members)
            + &shader(&format!("{name}Tiling"), "UsdTransform2d", &format!("float2 inputs:scale = ({u}, {v})\n"))
    }
}

/// At least one.
fn numbers(port: Node) -> Option<Vec<f64>> {
    let number = |text: &str| text.trim().parse().ok().filter(|number: &f64| number.is_finite());
    port.attribute("value")?.split(',').map(number).collect()
}

fn shader(name: &str, id: &str, members: &str) -> String {
    format!("def Shader \"{name}\" {{\nuniform token info:id = \"{id}\"\n{members}}}\n")
}
