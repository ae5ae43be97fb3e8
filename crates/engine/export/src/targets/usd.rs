//! OpenUSD, for Houdini, Maya and film work.

use super::{Dialog, EngineFile, Target, blender};
use crate::Content;

pub const TARGET: Target = Target {
    files: || {
        vec![
            EngineFile::new("terrain", "usda", Content::Mesh),
            EngineFile::new("albedo", "png", Content::Albedo),
            EngineFile::new("splat", "png", Content::Splat(0)),
            EngineFile::new("splat2", "png", Content::Splat(1)),
            EngineFile::new("stage", "usda", Content::Stage),
        ]
    },
    dialog: |_| Dialog { steps: vec!["Open stage.usda. It is in metres, with y up.".to_owned()], ..Dialog::default() },
    importer: |_| None,
    ..blender::NO_ENGINE
};
