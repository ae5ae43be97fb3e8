//! Values that are kept for as long as their inputs stay the same.

use std::any::{Any, TypeId};
use std::collections::HashMap;
use std::hash::Hash;

use talweg_core::{Key, Keyed};
use talweg_gpu::{Gpu, LazyGpu};

struct Entry {
    value: Box<dyn Any + Send>,
    is_used: bool,
}

pub struct Memo {
    gpu: LazyGpu,
    entries: HashMap<Key, Entry>,
    /// How many values have been made in all.
    pub made_count: usize,
}

impl Memo {
    pub fn new(gpu: &LazyGpu) -> Self {
        Self { gpu: gpu.clone(), entries: HashMap::new(), made_count: 0 }
    }

    /// Returns the value for `inputs`, calling `make` if there is none yet. `make` may capture nothing, so it cannot
    /// use an input that the key has missed.
    pub fn compute<I, T, F>(&mut self, inputs: I, make: F) -> Keyed<T>
    where
        I: Hash,
        T: Clone + Send + 'static,
        F: FnOnce(I) -> T + 'static,
    {
        self.get_lazily(inputs, move |_, inputs| make(inputs))
    }

    /// Like `compute`, for what is made on the GPU. The plan must have seen to it that there is one.
    pub fn get<I, T, F>(&mut self, inputs: I, make: F) -> Keyed<T>
    where
        I: Hash,
        T: Clone + Send + 'static,
        F: FnOnce(&Gpu, I) -> T + 'static,
    {
        self.get_lazily(inputs, move |gpu, inputs| {
            make(gpu.opened().expect("the plan has called `Loader::gpu`"), inputs)
        })
    }

    pub(crate) fn get_lazily<I, T, F>(&mut self, inputs: I, make: F) -> Keyed<T>
    where
        I: Hash,
        T: Clone + Send + 'static,
        F: FnOnce(&LazyGpu, I) -> T + 'static,
    {
        const { assert!(size_of::<F>() == 0, "pass what the closure captures as its inputs") };
        let key = Key::of(&(TypeId::of::<F>(), &inputs));
        let entry = self.entries.entry(key).or_insert_with(|| {
            self.made_count += 1;
            Entry { value: Box::new(make(&self.gpu, inputs)), is_used: true }
        });
        entry.is_used = true;
        Keyed { key, value: entry.value.downcast_ref::<T>().expect("one closure gives one type").clone() }
    }

    /// Drops what has not been asked for since the last sweep.
    pub fn sweep(&mut self) {
        self.entries.retain(|_, entry| std::mem::take(&mut entry.is_used));
    }
}
