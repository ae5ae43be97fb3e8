//! The C interface's header, written from its source.

use std::path::PathBuf;

use cbindgen::{Builder, Config, DocumentationStyle, EnumConfig, Language, RenameRule, Style};

use crate::root;

pub fn header() -> anyhow::Result<(PathBuf, String)> {
    let config = Config {
        language: Language::C,
        header: Some("// Talweg's C interface; see docs/c.md. Written by `cargo xtask generate`.".to_owned()),
        include_guard: Some("TALWEG_H".to_owned()),
        no_includes: true,
        sys_includes: ["stdbool.h", "stddef.h", "stdint.h"].map(str::to_owned).into(),
        cpp_compat: true,
        usize_is_size_t: true,
        style: Style::Type,
        documentation_style: DocumentationStyle::C99,
        line_length: 120,
        tab_width: 4,
        enumeration: EnumConfig { rename_variants: RenameRule::QualifiedScreamingSnakeCase, ..EnumConfig::default() },
        ..Config::default()
    };
    let mut text = Vec::new();
    Builder::new().with_config(config).with_src(root().join("crates/hosts/c/src/lib.rs")).generate()?.write(&mut text);
    Ok((root().join("include/talweg.h"), String::from_utf8(text)?))
}
