//! Agents as others see them before a step, and the words that tell each of its neighbours.

use glam::Vec2;
use rayon::prelude::*;
use talweg_fields::Domain;
use talweg_shader::{NEIGHBOUR_WORDS, Near, OWN_WORDS, ProcessLayout, Record};

use super::Population;
use super::tree::{Search, Tree};

/// The agents whose words lie together. It must match `contract/meeting.wgsl`.
const BLOCK: usize = 256;

pub struct Crowd {
    record: Record,
    ids: Vec<u32>,
    /// An `Agent` for each.
    records: Vec<u32>,
    tree: Tree,
}

impl Crowd {
    pub fn new(record: &Record, ids: Vec<u32>, records: Vec<u32>) -> Self {
        let position = record.floats("pos", 2).map_or(0, |member| member.offset_words);
        let places = records.chunks(record.stride_words).map(|agent| place_at(agent, position));
        Self { tree: Tree::new(places), record: record.clone(), ids, records }
    }

    fn agent(&self, index: usize) -> &[u32] {
        &self.records[index * self.record.stride_words..][..self.record.stride_words]
    }
}

fn place_at(agent: &[u32], offset: usize) -> Vec2 {
    Vec2::new(f32::from_bits(agent[offset]), f32::from_bits(agent[offset + 1]))
}

/// One `@near`, and whom it looks for.
struct Sight<'a> {
    near: &'a Near,
    crowd: &'a Crowd,
    is_own_kind: bool,
    /// For each word that is copied, where the other's `Agent` has it. It may lack one while its shader is being changed.
    offsets: Vec<Option<usize>>,
    position: usize,
    /// The size of a terrain that wraps.
    lap_meters: Option<Vec2>,
}

impl Sight<'_> {
    fn search(&self, from: Vec2, own_index: usize, corner_meters: Vec2, search: &mut Search) {
        let excluded = self.is_own_kind.then_some(own_index);
        let Some(lap) = self.lap_meters else {
            search.restart(self.near.radius_meters, excluded);
            return self.crowd.tree.search(from, search);
        };
        // From further off, the same agent would be seen both ways round.
        search.restart(self.near.radius_meters.min(0.4999 * lap.min_element()), excluded);
        let across = Vec2::select((from - corner_meters).cmplt(lap / 2.0), lap, -lap);
        for laps in [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE] {
            self.crowd.tree.search(from + laps * across, search);
        }
    }

    /// Writes what `search` has found at the start of `row`.
    fn describe(&self, from: Vec2, first_key: u32, search: &Search, row: &mut [u32]) {
        let mut moved = [0; 32];
        for (slot, words) in row.chunks_mut(NEIGHBOUR_WORDS + self.offsets.len()).take(self.near.count).enumerate() {
            let Some(found) = search.found.get(slot) else {
                words.fill(0);
                continue;
            };
            let mut agent = self.crowd.agent(found.index());
            if let Some(lap) = self.lap_meters {
                let place = place_at(agent, self.position);
                moved[..agent.len()].copy_from_slice(agent);
                moved[self.position..][..2]
                    .copy_from_slice(&(place + ((from - place) / lap).round() * lap).to_array().map(f32::to_bits));
                agent = &moved;
            }
            words[0] = first_key + slot as u32;
            words[1] = self.crowd.ids[found.index()];
            words[2] = found.distance().to_bits();
            for (word, offset) in words[NEIGHBOUR_WORDS..].iter_mut().zip(&self.offsets) {
                *word = offset.map_or(0, |offset| agent[offset]);
            }
        }
    }
}

/// What each agent is told before a step, as `contract/meeting.wgsl` reads it.
#[derive(Default)]
pub struct Meetings {
    pub words: Vec<u32>,
    words_each: usize,
    /// Each agent's words about its neighbours, before they are laid out in blocks.
    rows: Vec<u32>,
    row_of_agent: Vec<u32>,
}

