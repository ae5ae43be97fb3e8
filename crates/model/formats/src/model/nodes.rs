//! Where a scene's nodes put their meshes.

use std::collections::{HashMap, HashSet};

use glam::{Mat4, Quat, Vec3, Vec4, Vec4Swizzles};

use super::accessor::AccessorReader;
use super::schema::{Document, Node, item};

const MAX_NODES: usize = 100_000;

pub struct PlacedNodes<'a> {
    /// The visible nodes, each with the matrix from its space to the model's.
    pub visible: Vec<(&'a Node, Mat4)>,
    /// The matrix of every node in the scene, hidden or not, by the node's index.
    matrices: HashMap<usize, Mat4>,
}

impl<'a> PlacedNodes<'a> {
    pub fn of(document: &'a Document) -> Result<Self, String> {
        let mut placed = Self { visible: Vec::new(), matrices: HashMap::new() };
        let mut pending: Vec<_> = roots_of(document).into_iter().map(|index| (index, Mat4::IDENTITY, true)).collect();
        let mut found_count = pending.len();
        while let Some((index, model_from_parent, is_parent_visible)) = pending.pop() {
            let node = item(&document.nodes, index, "node")?;
            found_count += node.children.len();
            if found_count > MAX_NODES {
                return Err(format!("its nodes form a loop, or number more than the limit of {MAX_NODES}"));
            }
            let matrix = model_from_parent * node.parent_from_node();
            let is_visible = is_parent_visible
                && node.extensions.visibility.as_ref().and_then(|extension| extension.visible) != Some(false);
            pending.extend(node.children.iter().map(|&child| (child, matrix, is_visible)));
            placed.matrices.insert(index, matrix);
            if is_visible {
                placed.visible.push((node, matrix));
            }
        }
        Ok(placed)
    }

    /// Each joint's matrix from a skinned mesh's space to the model's. There are none if the scene leaves a joint out.
    pub fn joints_of(&self, node: &Node, reader: &mut AccessorReader) -> Result<Vec<Mat4>, String> {
        let Some(skin) = node.skin else { return Ok(Vec::new()) };
        let skin = item(&reader.container.document.skins, skin, "skin")?;
        reader.spend(16 * skin.joints.len())?;
        let joints: Option<Vec<_>> = skin.joints.iter().map(|joint| self.matrices.get(joint).copied()).collect();
        let mut joints = joints.unwrap_or_default();
        if let Some(index) = skin.inverse_bind_matrices {
            for (joint, joint_from_mesh) in joints.iter_mut().zip(reader.read(index)?.numbers.as_chunks().0) {
                *joint *= Mat4::from_cols_array(joint_from_mesh);
            }
        }
        Ok(joints)
    }
}

/// The root nodes of the default scene, or else of the first scene that has any. A library of meshes has no scene, and
/// all its nodes count.
fn roots_of(document: &Document) -> Vec<usize> {
    let mut scenes = document.scenes.get(document.scene).into_iter().chain(&document.scenes);
    if let Some(scene) = scenes.find(|scene| !scene.nodes.is_empty()) {
        return scene.nodes.clone();
    }
    let children: HashSet<_> = document.nodes.iter().flat_map(|node| &node.children).collect();
    (0..document.nodes.len()).filter(|index| !children.contains(index)).collect()
}

impl Node {
    fn parent_from_node(&self) -> Mat4 {
        match &self.matrix {
            Some(columns) => Mat4::from_cols_array(columns),
            None => composed(
                self.scale.map_or(Vec3::ONE, Vec3::from),
                self.rotation.map_or(Vec4::W, Vec4::from),
                self.translation.into(),
            ),
        }
    }

    /// The matrix from each instance of the node's mesh to the node's space. Without instancing there is one.
    pub fn instances(&self, reader: &mut AccessorReader) -> Result<Vec<Mat4>, String> {
        let Some(instancing) = &self.extensions.instancing else { return Ok(vec![Mat4::IDENTITY]) };
        let mut read = |name: &str| match instancing.attributes.get(name) {
            Some(&index) => reader.read(index).map(|elements| elements.vectors(Vec4::ZERO)),
            None => Ok(Vec::new()),
        };
        let scales = read("SCALE")?;
        let rotations = read("ROTATION")?;
        let translations = read("TRANSLATION")?;
        let instance = |at: usize| {
            let scale = scales.get(at).map_or(Vec3::ONE, |scale| scale.xyz());
            let translation = translations.get(at).map_or(Vec3::ZERO, |translation| translation.xyz());
            composed(scale, rotations.get(at).copied().unwrap_or(Vec4::W), translation)
        };
        Ok((0..scales.len().max(rotations.len()).max(translations.len()).max(1)).map(instance).collect())
    }
}

/// Composes a transform. It normalises `quaternion`, since one that was stored in few bits is not quite of unit length.
fn composed(scale: Vec3, quaternion: Vec4, translation: Vec3) -> Mat4 {
    Mat4::from_scale_rotation_translation(scale, Quat::from_vec4(quaternion.normalize_or(Vec4::W)), translation)
}
