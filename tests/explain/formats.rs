//! The bytes of a snapshot: those of earlier releases, and those that are not right.

use verete::{Data, Session, Snapshot, SnapshotError};

use crate::{facts, fire, load, save};

const RULES: &str = include_str!("data/format-1.drl");
/// Written once. Every release must open it, so it is never written again.
const FORMAT_1: &[u8] = include_bytes!("data/format-1.snapshot");

fn after_three_firings() -> Session {
    let mut session = load(RULES).session();
    session.set_global("everything", Data::List(Vec::new())).unwrap();
    session.fire(3).unwrap();
    session
}

#[test]
fn format_1_opens_and_goes_on_as_a_session_that_was_never_saved() {
    let mut session = after_three_firings();
    let snapshots = [Snapshot::from_bytes(FORMAT_1).unwrap(), save(&mut after_three_firings())];
    let before = facts(&session);
    let expected = (fire(&mut session), facts(&session));
    assert_eq!(expected.0[1..3], ["true", "true 2"]);
    assert_eq!(expected.1.iter().filter(|fact| fact.starts_with("Marked")).count(), 1);
    for snapshot in snapshots {
        let mut restored = load(RULES).restore(&snapshot).unwrap();
        assert_eq!(facts(&restored), before);
        assert_eq!((fire(&mut restored), facts(&restored)), expected);
    }
}

#[test]
fn bytes_that_are_not_right_are_typed_errors() {
    for length in 0..FORMAT_1.len() {
        assert!(matches!(Snapshot::from_bytes(&FORMAT_1[..length]), Err(SnapshotError::Truncated)), "{length}");
    }
    let with = |place: usize, byte| {
        let mut bytes = FORMAT_1.to_vec();
        bytes[place] = byte;
        Snapshot::from_bytes(&bytes)
    };
    for (place, byte) in FORMAT_1.iter().enumerate().skip(20) {
        assert!(matches!(with(place, byte ^ 1), Err(SnapshotError::Damaged(_))), "{place}");
    }
    assert!(matches!(with(8, 2), Err(SnapshotError::Newer { found: 2, newest: 1, .. })));
    assert!(matches!(Snapshot::from_bytes(b"{}"), Err(SnapshotError::NotASnapshot)));
    assert!(matches!(Snapshot::from_bytes(&[FORMAT_1, b"\n"].concat()), Err(SnapshotError::Damaged(_))));
}

#[test]
fn a_decimal_that_no_session_can_hold_is_damage() {
    let [mut bytes, other] = [99_999, 99_998].map(|scale| {
        let action = format!("insert(new P(java.math.BigDecimal.ONE.movePointLeft({scale})));");
        let mut session =
            load(&format!("declare P d : java.math.BigDecimal end rule r when then {action} end")).session();
        fire(&mut session);
        session.snapshot().unwrap().to_bytes()
    });
    assert!(Snapshot::from_bytes(&bytes).is_ok());
    let scale = bytes.iter().zip(&other).position(|(ours, theirs)| ours != theirs).unwrap();
    bytes[scale + 2] = 0x7f;
    bytes.truncate(bytes.len() - 4);
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    assert!(matches!(Snapshot::from_bytes(&bytes), Err(SnapshotError::Damaged(_))));
}

#[test]
fn damage_that_the_checksum_misses_causes_no_panic() {
    let (rules, end) = (load(RULES), FORMAT_1.len() - 4);
    let (mut random, mut outcomes) = (fastrand::Rng::with_seed(1), [0; 2]);
    for _ in 0..4000 {
        let mut bytes = FORMAT_1[..end].to_vec();
        bytes[random.usize(20..end)] = if random.bool() { random.u8(..16) } else { random.u8(..) };
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        let restored = Snapshot::from_bytes(&bytes).and_then(|snapshot| rules.restore(&snapshot));
        let went_on = restored.is_ok_and(|mut session| session.fire_all().is_ok() && !facts(&session).is_empty());
        outcomes[usize::from(went_on)] += 1;
    }
    assert!(outcomes.iter().all(|&count| count > 100), "{outcomes:?}");
}
