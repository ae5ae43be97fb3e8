//! Well-known text, in which `.prj` files and the EPSG dataset describe coordinate systems.
//!
//! The OGC's two versions and ESRI's dialect differ in their keywords but share one syntax.

/// The deepest nesting that is parsed. Real definitions nest about six deep.
const MAX_DEPTH: usize = 32;

/// One node of well-known text: `KEYWORD[value, CHILD[...], ...]`.
#[derive(Clone, Debug, Default)]
pub struct Node {
    keyword: String,
    values: Vec<String>,
    children: Vec<Node>,
}

impl Node {
    /// Returns a nameless root over all that the text holds, since ESRI writes a vertical system after the horizontal
    /// one.
    pub fn parse(text: &str) -> Option<Self> {
        let mut open = vec![Self::default()];
        let mut word = String::new();
        let mut is_quoted = false;
        for c in text.chars() {
            match c {
                '"' => is_quoted = !is_quoted,
                _ if is_quoted => word.push(c),
                '[' | '(' if open.len() == MAX_DEPTH => return None,
                '[' | '(' => open.push(Self { keyword: std::mem::take(&mut word).to_uppercase(), ..Self::default() }),
                ',' | ']' | ')' => {
                    if !word.is_empty() {
                        open.last_mut()?.values.push(std::mem::take(&mut word));
                    }
                    if c != ',' {
                        let closed = open.pop()?;
                        open.last_mut()?.children.push(closed);
                    }
                }
                _ if c.is_whitespace() => {}
                _ => word.push(c),
            }
        }
        open.pop().filter(|root| open.is_empty() && !root.children.is_empty())
    }

    pub fn name(&self) -> &str {
        self.values.first().map_or("", String::as_str)
    }

    pub fn number(&self, index: usize) -> Option<f64> {
        self.values.get(index)?.parse().ok()
    }

    pub fn children<'a>(&'a self, keywords: &[&str]) -> impl Iterator<Item = &'a Self> {
        self.children.iter().filter(|child| keywords.contains(&child.keyword.as_str()))
    }

    /// The first node at any depth with one of these keywords.
    pub fn find(&self, keywords: &[&str]) -> Option<&Self> {
        self.children(keywords).next().or_else(|| self.children.iter().find_map(|child| child.find(keywords)))
    }

    /// The size in metres or radians of the node's own unit, or else of the unit of its first axis.
    pub fn unit(&self) -> Option<f64> {
        match self.children(&["UNIT", "LENGTHUNIT", "ANGLEUNIT"]).next() {
            Some(unit) => unit.number(1),
            None => self.children(&["AXIS"]).next()?.unit(),
        }
    }

    pub fn epsg_code(&self) -> Option<u16> {
        let authority = self.children(&["AUTHORITY", "ID"]).find(|node| node.name().eq_ignore_ascii_case("EPSG"))?;
        authority.values.get(1)?.parse().ok()
    }

    pub fn of_epsg(code: u16) -> Option<Self> {
        Self::parse(epsg_utils::epsg_to_wkt2(code.into()).ok()?)
    }

    /// A datum, conversion or the like by its own code. The dataset has these only within the systems that use them.
    pub fn part_of_epsg(keywords: &[&str], code: u16) -> Option<Self> {
        let id = format!(r#"ID["EPSG",{code}]"#);
        let systems = (1..i16::MAX).filter_map(|system| epsg_utils::epsg_to_wkt2(system.into()).ok());
        systems
            .filter(|text| text.contains(&id))
            .find_map(|text| Self::parse(text)?.find(keywords).filter(|part| part.epsg_code() == Some(code)).cloned())
    }

    /// Wraps `child` in a nameless root, such as `parse` gives.
    pub fn holding(child: Self) -> Self {
        Self { children: vec![child], ..Self::default() }
    }

    pub fn projected(&self) -> Option<&Self> {
        self.find(&["PROJCS", "PROJCRS", "PROJECTEDCRS"])
    }

    pub fn geographic(&self) -> Option<&Self> {
        self.find(&["GEOGCS", "GEOGCRS", "GEOGRAPHICCRS", "GEODCRS"])
    }

    pub fn vertical(&self) -> Option<&Self> {
        self.find(&["VERT_CS", "VERTCS", "VERTCRS", "VERTICALCRS"])
    }
}
