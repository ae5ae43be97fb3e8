//! Reading `@hints` out of a declaration's doc comment.

use std::ops::Range;

use talweg_core::suggestion;
use talweg_scene::schema::{FieldType, with_colour};
use talweg_scene::{Curve, Gradient, Srgb, Value};

use crate::link::Fault;

#[derive(Clone, Debug, PartialEq)]
pub enum TextureSource {
    Image {
        file: std::path::PathBuf,
        is_srgb: bool,
    },
    /// A folder with the images of one material.
    ImageSet(std::path::PathBuf),
    /// A mask entity or a built-in field, by name.
    Map(String),
}

const NAMES: [&str; 10] =
    ["range", "toggle", "choice", "colour", "group", "texture", "material", "map", "gradient", "curve"];

#[derive(Clone, Debug, PartialEq)]
pub enum Hint {
    Range(f64, f64),
    Toggle,
    Choice(Vec<String>),
    Colour(Srgb),
    Texture(TextureSource),
    Gradient(Gradient),
    Curve(Curve),
    /// The name of some agents, and a radius in metres.
    Near(String, f32),
    Entity(String),
}

#[derive(Default)]
pub struct Hints {
    /// The one hint that says what kind of control the parameter has, and that hint's byte range in the file.
    pub control: Option<(Hint, Range<usize>)>,
    pub group: Option<String>,
    /// For a member of a component.
    pub default: Option<Value>,
    pub tooltip: String,
    pub warnings: Vec<Fault>,
    /// The declaration's type, as it is written.
    type_name: String,
    /// A hint that only this kind of declaration takes.
    own_hint: Option<&'static str>,
}

impl Hints {
    pub fn read(
        text: &str,
        doc_lines: &[Range<usize>],
        type_name: &str,
        own_hint: Option<&'static str>,
    ) -> Result<Self, Fault> {
        let mut hints = Self { type_name: type_name.to_owned(), own_hint, ..Self::default() };
        let mut prose = String::new();
        for line in doc_lines {
            let mut at = line.start;
            while let Some(offset) = text[at..line.end].find('@') {
                let start = at + offset;
                prose.push_str(&text[at..start]);
                let starts_word = start == line.start || text[..start].ends_with([' ', '\t', ')']);
                let end = if starts_word { hints.read_one(text, start..line.end)? } else { None };
                match end {
                    Some(end) => at = end,
                    None => {
                        prose.push('@');
                        at = start + 1;
                    }
                }
            }
            prose.extend([&text[at..line.end], " "]);
        }
        hints.tooltip = prose.split_whitespace().collect::<Vec<_>>().join(" ");
        Ok(hints)
    }

    /// Reads the hint at the start of `bytes` and returns where it ends, or `None` if it is only prose.
    fn read_one(&mut self, text: &str, bytes: Range<usize>) -> Result<Option<usize>, Fault> {
        let rest = &text[bytes.start + 1..bytes.end];
        let typed = &rest[..rest.find(|c: char| !c.is_alphanumeric()).unwrap_or(rest.len())];
        let name = with_colour(&typed.to_lowercase());
        let mut end = bytes.start + 1 + typed.len();
        if !NAMES.contains(&name.as_str()) && self.own_hint != Some(&name) {
            let hint = suggestion(typed, NAMES.into_iter().chain(self.own_hint));
            if hint.ends_with('?') || text[end..].starts_with('(') {
                self.warnings.push((bytes.start..end, format!("`@{typed}` is not a hint{hint}")));
            }
            return Ok(None);
        }

        // On any other type, `@gradient` and `@curve` are prose, so that shaders older than these hints still compile.
        if let Some(wanted) =
            ["Gradient", "Curve"].into_iter().find(|ty| ty.eq_ignore_ascii_case(&name) && *ty != self.type_name)
        {
            self.warnings.push((bytes.start..end, format!("`@{typed}` goes on a `var<private> name: {wanted};`")));
            return Ok(None);
        }
        // On anything but a texture, `@material` is prose for the same reason.
        if name == "material" && !text[bytes.end..].split(';').next().is_some_and(|rest| rest.contains("texture_2d")) {
            self.warnings.push((bytes.start..end, format!("`@{typed}` goes on a `var name: texture_2d<f32>;`")));
            return Ok(None);
        }
        let is_bare = name != "toggle" && !text[end..bytes.end].trim_start().starts_with('(');
        if is_bare && !text[..bytes.start].trim_end().ends_with(['/', ')']) {
            self.warnings.push((bytes.start..end, format!("`@{typed}` has no `(` after it, and is taken as prose")));
            return Ok(None);
        }
        let mut inside = "";
        if let Some(list) = text[end..bytes.end].trim_start().strip_prefix('(').filter(|_| name != "toggle") {
            let close = unquoted(list).find(|&(_, c)| c == ')').map(|(at, _)| at);
            inside = &list[..close.ok_or((bytes.clone(), format!("`@{typed}(` needs a `)` on the same line")))?];
            end = bytes.end - list.len() + inside.len() + 1;
        }
        let whole = bytes.start..end;
        if name == "group" && !inside.trim().is_empty() {
            self.group = Some(inside.trim().trim_matches('"').to_owned());
        } else if name == "default" {
            self.default = Some(default_of(&arguments(inside)));
        } else {
            let hint = parse(&name, &arguments(inside)).map_err(|cause| (whole.clone(), cause))?;
            if self.control.replace((hint, whole.clone())).is_some() {
                return Err((whole, "a parameter takes one hint besides `@group`".to_owned()));
            }
        }
        Ok(Some(end))
    }
}

