//! Naming a result by what went into it.

use std::hash::{Hash, Hasher};
use std::ops::Deref;
use std::sync::atomic::{AtomicU64, Ordering};

use xxhash_rust::xxh3::{Xxh3Default, xxh3_128};

/// A hash that is wide enough to stand for its inputs. Keys are comparable only between builds of the same sources.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key(u128);

impl std::fmt::Display for Key {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:032x}", self.0)
    }
}

impl Key {
    pub fn of_bytes(bytes: &[u8]) -> Self {
        Self(xxh3_128(bytes))
    }

    pub fn of(inputs: &(impl Hash + ?Sized)) -> Self {
        let mut hasher = Xxh3Default::new();
        inputs.hash(&mut hasher);
        Self(hasher.digest128())
    }

    /// A new key for something that no inputs describe, such as the state of a simulation.
    pub fn unique() -> Self {
        static COUNT: AtomicU64 = AtomicU64::new(1);
        Self(COUNT.fetch_add(1, Ordering::Relaxed).into())
    }
}

/// A value that is large or lives on the GPU. It hashes as its key, so a struct that holds one can derive `Hash`.
#[derive(Clone, Debug)]
pub struct Keyed<T> {
    pub key: Key,
    pub value: T,
}

impl<T> Hash for Keyed<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.key.hash(state);
    }
}

impl<T> Deref for Keyed<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T> Keyed<T> {
    /// Converts the value and keeps the key, so `convert` must depend on nothing but the value.
    pub fn map<U>(self, convert: impl FnOnce(T) -> U) -> Keyed<U> {
        Keyed { key: self.key, value: convert(self.value) }
    }
}

impl<T, E> Keyed<Result<T, E>> {
    pub fn transpose(self) -> Result<Keyed<T>, E> {
        Ok(Keyed { key: self.key, value: self.value? })
    }
}

/// Floats, or anything made of them, hashed and compared by their bits.
#[derive(Clone, Copy, Debug, Default)]
pub struct Bits<T>(pub T);

impl<T: bytemuck::Pod> PartialEq for Bits<T> {
    fn eq(&self, other: &Self) -> bool {
        bytemuck::bytes_of(&self.0) == bytemuck::bytes_of(&other.0)
    }
}

impl<T: bytemuck::Pod> Eq for Bits<T> {}

impl<T: bytemuck::Pod> Hash for Bits<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write(bytemuck::bytes_of(&self.0));
    }
}
