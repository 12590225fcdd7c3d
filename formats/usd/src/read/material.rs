//! Material bindings, and networks of UsdPreviewSurface.

use glam::{DVec2, DVec3, DVec4};
use rigline_scene::{AlphaMode, Image, Levels, Material, Notes, Remainder, Texture, TextureSlot, UvTransform, Wrap};

use super::Reader;
use crate::{
    kept::{Geometry, Primvar},
    stage::{Prim, Prims, Value},
};

const PREVIEW: &str = "UsdPreviewSurface";
const BINDINGS: [&str; 3] = ["material:binding:preview", "material:binding", "material:binding:full"];
/// Inputs that a scene's materials lack, and the values at which they do not show.
const UNREAD: [(&str, f64); 4] =
    [("clearcoat", 0.0), ("displacement", 0.0), ("useSpecularWorkflow", 0.0), ("ior", 1.5)];
/// No real network passes a value through more node graphs than this, and a cycle must end.
const MOST_HOPS: usize = 64;

/// Where an input gets its value.
enum Source<'a> {
    Value(Value),
    /// A shader, and the name of its output.
    Shader(&'a Prim<'a>, String),
}

/// Follows an attribute's connections through materials and node graphs.
fn source<'a>(prims: &'a Prims<'a>, prim: &Prim, attribute: &str) -> Option<Source<'a>> {
    let (mut prim, mut attribute, mut value) = (&prims[prim.index], attribute.to_owned(), None);
    for _ in 0..MOST_HOPS {
        value = prim.value(&attribute).or(value);
        let Some(next) = prim.connection(&attribute).and_then(|(path, name)| Some((prims.find(&path)?, name))) else {
            break;
        };
        (prim, attribute) = next;
        if let Some(output) = attribute.strip_prefix("outputs:").filter(|_| prim.type_name == "Shader") {
            return Some(Source::Shader(prim, output.to_owned()));
        }
    }
    value.map(Source::Value)
}

fn is_shader(prim: &Prim, id: &str) -> bool {
    prim.text("info:id").is_some_and(|known| known.trim_start_matches("ND_").starts_with(id))
}

impl<'a> Reader<'a> {
    /// The nearest binding wins, unless one above it is marked as stronger.
    pub fn bound_material(&mut self, prim: &Prim) -> Option<&'a Prim<'a>> {
        let prims = self.prims;
        let for_purpose = |binding| {
            let is_stronger = |above: &Prim| {
                above.metadata_text(binding, "bindMaterialAs").is_some_and(|how| how == "strongerThanDescendants")
            };
            let bound = prims.lineage(prim).filter_map(|above| Some((above, above.targets(binding).pop()?)));
            bound.reduce(|near, far| if is_stronger(far.0) { far } else { near }).map(|(_, path)| path)
        };
        let by_collection = |above: &Prim| above.properties.iter().any(|name| name.contains(":binding:collection"));
        if prims.lineage(prim).any(by_collection) {
            self.only_in_usd("materials that are bound through collections are not bound", prim.name());
        }
        let path = BINDINGS.into_iter().find_map(for_purpose)?;
        let material = prims.find(&path).filter(|material| material.type_name == "Material");
        if material.is_none() {
            self.notes.add("a bound material does not exist", &path);
        }
        material
    }

    /// The scene's index for a material's prim. `first` is the first mesh that uses it.
    pub fn material(&mut self, prim: &Prim, first: &Geometry) -> usize {
        if let Some(&known) = self.materials.get(&prim.index) {
            return known;
        }
        let record = &self.records[prim.index];
        let name = record.name.clone().unwrap_or_else(|| prim.name().to_owned());
        let tint = self.tinting_primvar(prim).and_then(|primvar| match primvar.as_str() {
            "displayColor" => Some(0),
            _ => first.colour_sets.iter().position(|set| *set == primvar),
        });
        let mut material = Material { name, tint, properties: record.properties.clone(), ..Material::default() };
        let mut losses = Notes::default();
        let (previews, others): (Vec<_>, Vec<_>) =
            self.surfaces(prim).into_iter().partition(|it| is_shader(it, PREVIEW));
        if let Some(surface) = previews.first() {
            self.read_surface(surface, &first.uv_sets, &mut material, &mut losses);
        }
        if !others.is_empty() {
            losses.add("shaders other than UsdPreviewSurface are dropped", &material.name);
        }
        match self.copy_network(prim) {
            Some(network) => {
                material.remainder = Remainder::new(network);
                self.scene.source.remainder_losses.append(losses);
            }
            None => self.notes.append(losses),
        }
        self.scene.materials.push(material);
        self.materials.insert(prim.index, self.scene.materials.len() - 1);
        self.scene.materials.len() - 1
    }