fn unquoted(text: &str) -> impl Iterator<Item = (usize, char)> {
    let mut is_quoted = false;
    text.char_indices().filter(move |&(_, c)| {
        is_quoted ^= c == '"';
        !is_quoted
    })
}

fn arguments(list: &str) -> Vec<&str> {
    let commas = unquoted(list).filter(|&(_, c)| c == ',').map(|(at, _)| at);
    let mut parts = Vec::new();
    let mut start = 0;
    for end in commas.chain([list.len()]) {
        let part = list[start..end].trim().trim_matches('"');
        if !part.is_empty() {
            parts.push(part);
        }
        start = end + 1;
    }
    parts
}

fn default_of(arguments: &[&str]) -> Value {
    let numbers: Result<Vec<f64>, _> =
        arguments.iter().map(|text| text.trim_end_matches(['f', 'u', 'i']).parse()).collect();
    let text = arguments.join(", ");
    numbers.map(Value::from_numbers).or(text.parse().map(Value::Bool)).unwrap_or(Value::Text(text))
}

/// Whether a doc comment has `@mark` as a word of its own.
pub fn has_mark(text: &str, doc_lines: &[Range<usize>], mark: &str) -> bool {
    let mut words = doc_lines.iter().flat_map(|line| text[line.clone()].split([' ', '\t', '\r', '(', '/']));
    words.any(|word| word.strip_prefix('@').is_some_and(|word| word.eq_ignore_ascii_case(mark)))
}

fn parse(name: &str, arguments: &[&str]) -> Result<Hint, String> {
    let number = |text: &str| {
        let parsed = text.trim_end_matches(['f', 'u', 'i']).parse::<f64>().ok();
        parsed.filter(|&number| (number as f32).is_finite()).ok_or_else(|| format!("`{text}` is not a number"))
    };
    let image = |file: &str, is_srgb| Hint::Texture(TextureSource::Image { file: file.into(), is_srgb });
    Ok(match (name, arguments) {
        ("range", [low, high]) => match (number(low)?, number(high)?) {
            (low, high) if low < high => Hint::Range(low, high),
            _ => return Err("a range goes from its lower end to its higher end".to_owned()),
        },
        ("toggle", []) => Hint::Toggle,
        ("choice", [_, ..]) => Hint::Choice(arguments.iter().map(|&choice| choice.to_owned()).collect()),
        ("colour", [hex]) => Hint::Colour(hex.parse()?),
        ("gradient", [_, ..]) => Hint::Gradient(Gradient::from_value(&stops(arguments, |hex| Ok(hex.into()))?)?),
        ("curve", []) => parse(name, &["0", "1"])?,
        ("curve", _) => Hint::Curve(Curve::from_value(&stops(arguments, |y| number(y).map(Value::Number))?)?),
        ("texture", [file]) => image(file, true),
        ("texture", [file, "data"]) => image(file, false),
        ("material", [folder]) => Hint::Texture(TextureSource::ImageSet((*folder).into())),
        ("map", [mask]) => Hint::Texture(TextureSource::Map((*mask).to_owned())),
        ("near", [agents, radius]) => match number(radius)? {
            radius if radius > 0.0 => Hint::Near((*agents).to_owned(), radius as f32),
            _ => return Err("the radius of `@near` is above 0".to_owned()),
        },
        ("entity", [entity]) => Hint::Entity((*entity).to_owned()),
        _ => {
            let example = match name {
                "near" => "@near(deer, 30)",
                "entity" => "@entity(gate)",
                "range" => "@range(0, 10)",
                "choice" => "@choice(summer, winter)",
                "colour" => "@colour(#85d534)",
                "texture" => "@texture(\"rock.png\")` or `@texture(\"bumps.png\", data)",
                "material" => "@material(\"rock\")",
                "map" => "@map(forest)",
                "gradient" => "@gradient(#2f5d3a, 0.6 #8c8377, #ffffff)",
                _ => "@group(Shape)",
            };
            return Err(format!("write this hint as `{example}`"));
        }
    })
}

/// Parses the stops of a gradient or curve. Each argument is a value, or a position and a value. Stops without a
/// position are spread evenly from 0 to 1.
fn stops(arguments: &[&str], read: impl Fn(&str) -> Result<Value, String>) -> Result<Value, String> {
    let mut stops = Vec::new();
    for (index, argument) in arguments.iter().enumerate() {
        let (position, value) = match argument.split_once(char::is_whitespace) {
            Some((position, value)) => (position.parse().map_err(|_| format!("`{position}` is not a number"))?, value),
            None => (index as f64 / (arguments.len() - 1).max(1) as f64, *argument),
        };
        stops.push(match read(value.trim())? {
            Value::Number(y) => Value::Vector(vec![position, y]),
            colour => Value::list_of([Value::Number(position), colour]),
        });
    }
    Ok(Value::list_of(stops))
}
