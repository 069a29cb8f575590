//! The roster, by which a session with few facts tells at once which of many branches have a fact for each pattern.
//!
//! Each direct branch has a *seat*, which is one bit of a *panel*. A *layer* holds at most one pattern of each of the
//! panel's branches, all on one type. So a fact gives one set of seats for each layer of its type, and the branches that
//! may match are the intersection of a few such sets. That costs time in step with the number of branches, where the
//! trees do not, so a large rule base has no roster.

use std::ops::{BitAnd, BitOr, BitXor, Not};

use indexmap::IndexMap;
use smallvec::SmallVec;

use super::direct::{DirectPlan, StoreId};
use super::mesh::{Mesh, turns};
use super::rows::Restriction;
use super::{Alpha, BranchId, BranchPlan, Tuning};
use crate::eval::Compiler;
use crate::pattern::{Form, Pattern, PatternId};
use crate::value::{Heap, RecordId, Schema, TypeId};

/// Some seats of one panel.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Seats([u64; 4]);

impl Seats {
    pub(crate) const COUNT: usize = 256;

    #[inline(always)]
    pub(crate) fn only(seat: u8) -> Self {
        let mut seats = Self::default();
        seats.add(seat);
        seats
    }

    #[inline(always)]
    pub(crate) fn add(&mut self, seat: u8) {
        self.0[usize::from(seat / 64)] |= 1 << (seat % 64);
    }

    #[inline(always)]
    pub(crate) fn has(&self, seat: u8) -> bool {
        self.0[usize::from(seat / 64)] >> (seat % 64) & 1 == 1
    }

    #[inline(always)]
    pub(crate) fn is_empty(self) -> bool {
        self.0.into_iter().fold(0, BitOr::bitor) == 0
    }

    /// Takes out the first seat.
    #[inline(always)]
    pub(crate) fn pop(&mut self) -> Option<u8> {
        // Which word it is in is as good as random, so that is worked out without branching.
        let words = self.0.iter().enumerate().fold(0, |words, (place, &word)| words | u32::from(word != 0) << place);
        let place = words.trailing_zeros();
        let word = self.0.get_mut(place as usize)?;
        let seat = place * 64 + word.trailing_zeros();
        *word &= *word - 1;
        Some(seat as u8)
    }
}

macro_rules! word_by_word {
    ($($operator:ident $method:ident)*) => {$(
        impl $operator for Seats {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(std::array::from_fn(|place| self.0[place].$method(other.0[place])))
            }
        }
    )*};
}

word_by_word!(BitAnd bitand BitOr bitor BitXor bitxor);

impl Not for Seats {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        Self(self.0.map(Not::not))
    }
}

pub(crate) struct Roster {
    pub(crate) panels: Vec<Panel>,
    pub(crate) layers: Vec<Layer>,
    /// By type.
    pub(crate) entrances: Vec<Entrance>,
    /// By pattern, its layers and its seats in them.
    pub(crate) seats: Vec<SmallVec<[(u32, u8); 2]>>,
}

pub(crate) struct Panel {
    pub(crate) taken: Seats,
    /// By seat, the branch and the layer of each of its places.
    pub(crate) members: Vec<(BranchId, Box<[u32]>)>,
    /// The layers of the places that fill a match.
    pub(crate) needed: Vec<u32>,
}

#[derive(Default)]
pub(crate) struct Layer {
    pub(crate) taken: Seats,
    /// By seat.
    pub(crate) stores: Vec<StoreId>,
    /// Absent if meshes do not settle some pattern.
    meshes: Option<Box<[Mesh<Seats>]>>,
}

/// Where the facts of one type go.
pub(crate) struct Entrance {
    pub(crate) layers: Box<[u32]>,
    /// Whether the layers' meshes say all that anything needs to know of such a fact. If not, the trees are asked.
    pub(crate) is_sifted: bool,
}

impl Layer {
    /// The seats whose patterns a fact passes.
    #[inline(always)]
    pub(crate) fn sift(&self, heap: &Heap, record: RecordId) -> Seats {
        let meshes = self.meshes.as_deref().unwrap_or_default();
        meshes.iter().fold(self.taken, |seats, mesh| seats & mesh.passing(heap, record))
    }
}

/// What tells layers apart: the panel, the type, whether it fills a match, and how many like it the branch has had.
type Purpose = (usize, TypeId, bool, usize);