    /// The shaders that give a material its surface, in one renderer or another.
    fn surfaces(&self, material: &Prim) -> Vec<&'a Prim<'a>> {
        let outputs =
            material.properties.iter().filter(|name| name.starts_with("outputs:") && name.ends_with("surface"));
        outputs.rev().filter_map(|output| self.upstream(material, output)).collect()
    }

    fn upstream(&self, prim: &Prim, attribute: &str) -> Option<&'a Prim<'a>> {
        match source(self.prims, prim, attribute)? {
            Source::Shader(shader, _) => Some(shader),
            Source::Value(_) => None,
        }
    }

    /// The primvar that a material takes its colour from.
    pub fn tinting_primvar(&self, material: &Prim) -> Option<String> {
        let surface = self.surfaces(material).into_iter().find(|shader| is_shader(shader, PREVIEW))?;
        let reader = self.upstream(surface, "inputs:diffuseColor").filter(|it| is_shader(it, "UsdPrimvarReader"))?;
        self.text(reader, "varname")
    }

    fn read_surface(&mut self, surface: &Prim, uv_names: &[String], material: &mut Material, losses: &mut Notes) {
        let mut input = |name: &str, slot, usual: f64| {
            let (factor, texture) = self.input(surface, name, slot, uv_names, losses);
            material.textures.extend(texture.map(|texture| (slot, texture)));
            factor.unwrap_or(DVec3::splat(usual))
        };
        let colour = input("diffuseColor", TextureSlot::BaseColour, 0.18);
        let opacity = input("opacity", TextureSlot::Opacity, 1.0).x;
        material.emissive = input("emissiveColor", TextureSlot::Emissive, 0.0);
        material.metallic = input("metallic", TextureSlot::Metallic, 0.0).x;
        material.roughness = input("roughness", TextureSlot::Roughness, 0.5).x;
        input("normal", TextureSlot::Normal, 0.0);
        input("occlusion", TextureSlot::Occlusion, 1.0);
        input("specularColor", TextureSlot::Specular, 0.0);
        material.base_colour = colour.extend(opacity);

        let [base, alpha] = [TextureSlot::BaseColour, TextureSlot::Opacity].map(|slot| material.textures.get(&slot));
        material.alpha = match self.numbers(surface, "opacityThreshold") {
            Some([cutoff]) if cutoff > 0.0 => AlphaMode::Mask { cutoff },
            _ if opacity < 1.0 || alpha.is_some() => AlphaMode::Blend,
            _ => AlphaMode::Opaque,
        };
        if base.zip(alpha).is_some_and(|(base, alpha)| alpha.is_alpha_of(base)) {
            material.textures.remove(&TextureSlot::Opacity);
        }
        for (name, unseen) in UNREAD {
            match source(self.prims, surface, &format!("inputs:{name}")) {
                None => {}
                Some(Source::Value(value)) if value.numbers() == [unseen] => {}
                Some(_) => losses.add(format!("the material input `{name}` is dropped"), &material.name),
            }
        }
    }

    /// The factor of a surface's input, and its texture.
    fn input(
        &mut self,
        surface: &Prim,
        name: &str,
        slot: TextureSlot,
        uv_names: &[String],
        losses: &mut Notes,
    ) -> (Option<DVec3>, Option<Texture>) {
        match source(self.prims, surface, &format!("inputs:{name}")) {
            None => (None, None),
            Some(Source::Value(value)) => {
                (value.vectors().next().or(value.numbers().first().map(|&number| DVec3::splat(number))), None)
            }
            Some(Source::Shader(shader, output)) if is_shader(shader, "UsdUVTexture") => {
                let channel = ["r", "g", "b", "a"].iter().position(|known| *known == output);
                let (factor, levels) = self.levels(shader, slot, channel);
                let unusual = if slot.is_colour() { "raw" } else { "sRGB" };
                if channel != Some(3) && self.text(shader, "sourceColorSpace").as_deref() == Some(unusual) {
                    losses.add("a texture's colour space becomes the usual one for its input", shader.name());
                }
                let texture = self.texture(shader, uv_names, losses);
                (Some(factor), texture.map(|texture| Texture { channel, levels, ..texture }))
            }
            // The material's tint is that primvar.
            Some(Source::Shader(shader, _)) if name == "diffuseColor" && is_shader(shader, "UsdPrimvarReader") => {
                (Some(DVec3::ONE), None)
            }
            Some(Source::Shader(shader, _)) => {
                losses.add("material inputs that come from shaders other than textures are dropped", shader.name());
                (None, None)
            }
        }
    }

