//! The manual's reference pages and the C header, written from the declarations that they describe.

use std::fmt::Write;
use std::path::PathBuf;

use talweg_fields::{FieldInfo, Scale};
use talweg_scene::schema::{ComponentKind, Shape};
use talweg_shader::Chapter;

const NOTICE: &str = "<!-- Written by `cargo xtask generate` from the doc comments in the source. -->";

const ABOUT_FIELDS: &str = "\
A field is a number for each sample of the land. Each of these, each mask, and each other entity that gives one, can be:

- read by a shader, with [`@map(name)`](shaders.md);
- given to a setting that takes a mask, such as `hardness`, which holds it to between 0 and 1;
- shown, with `talweg render --view name` or the editor's Show;
- written, with [`talweg export --map name`](export.md).

A step of the stack sees a field as the steps before it have left the land. In `@map` and in a setting, a mask of the same
name wins. On the few devices that cannot filter 32-bit floats, `@map` gives half floats: three digits, up to 65,504.";

pub fn pages() -> anyhow::Result<[(PathBuf, String); 4]> {
    let docs = crate::root().join("docs");
    Ok([
        (docs.join("components.md"), components_page()?),
        (docs.join("fields.md"), fields_page()?),
        (docs.join("library.md"), library_page()?),
        crate::header::header()?,
    ])
}

pub fn write_all() -> anyhow::Result<()> {
    for (path, text) in pages()? {
        std::fs::write(path, text)?;
    }
    Ok(())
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
            let default = (field.default)();
            writeln!(page, "| `{}` | `{default}` | {range} | {} |", field.name, field.doc)?;
        }
    }
    Ok(page)
}

fn fields_page() -> anyhow::Result<String> {
    let mut page = format!(
        "# Fields\n\n{NOTICE}\n\n{ABOUT_FIELDS}\n\n| Field | Unit | Holds | Black to white |\n|---|---|---|---|\n"
    );
    for FieldInfo { name, doc, unit, scale } in FieldInfo::all() {
        let scale = match scale {
            Scale::Own => "lowest to highest".to_owned(),
            Scale::Logarithmic => "lowest to highest, on a log scale".to_owned(),
            Scale::FromZero => "0 to highest".to_owned(),
            Scale::Signed => "0 is mid grey".to_owned(),
            Scale::Fixed(black, white) => format!("{black} to {white}"),
        };
        writeln!(page, "| `{name}` | {unit} | {doc} | {scale} |")?;
    }
    Ok(page)
}

fn library_page() -> anyhow::Result<String> {
    let mut page = format!(
        "# Shader library\n\n{NOTICE}\n\nAll that a [shader](shaders.md) is given, and all that it can import.\n"
    );
    for Chapter { title, module, summary, items } in talweg_shader::reference() {
        let title = if module.is_some() { format!("`{title}`") } else { title };
        writeln!(page, "\n## {title}\n\n{summary}\n\n```wgsl,signatures\n{}\n```", items.join("\n\n"))?;
    }
    Ok(page)
}
