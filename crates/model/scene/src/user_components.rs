//! The components that users declare in WGSL, as a scene holds them.

use std::collections::BTreeMap;

use crate::Value;

/// The values that an entity gives to members, by component. They are kept whether or not a shader declares them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct UserComponents(pub BTreeMap<String, BTreeMap<String, Value>>);

impl UserComponents {
    /// Whether a key of an entity names a user's component.
    pub fn is_name(key: &str) -> bool {
        key.starts_with(|first: char| first.is_ascii_uppercase())
    }
}