impl Roster {
    const MOST_PANELS: usize = 4;

    /// None for a rule base that would not gain by one.
    pub(super) fn new(
        compiler: &mut Compiler<'_>,
        (schema, form): (&Schema, &Form),
        alpha: &Alpha,
        branches: &[BranchPlan],
        tuning: Tuning,
    ) -> Option<Self> {
        let direct =
            || (0..).map(BranchId).zip(branches).filter_map(|(id, branch)| Some((id, branch.direct.as_ref()?)));
        let joining = direct().filter(|(_, plan)| plan.facts > 1).count();
        if joining < tuning.roster_from as usize || !(1..=Self::MOST_PANELS * Seats::COUNT).contains(&direct().count())
        {
            return None;
        }
        let mut draft = Draft { layers: IndexMap::new(), seats: vec![SmallVec::new(); form.patterns.len()] };
        let direct: Vec<_> = direct().collect();
        let panels =
            direct.chunks(Seats::COUNT).enumerate().map(|(panel, members)| draft.panel(panel, members)).collect();
        let Draft { mut layers, seats } = draft;
        for (layer, patterns) in layers.values_mut() {
            layer.meshes = meshes(compiler, patterns.iter().map(|&(seat, pattern)| (seat, &form[pattern])));
        }
        let entrance = |(ty, ..): (TypeId, _, _)| {
            let own = (0..).zip(layers.keys()).filter(|(_, purpose)| schema.extends(ty, purpose.1));
            let own: Box<[u32]> = own.map(|(layer, _)| layer).collect();
            let has_meshes = own.iter().all(|&layer| layers[layer as usize].0.meshes.is_some());
            Entrance { layers: own, is_sifted: has_meshes && alpha.intake(ty).is_plain() }
        };
        let entrances = schema.iter().map(entrance).collect();
        Some(Self { panels, layers: layers.into_values().map(|(layer, _)| layer).collect(), entrances, seats })
    }
}

struct Draft {
    /// Each with the pattern of each seat.
    layers: IndexMap<Purpose, (Layer, Vec<(u8, PatternId)>)>,
    seats: Vec<SmallVec<[(u32, u8); 2]>>,
}

impl Draft {
    fn panel(&mut self, number: usize, branches: &[(BranchId, &DirectPlan)]) -> Panel {
        let (mut taken, mut members) = (Seats::default(), Vec::new());
        for (&(branch, plan), seat) in branches.iter().zip(0..=u8::MAX) {
            taken.add(seat);
            members.push((branch, (0..plan.places.len()).map(|place| self.seat(number, seat, plan, place)).collect()));
        }
        let needed = (0..).zip(self.layers.keys()).filter(|&(_, &(panel, _, fills, _))| panel == number && fills);
        Panel { taken, members, needed: needed.map(|(layer, _)| layer).collect() }
    }

    /// Returns the layer that the place gets.
    fn seat(&mut self, panel: usize, seat: u8, plan: &DirectPlan, number: usize) -> u32 {
        let (place, fills) = (&plan.places[number], number < plan.facts);
        let earlier = &plan.places[if fills { 0 } else { plan.facts }..number];
        let entry = self.layers.entry((panel, place.ty, fills, earlier.iter().filter(|p| p.ty == place.ty).count()));
        let (index, (layer, patterns)) = (entry.index() as u32, entry.or_default());
        layer.taken.add(seat);
        layer.stores.resize(usize::from(seat) + 1, place.store);
        patterns.push((seat, place.pattern));
        self.seats[place.pattern.index()].push((index, seat));
        index
    }
}

/// None unless each pattern is one block, whose sets are ranges of codes of the fact's own fields.
fn meshes<'a>(
    compiler: &mut Compiler<'_>,
    patterns: impl Iterator<Item = (u8, &'a Pattern)>,
) -> Option<Box<[Mesh<Seats>]>> {
    let mut all = Vec::new();
    for (seat, pattern) in patterns {
        let [block] = pattern.region.blocks() else { return None };
        for (path, set) in block.sets() {
            let restriction = Restriction::new(compiler, path, set);
            let (field, codes) = restriction.as_ranges()?;
            all.extend(turns(field, codes, Seats::only(seat)));
        }
    }
    Some(Mesh::all(&mut all))
}
