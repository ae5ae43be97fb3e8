//! glTF as Blender and gltfpack write it. Each case changes one card.

#![expect(clippy::unwrap_used, reason = "a helper that fails should fail its test")]

use glam::{Vec2, Vec3};
use image::{Rgba, RgbaImage};
use proptest::prelude::*;
use serde_json::{Value, json};
use talweg_core::{AlphaMode, Mesh};

use crate::poster::{Passes, from_the_south};
use crate::support::{Project, assert_near, elevation, seeded};

const CORNERS: [[f32; 3]; 4] = [[-0.5, 1.0, 0.0], [-0.5, 0.0, 0.0], [0.5, 1.0, 0.0], [0.5, 0.0, 0.0]];
const UVS: [[f32; 2]; 4] = [[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]];
const FLOAT: u32 = 5126;
/// The card's corners and texture coordinates, from Draco's own encoder.
const DRACO_CARD: &str = "445241434f02020101000000040201020000011fff0111ff011102ff000000000001000903000002010309020001020101\
    010003030130011003002482530200000000ff070000000000bf00000000000000000000803f0b050101000303013001100300248219000200000001\
    012000000000ff03000000000000000000000000803f0a";

/// One unit square that faces south.
struct Card {
    json: Value,
    bytes: Vec<u8>,
}

