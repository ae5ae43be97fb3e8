//! The manual's reference pages, written from the declarations that they describe.

use std::fmt::Write;
use std::path::PathBuf;

use talweg_core::schema::{ComponentKind, Shape};
use talweg_shader::Chapter;

const NOTICE: &str = "<!-- Written by `cargo xtask generate` from the doc comments in the source. -->";

pub fn pages() -> anyhow::Result<[(PathBuf, String); 2]> {
    let docs = crate::root().join("docs");
    Ok([(docs.join("components.md"), components_page()?), (docs.join("library.md"), library_page()?)])
}

pub fn write_all() -> anyhow::Result<()> {
    pages()?.iter().try_for_each(|(path, text)| Ok(std::fs::write(path, text)?))
}

fn components_page() -> anyhow::Result<String> {
    let mut page =
        format!("# Components\n\n{NOTICE}\n\nEach entity of a [scene](scenes.md) has one or more of these. ");
    page += "A value outside its range is refused.\n";
    for kind in ComponentKind::all() {
        writeln!(
            page,
            "\n## `{}`\n\n{}\n\n| Field | Default | Range | Meaning |\n|---|---|---|---|",
            kind.name, kind.doc
        )?;
        for field in kind.fields {
            let range = match ((field.shape)(), field.range) {
                (Shape::Choice(choices), _) => choices.join(", "),
                (_, Some((low, high))) => format!("{low} to {high} {}", field.unit).trim_end().replace(" °", "°"),
                _ => String::new(),
            };
            writeln!(page, "| `{}` | `{}` | {range} | {} |", field.name, (field.default)(), field.doc)?;
        }
    }
    Ok(page)
}

fn library_page() -> anyhow::Result<String> {
    let mut page = format!(
        "# Shader library\n\n{NOTICE}\n\nAll that a [shader](shaders.md) is given, and all that it can import.\n"
    );
    for Chapter { module, summary, items } in talweg_shader::reference() {
        let title = module.map_or("Built in".to_owned(), |name| format!("`talweg::{name}`"));
        writeln!(page, "\n## {title}\n\n{summary}\n\n```wgsl,signatures\n{}\n```", items.join("\n\n"))?;
    }
    Ok(page)
}
