//! Skips a value as `IgnoredAny` does, and refuses one that lies too deep.
//!
//! `ron`'s own limit counts most brackets twice and `Some` once, so no setting of it stops where `ron2` does.

use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};
use talweg_core::limits::RON_NESTING;

/// How deeply a value is nested.
#[derive(Clone, Copy)]
pub struct Depth(usize);

impl Depth {
    pub const OUTERMOST: Self = Self(1);

    fn deeper(self) -> Self {
        Self(self.0 + 1)
    }
}

impl<'de> DeserializeSeed<'de> for Depth {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, value: D) -> Result<(), D::Error> {
        if self.0 > RON_NESTING {
            return Err(Error::custom(format_args!("values are nested past the limit of {RON_NESTING}")));
        }
        value.deserialize_ignored_any(self)
    }
}

macro_rules! skip {
    ($($visit:ident($($scalar:ty)?)),*) => {
        $(fn $visit<E>(self $(, _: $scalar)?) -> Result<(), E> {
            Ok(())
        })*
    };
}

impl<'de> Visitor<'de> for Depth {
    type Value = ();

    fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("a value")
    }

    skip!(visit_unit(), visit_none(), visit_bool(bool), visit_str(&str), visit_bytes(&[u8]));
    skip!(visit_i64(i64), visit_u64(u64), visit_f64(f64));

    fn visit_some<D: Deserializer<'de>>(self, value: D) -> Result<(), D::Error> {
        self.deeper().deserialize(value)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        while items.next_element_seed(self.deeper())?.is_some() {}
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<(), A::Error> {
        while entries.next_entry_seed(self.deeper(), self.deeper())?.is_some() {}
        Ok(())
    }
}