impl Card {
    fn new(texture: &RgbaImage) -> Self {
        let json = json!({
            "asset": { "version": "2.0" }, "scenes": [{ "nodes": [0] }], "nodes": [{ "mesh": 0 }],
            "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0, "TEXCOORD_0": 1 }, "indices": 2, "material": 0 }] }],
            "materials": [{ "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 } }, "doubleSided": true }],
            "textures": [{ "source": 0 }], "images": [{ "bufferView": 3 }], "accessors": [], "bufferViews": [],
        });
        let mut card = Self { json, bytes: Vec::new() };
        card.accessor(&CORNERS, "VEC3", FLOAT);
        card.accessor(&UVS, "VEC2", FLOAT);
        card.accessor(&[0_u16, 1, 2, 2, 1, 3], "SCALAR", 5123);
        card.view(&encoded(texture, image::ImageFormat::Png));
        card
    }

    fn plain() -> Self {
        Self::new(&RgbaImage::from_pixel(2, 2, Rgba([9, 99, 199, 255])))
    }

    fn push(&mut self, list: &str, item: Value) -> usize {
        let items = self.json[list].as_array_mut().unwrap();
        items.push(item);
        items.len() - 1
    }

    /// Appends `bytes` to the buffer, and returns the index of a new buffer view of them.
    fn view(&mut self, bytes: &[u8]) -> usize {
        let view = json!({ "buffer": 0, "byteOffset": self.bytes.len(), "byteLength": bytes.len() });
        self.bytes.extend(bytes);
        self.bytes.resize(self.bytes.len().next_multiple_of(4), 0);
        self.push("bufferViews", view)
    }

    fn accessor<T: bytemuck::Pod>(&mut self, values: &[T], shape: &str, component_type: u32) -> usize {
        let view = self.view(bytemuck::cast_slice(values));
        self.push(
            "accessors",
            json!({ "bufferView": view, "count": values.len(), "type": shape, "componentType": component_type }),
        )
    }

    fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    fn requiring(mut self, extension: &str) -> Self {
        self.json["extensionsRequired"] = json!([extension]);
        self
    }

    fn glb(mut self) -> Vec<u8> {
        self.json["buffers"] = json!([{ "byteLength": self.bytes.len() }]);
        let header = gltf::binary::Header { magic: *b"glTF", version: 2, length: 0 };
        gltf::Glb { header, json: self.json.to_string().into_bytes().into(), bin: Some(self.bytes.into()) }
            .to_vec()
            .unwrap()
    }

    fn decoded(self) -> Result<Mesh, String> {
        decode(&self.glb()).map(|mut meshes| meshes.remove(0))
    }
}

fn decode(bytes: &[u8]) -> Result<Vec<Mesh>, String> {
    talweg_formats::decode_gltf(bytes, &mut |_| Err("there is no other file".to_owned()))
}

fn encoded(image: &RgbaImage, format: image::ImageFormat) -> Vec<u8> {
    let mut file = std::io::Cursor::new(Vec::new());
    image.write_to(&mut file, format).unwrap();
    file.into_inner()
}

/// Asserts that `card` decodes to two triangles that face south, with each corner's own texture coordinates.
#[track_caller]
fn assert_is_the_card(card: Card) {
    let mesh = card.decoded().unwrap();
    assert!(mesh.indices.len() == 6 && mesh.texture.unwrap().picture.at(0, 0) == [9, 99, 199, 255]);
    for triangle in mesh.indices.as_chunks::<3>().0 {
        let [a, b, c] = triangle.map(|index| mesh.vertices[index as usize].position);
        assert!((b - a).cross(c - a).abs_diff_eq(Vec3::Z, 0.01));
    }
    for vertex in mesh.vertices {
        let uv = Vec2::new(vertex.position.x + 0.5, 1.0 - vertex.position.y);
        assert!(uv.abs_diff_eq(vertex.uv.into(), 0.01), "{} at {}", Vec2::from(vertex.uv), vertex.position);
    }
}

fn packed_by_meshopt() -> Card {
    let mut card = Card::plain().requiring("EXT_meshopt_compression");
    let mut packed = vec![0; 1000];
    let len = optimesh::vertexcodec::encode_vertex_buffer(&mut packed, bytemuck::cast_slice(&CORNERS), 4, 12);
    let view = card.view(&packed[..len]);
    let mut source = card.json["bufferViews"][view].clone();
    source["mode"] = "ATTRIBUTES".into();
    source["count"] = 4.into();
    source["byteStride"] = 12.into();
    card.json["bufferViews"][0] = json!({ "buffer": 1, "extensions": { "EXT_meshopt_compression": source } });
    card
}

fn packed_by_draco() -> Card {
    let mut card = Card::plain().requiring("KHR_draco_mesh_compression");
    let byte_at = |at: usize| u8::from_str_radix(&DRACO_CARD[at..at + 2], 16).unwrap();
    let view = card.view(&Vec::from_iter((0..DRACO_CARD.len()).step_by(2).map(byte_at)));
    let draco = json!({ "bufferView": view, "attributes": { "POSITION": 0, "TEXCOORD_0": 1 } });
    card.primitive()["extensions"] = json!({ "KHR_draco_mesh_compression": draco });
    card.json["accessors"][0]["bufferView"] = Value::Null;
    card
}

#[test]
fn every_way_of_storing_a_shape_gives_the_same_card() {
    assert_is_the_card(Card::plain().requiring("KHR_lights_punctual"));
    assert_is_the_card(packed_by_meshopt());
    assert_is_the_card(packed_by_draco());

    let mut sceneless = Card::plain();
    sceneless.json["scenes"] = json!([]);
    sceneless.json["accessors"][0]["count"] = 4.0.into();
    assert_is_the_card(sceneless);

    let mut strip = Card::plain();
    strip.primitive()["indices"] = Value::Null;
    strip.primitive()["mode"] = 5.into();
    assert_is_the_card(strip);

    let mut fan = Card::plain();
    fan.primitive()["indices"] = fan.accessor(&[0_u8, 1, 3, 2], "SCALAR", 5121).into();
    fan.primitive()["mode"] = 6.into();
    assert_is_the_card(fan);

    let mut quantised = Card::plain().requiring("KHR_mesh_quantization");
    let whole = CORNERS.map(|corner| corner.map(|meters| (100.0 * meters) as i16));
    quantised.primitive()["attributes"]["POSITION"] = quantised.accessor(&whole, "VEC3", 5122).into();
    assert_is_the_card(quantised);

    let mut morphed = Card::plain();
    morphed.primitive()["attributes"]["POSITION"] = morphed.accessor(&[[0.0_f32; 3]; 4], "VEC3", FLOAT).into();
    morphed.primitive()["targets"] = json!([{ "POSITION": 0 }]);
    morphed.json["meshes"][0]["weights"] = json!([1]);
    assert_is_the_card(morphed);

    // A skinned mesh follows its joint, which undoes the turn of their parent.
    let mut skinned = Card::plain();
    skinned.primitive()["attributes"]["JOINTS_0"] = skinned.accessor(&[[0_u8; 4]; 4], "VEC4", 5121).into();
    skinned.primitive()["attributes"]["WEIGHTS_0"] =
        skinned.accessor(&[[1.0_f32, 0.0, 0.0, 0.0]; 4], "VEC4", FLOAT).into();
    skinned.json["skins"] = json!([{ "joints": [2] }]);
    skinned.json["nodes"] = json!([{ "children": [1, 2], "rotation": [0, 0, 0.6, 0.8] }, { "mesh": 0, "skin": 0 }, { "rotation": [0, 0, -0.6, 0.8] }]);
    assert_is_the_card(skinned);
}

#[test]
fn instances_are_drawn_and_hidden_nodes_are_not() {
    let mut card = Card::plain();
    let places = card.accessor(&[[0.0_f32; 3], [0.0, 1.0, 0.0]], "VEC3", FLOAT);
    card.json["scenes"][0]["nodes"] = json!([0, 1]);
    card.json["nodes"] = json!([
        { "mesh": 0, "extensions": { "EXT_mesh_gpu_instancing": { "attributes": { "TRANSLATION": places } } } },
        { "mesh": 0, "extensions": { "KHR_node_visibility": { "visible": false } } },
    ]);
    let mesh = card.decoded().unwrap();
    assert!(mesh.indices.len() == 12 && mesh.vertices.iter().all(|vertex| vertex.position.x.abs() == 0.25));
}

#[test]
fn materials_keep_their_colours_and_their_alpha() {
    let mut glossy = Card::plain().requiring("KHR_materials_pbrSpecularGlossiness");
    glossy.json["materials"][0] =
        json!({ "extensions": { "KHR_materials_pbrSpecularGlossiness": { "diffuseTexture": { "index": 0 } } } });
    assert_is_the_card(glossy);

    let mut webp = Card::plain().requiring("EXT_texture_webp");
    let pixels = RgbaImage::from_pixel(2, 2, Rgba([9, 99, 199, 255]));
    webp.json["images"][0]["bufferView"] = webp.view(&encoded(&pixels, image::ImageFormat::WebP)).into();
    webp.json["textures"][0] = json!({ "extensions": { "EXT_texture_webp": { "source": 0 } } });
    assert_is_the_card(webp);

    let mut card = Card::plain().requiring("KHR_texture_transform");
    let transform = json!({ "offset": [0.5, 1], "scale": [0.25, 0.5], "rotation": std::f32::consts::FRAC_PI_2 });
    let texture = json!({ "index": 0, "extensions": { "KHR_texture_transform": transform } });
    let colour = json!({ "baseColorTexture": texture, "baseColorFactor": [1, 1, 1, 0.4] });
    card.json["materials"][0] = json!({ "pbrMetallicRoughness": colour, "alphaMode": "MASK", "alphaCutoff": 0.25 });
    card.json["samplers"] = json!([{ "magFilter": 9728 }]);
    card.json["textures"][0]["sampler"] = 0.into();
    let mesh = card.decoded().unwrap();
    assert!(Vec2::from(mesh.vertices[3].uv).abs_diff_eq(Vec2::new(1.0, 0.75), 1e-5) && mesh.vertices[3].alpha == 0.4);
    assert!(
        mesh.alpha_mode == AlphaMode::Mask { cutoff: 0.25 } && mesh.is_one_sided && mesh.texture.unwrap().is_nearest
    );
}

#[test]
fn what_cannot_be_read_is_refused_by_name() {
    assert!(Card::plain().requiring("VENDOR_voxels").decoded().err().unwrap().contains("VENDOR_voxels"));
    let mut card = Card::plain().requiring("KHR_texture_basisu");
    card.json["textures"][0] = json!({ "extensions": { "KHR_texture_basisu": { "source": 0 } } });
    assert!(card.decoded().err().unwrap().contains("KHR_texture_basisu"));
}

#[test]
fn cut_out_leaves_cover_as_much_from_afar_as_from_close_by() {
    let is_leaf = |x: u32, y: u32| talweg_core::hash_u32(y / 4 * 64 + x / 4).is_multiple_of(3);
    let leaves = RgbaImage::from_fn(256, 256, |x, y| if is_leaf(x, y) { Rgba([0, 255, 0, 255]) } else { Rgba([0; 4]) });
    let entities = r#"(name: "bush", model: (mesh: "card.glb", size: 40)), (name: "sun", sun: (azimuth: 180, elevation: 5, intensity: 0.6)),
        (name: "camera", camera: (target: (0, 20, 0), azimuth: 180, elevation: 0, distance: 900, field_of_view: 2, bloom: 0, tone_mapping: "none")),
        (name: "sky", sky: (environment: "black.png", haze: 1000000)),"#;
    let project = Project::small(&elevation("0.0"), entities);
    image::RgbImage::new(4, 2).save(project.path("black.png")).unwrap();
    let mut card = Card::new(&leaves);
    card.json["materials"][0]["alphaMode"] = "MASK".into();
    card.json["materials"][0]["pbrMetallicRoughness"]["metallicFactor"] = 0.into();
    project.write("card.glb", card.glb());
    let [near, far] = [256, 32].map(|side| {
        let picture = project.render(&format!("--size {side}x{side}"));
        let light = picture.pixels().map(|pixel| talweg_scene::Srgb::decode(f32::from(pixel[1]) / 255.0));
        light.sum::<f32>() / (side * side) as f32
    });
    assert!(near > 0.05 && (far / near - 1.0).abs() < 0.3, "{near} and {far}");
}

/// A white card with a material, and as its texture 1 an image of one colour.
fn card_with(material: Value, map: [u8; 3]) -> Project {
    let mut card = Card::new(&RgbaImage::from_pixel(2, 2, Rgba([255; 4])));
    let [red, green, blue] = map;
    let view =
        card.view(&encoded(&RgbaImage::from_pixel(2, 2, Rgba([red, green, blue, 255])), image::ImageFormat::Png));
    card.push("images", json!({ "bufferView": view }));
    card.push("textures", json!({ "source": 1 }));
    card.json["materials"][0] = material;
    let project = from_the_south("0.0", r#"(name: "card", model: (mesh: "card.glb", size: 40)),"#);
    project.write("card.glb", card.glb());
    project
}

#[test]
fn each_map_of_a_material_does_what_gltf_says() {
    let map = json!({ "index": 1 });
    let matt = json!({ "metallicFactor": 0 });
    let middle = |project: &Project, names: [&str; 3], flags: &str| {
        Passes::of(project, &format!("--size 33x33 {flags}")).at(names, 16, 16)
    };
    let rgb = ["R", "G", "B"];

    let glowing = card_with(json!({ "emissiveTexture": map, "emissiveFactor": [1, 0.5, 1] }), [255, 188, 0]);
    assert_near(&middle(&glowing, rgb, "--set sun.intensity=0"), &[1.0, 0.25, 0.0], 0.01);

    let bumpy = card_with(json!({ "pbrMetallicRoughness": matt, "normalTexture": map }), [166, 179, 238]);
    assert_near(&middle(&bumpy, ["N.X", "N.Y", "N.Z"], ""), &[0.3, 0.4, 0.866], 0.02);

    // Metal has no diffuse light, so a smooth one shows only what it mirrors.
    let [rough, metal] = [[0, 255, 0], [0, 30, 255]].map(|texel| {
        middle(&card_with(json!({ "pbrMetallicRoughness": { "metallicRoughnessTexture": map } }), texel), rgb, "")[0]
    });
    assert!(rough > 0.7 && metal < 0.05, "{rough} and {metal}");

    let [open, hidden] = [255, 64].map(|level| {
        let project = card_with(json!({ "pbrMetallicRoughness": matt, "occlusionTexture": map }), [level, 0, 0]);
        image::RgbImage::from_pixel(4, 2, image::Rgb([255; 3])).save(project.path("black.png")).unwrap();
        middle(&project, rgb, "--set sun.intensity=0")[0]
    });
    assert_near(&[hidden / open], &[0.25], 0.05);
}

#[test]
fn a_models_shader_gets_its_material_and_changes_only_that_model() {
    let project = card_with(json!({ "emissiveFactor": [0.5, 0, 0] }), [0; 3]);
    let other = r#"(name: "other", model: (mesh: "card.glb", size: 40, position: (45, 0))), (name: "card", shader: "card.wgsl","#;
    project.replace("scene.ron", r#"(name: "card","#, other);
    let shader = "fn model(m: ModelPoint) -> Finish { var own = m.finish; own.emission += vec3f(0.0, m.local.y, m.uv.x); return own; }";
    project.write("card.wgsl", shader);
    let passes = Passes::of(&project, "--size 201x101 --set sun.intensity=0");
    assert_near(&passes.at(["R", "G", "B"], 120, 30), &[0.5, 0.75, 0.75], 0.02);
    assert_near(&passes.at(["R", "G", "B"], 180, 30), &[0.5, 0.0, 0.0], 0.02);
    assert!(
        project.run("render . -o out.png --size 9x9 --set card.mesh=oak").succeeds().stderr.contains("takes no shader")
    );
}

proptest! {
    #![proptest_config(seeded(600))]

    #[test]
    fn a_damaged_model_is_read_or_refused(kind in 0..3_usize, place: prop::sample::Index, byte: u8) {
        let mut card = [Card::plain, packed_by_meshopt, packed_by_draco][kind]();
        *place.get_mut(&mut card.bytes) = byte;
        for mesh in decode(&card.glb()).unwrap_or_default() {
            prop_assert!(mesh.indices.iter().all(|&index| mesh.vertices[index as usize].position.is_finite()));
        }
    }
}