impl Meetings {
    /// `places` are the agents' own. `crowds` has, for each `@near`, whom it looks for and whether they are these agents.
    pub fn fill(
        &mut self,
        layout: &ProcessLayout,
        population: &Population,
        places: [&[u32]; 2],
        crowds: &[Option<(&Crowd, bool)>],
        domain: &Domain,
    ) {
        let sight = |(near, (crowd, is_own_kind)): (_, (_, bool))| {
            let Crowd { record, .. }: &Crowd = crowd;
            let theirs = record.parts();
            let Near { copied, .. }: &Near = near;
            let offset_of = |part: &talweg_shader::Part| {
                theirs
                    .iter()
                    .find(|other| (&other.name, other.number) == (&part.name, part.number))
                    .map(|other| other.offset_words)
            };
            let position = record.floats("pos", 2).map_or(0, |member| member.offset_words);
            let lap_meters = domain.dims().wraps.then_some(domain.map.size_meters);
            Sight {
                near,
                crowd,
                is_own_kind,
                offsets: copied.parts().iter().map(offset_of).collect(),
                position,
                lap_meters,
            }
        };
        let nobody = Crowd::new(&layout.record, Vec::new(), Vec::new());
        let seen = (0..).map(|index| crowds.get(index).copied().flatten().unwrap_or((&nobody, false)));
        let sights: Vec<_> = layout.near.iter().zip(seen).map(sight).collect();
        self.words_each = layout.meeting_words();
        self.describe_neighbours(&sights, places, population.ids.len(), domain);
        self.words.resize(population.ids.len().next_multiple_of(BLOCK) * self.words_each, 0);
        let row_words = self.words_each - OWN_WORDS;
        self.words.par_chunks_mut(BLOCK * self.words_each).enumerate().for_each(|(block, words)| {
            let agents = block * BLOCK..population.ids.len().min((block + 1) * BLOCK);
            for (plane, own) in
                words.chunks_mut(BLOCK).zip([&population.ids, &population.claimed, &population.claimed_by])
            {
                plane[..agents.len()].copy_from_slice(&own[agents.clone()]);
            }
            if row_words == 0 {
                return;
            }
            // A loop that only copies lets the processor wait for many cache misses at once.
            let mut rows = Vec::with_capacity(BLOCK * row_words);
            for &row in &self.row_of_agent[agents] {
                rows.extend_from_slice(&self.rows[row as usize * row_words..][..row_words]);
            }
            for (word, plane) in words.chunks_mut(BLOCK).skip(OWN_WORDS).enumerate() {
                for (bits, row) in plane.iter_mut().zip(rows.chunks_exact(row_words)) {
                    *bits = row[word];
                }
            }
        });
    }

    /// Fills `rows`, in an order that keeps agents near each other together. Each search then finds in the cache most of
    /// what it reads, however large the crowd.
    fn describe_neighbours(&mut self, sights: &[Sight], places: [&[u32]; 2], count: usize, domain: &Domain) {
        let row_words = self.words_each - OWN_WORDS;
        if row_words == 0 {
            return;
        }
        let own_tree;
        let tree = if let Some(sight) = sights.iter().find(|sight| sight.is_own_kind) {
            &sight.crowd.tree
        } else {
            own_tree = Tree::new((0..count).map(|index| Vec2::from(places.map(|plane| f32::from_bits(plane[index])))));
            &own_tree
        };
        self.row_of_agent.resize(count, 0);
        for (point, row) in tree.points().iter().zip(0..) {
            self.row_of_agent[point.index as usize] = row;
        }
        self.rows.resize(count * row_words, 0);
        self.rows.par_chunks_mut(BLOCK * row_words).zip(tree.points().par_chunks(BLOCK)).for_each(|(rows, points)| {
            let mut first_word = 0;
            let mut first_key = 1;
            for sight in sights {
                let mut search = Search::new(sight.near.count);
                for (row, point) in rows.chunks_mut(row_words).zip(points) {
                    sight.search(point.xy, point.index as usize, domain.corner_meters(), &mut search);
                    sight.describe(point.xy, first_key, &search, &mut row[first_word..]);
                }
                first_word += sight.near.count * sight.near.words_each();
                first_key += sight.near.count as u32;
            }
        });
    }

    /// The neighbour of agent `index` that has this key: which `@near` it is of, its id and its distance.
    pub fn neighbour(&self, layout: &ProcessLayout, index: usize, key: u32) -> Option<(usize, u32, f32)> {
        let mut slot = (key as usize).checked_sub(1)?;
        let mut first = OWN_WORDS;
        for (number, near) in layout.near.iter().enumerate() {
            if slot < near.count {
                let word = |word| {
                    self.words[(index / BLOCK * self.words_each + first + slot * near.words_each() + word) * BLOCK
                        + index % BLOCK]
                };
                return (word(0) != 0).then(|| (number, word(1), f32::from_bits(word(2))));
            }
            slot -= near.count;
            first += near.count * near.words_each();
        }
        None
    }
}
