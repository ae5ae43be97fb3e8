//! Results kept under the hash of their inputs.

use std::collections::HashMap;

use talweg_core::Key;

/// Keeps what the latest build used, and nothing older.
pub struct Cache<T> {
    entries: HashMap<Key, (T, bool)>,
}

impl<T> Default for Cache<T> {
    fn default() -> Self {
        Self { entries: HashMap::new() }
    }
}

impl<T: Clone> Cache<T> {
    pub fn get(&mut self, key: Key) -> Option<T> {
        let (value, is_used) = self.entries.get_mut(&key)?;
        *is_used = true;
        Some(value.clone())
    }

    pub fn insert(&mut self, key: Key, value: T) -> T {
        self.entries.insert(key, (value.clone(), true));
        value
    }

    pub fn get_or_try<E>(&mut self, key: Key, make: impl FnOnce() -> Result<T, E>) -> Result<T, E> {
        match self.get(key) {
            Some(value) => Ok(value),
            None => Ok(self.insert(key, make()?)),
        }
    }

    pub fn get_or(&mut self, key: Key, make: impl FnOnce() -> T) -> T {
        self.get(key).unwrap_or_else(|| self.insert(key, make()))
    }

    /// Drops what has not been asked for since the last sweep.
    pub fn sweep(&mut self) {
        self.entries.retain(|_, (_, is_used)| std::mem::take(is_used));
    }

    pub fn retain(&mut self, keep: impl Fn(&T) -> bool) {
        self.entries.retain(|_, (value, _)| keep(value));
    }
}