    /// A texture's scale and bias. A scale alone is the factor of its slot, where that has one.
    fn levels(&self, shader: &Prim, slot: TextureSlot, channel: Option<usize>) -> (DVec3, Levels) {
        let [scale, bias] = [("scale", 1.0), ("bias", 0.0)].map(|(name, usual)| {
            let all = self.numbers(shader, name).map(DVec4::from_array).filter(|all| all.is_finite());
            let all = all.unwrap_or(DVec4::splat(usual));
            channel.map_or(all.truncate(), |channel| DVec3::splat(all[channel]))
        });
        let levels = Levels { scale, bias };
        match slot {
            // Many files leave it to the viewer to spread a normal map from −1 to 1.
            TextureSlot::Normal if levels == Levels::PLAIN => (DVec3::ONE, levels),
            TextureSlot::Normal => (DVec3::ONE, Levels { scale: scale / 2.0, bias: (bias + 1.0) / 2.0 }),
            TextureSlot::Occlusion | TextureSlot::Specular => (DVec3::ONE, levels),
            _ if bias == DVec3::ZERO => (scale, Levels::PLAIN),
            _ => (DVec3::ONE, levels),
        }
    }

    fn text(&self, shader: &Prim, name: &str) -> Option<String> {
        self.value(shader, name)?.texts().first().cloned()
    }

    fn value(&self, shader: &Prim, name: &str) -> Option<Value> {
        match source(self.prims, shader, &format!("inputs:{name}"))? {
            Source::Value(value) => Some(value),
            Source::Shader(..) => None,
        }
    }

    fn numbers<const COUNT: usize>(&self, shader: &Prim, name: &str) -> Option<[f64; COUNT]> {
        self.value(shader, name)?.numbers().try_into().ok()
    }

    fn texture(&mut self, shader: &Prim, uv_names: &[String], losses: &mut Notes) -> Option<Texture> {
        let wrap = ["wrapS", "wrapT"].map(|name| match self.text(shader, name).as_deref() {
            Some("clamp") => Wrap::Clamp,
            Some("black") => {
                losses.add("a texture that is black beyond its edges repeats its edges instead", shader.name());
                Wrap::Clamp
            }
            Some("mirror") => Wrap::Mirror,
            _ => Wrap::Repeat,
        });
        let coordinates = self.upstream(shader, "inputs:st");
        let mover = coordinates.filter(|shader| is_shader(shader, "UsdTransform2d"));
        let reader = mover.map_or(coordinates, |mover| self.upstream(mover, "inputs:in"));
        let primvar = reader.and_then(|reader| self.text(reader, "varname"));
        // Where the first mesh lacks the set, its usual name still tells which it is on the others.
        let numbered = || primvar.as_ref()?.strip_prefix("st")?.parse::<u8>().ok().map(usize::from);
        let uv_set = uv_names.iter().position(|name| Some(name) == primvar.as_ref()).or_else(numbered).unwrap_or(0);
        let transform = mover.map(|mover| self.uv_transform(mover));
        let remainder = primvar.map(|name| Remainder::new(Primvar(name))).unwrap_or_default();
        let image = self.image(&self.value(shader, "file")?)?;
        Some(Texture { image, uv_set, wrap, transform, remainder, ..Texture::default() })
    }

    /// USD's transform counts V from the bottom, and ours from the top.
    fn uv_transform(&self, shader: &Prim) -> UvTransform {
        let rotation = self.numbers(shader, "rotation").map_or(0.0, |[degrees]| degrees.to_radians());
        let scale = self.numbers(shader, "scale").map_or(DVec2::ONE, DVec2::from_array);
        let [u, v] = self.numbers(shader, "translation").unwrap_or_default();
        let offset = DVec2::new(u - rotation.sin() * scale.y, 1.0 - rotation.cos() * scale.y - v);
        UvTransform { offset, rotation, scale }
    }

    pub fn image(&mut self, file: &Value) -> Option<usize> {
        let Value::Asset { authored, found } = file.clone() else { return None };
        let path = Some(found.as_ref().unwrap_or(&authored)).filter(|path| !path.is_empty())?;
        if let Some(&known) = self.images.get(path) {
            return Some(known);
        }
        self.images.insert(path.clone(), self.scene.images.len());
        let bytes = found.and_then(|found| self.stage.file(&found));
        if bytes.is_none() {
            self.notes.add("a texture's file is missing", &authored);
        }
        let mut image = Image { path: Some(authored), bytes, ..Image::default() };
        let file_name = image.file_name().unwrap_or_default();
        image.name = file_name.rsplit_once('.').map_or(file_name, |(stem, _)| stem).to_owned();
        self.scene.images.push(image);
        Some(self.scene.images.len() - 1)
    }
}
