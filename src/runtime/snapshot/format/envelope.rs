//! Format 1. Every later release must read it, so what is written here may not change.
//!
//! Eight bytes of signature, the format in four bytes, the length of the body in eight, the body, and the CRC-32 of all
//! that in four. These numbers have their lowest byte first.

use super::objects::{Item, Kind, NamedType, Node, Objects};
use super::wire::{Flaw, Wire, enums, structs};
use super::{Part, SavedBranch, SavedChange, SavedFact, SavedMatch, SavedRule, Snapshot, SnapshotError};
use crate::value::{Access, Class};

/// The first byte is no text, so that no text file is taken for a snapshot.
const SIGNATURE: &[u8; 8] = b"\x89verete\n";
const FORMAT: u32 = 1;

structs! {
    Snapshot { objects, facts, globals, clock, focus, active_since, rules, labels }
    Objects { texts, types, nodes }
    NamedType { name, members }
    Node { kind, items }
    SavedFact { number, value, logical, changes }
    SavedChange { time, fields }
    SavedRule { name, branches }
    SavedBranch { place, outline, matches, lingering }
    SavedMatch { parts, waiting, supports }
}

enums! {
    Item {
        0 Null, 1 Bool(flag), 2 Char(unit), 3 Int(n), 4 Long(n), 5 Float(bits), 6 Double(bits), 7 Text(place),
        8 Date(days), 9 DateTime(seconds, nanos), 10 Constant(ty, member), 11 Node(place)
    }
    Kind {
        0 Record(ty), 1 Decimal(digits, scale), 2 Builder(text), 3 Array, 4 Sequence(class, access),
        5 Hashed(class, access, buckets), 6 Sorted(class, access), 7 Keys, 8 Values, 9 Entries, 10 Entry,
        11 Composite(class); but Transient
    }
    Access { 0 ReadOnly, 1 FixedSize, 2 Full }
    Part { 0 Fact(number), 1 Node(place), 2 Place(place) }
}

impl Wire for Class {
    fn write(&self, out: &mut Vec<u8>) {
        self.name().to_owned().write(out);
    }

    fn read(bytes: &mut &[u8]) -> Result<Self, Flaw> {
        let name = String::read(bytes)?;
        Self::ALL.iter().copied().find(|class| class.name() == name).ok_or("an object is of no known class")
    }
}

impl Snapshot {
    /// The snapshot as bytes, with a format number and a checksum.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut body = Vec::new();
        self.write(&mut body);
        let mut bytes = [SIGNATURE, &FORMAT.to_le_bytes()[..], &(body.len() as u64).to_le_bytes(), &body].concat();
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        bytes
    }

    /// Reads what [`Snapshot::to_bytes`] has written, in this release or an earlier one.
    ///
    /// # Errors
    /// If the bytes are no snapshot, or are cut short or damaged, or come from a later release.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, SnapshotError> {
        if !bytes.iter().zip(SIGNATURE).all(|(found, wanted)| found == wanted) {
            return Err(SnapshotError::NotASnapshot);
        }
        let mut rest = bytes;
        take::<8>(&mut rest)?;
        let found = u32::from_le_bytes(take(&mut rest)?);
        if found > FORMAT {
            return Err(SnapshotError::Newer { found, newest: FORMAT });
        }
        let length = usize::try_from(u64::from_le_bytes(take(&mut rest)?)).unwrap_or(usize::MAX);
        let mut body = rest.split_off(..length).ok_or(SnapshotError::Truncated)?;
        let checked = &bytes[..bytes.len() - rest.len()];
        if u32::from_le_bytes(take(&mut rest)?) != crc32fast::hash(checked) {
            return Err(SnapshotError::Damaged("its checksum is wrong"));
        }
        let snapshot = Self::read(&mut body).map_err(SnapshotError::Damaged)?;
        if !body.is_empty() || !rest.is_empty() {
            return Err(SnapshotError::Damaged("there are bytes after its end"));
        }
        snapshot.check_soundness().map_err(SnapshotError::Damaged)?;
        Ok(snapshot)
    }
}

fn take<const N: usize>(bytes: &mut &[u8]) -> Result<[u8; N], SnapshotError> {
    let (&taken, rest) = bytes.split_first_chunk().ok_or(SnapshotError::Truncated)?;
    *bytes = rest;
    Ok(taken)
}
