//! The alternating bit protocol as a Petri net, over four kinds of channel.
//!
//! Places ending in 1 belong to the round with bit 0, and those ending in 2 to the round with bit 1. The sender goes
//! from A (ready) by W (waiting) to E (acknowledged), and the receiver from B (expecting) by C (accepted) to D
//! (answered). M is a message in transit, and K an acknowledgement.

use verete::net::{BuildError, Builder, Net};

/// Each kind adds to the one before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Channel {
    Lossless,
    /// Frames may vanish.
    Lossy,
    /// The sender repeats itself, and each direction holds one frame.
    Retransmitting,
    /// Each direction holds one frame of each bit, so a new frame can overtake an old one.
    Reordering,
}

pub fn protocol(channel: Channel) -> Result<Net, BuildError> {
    let rooms: &[&str] = match channel {
        Channel::Lossless | Channel::Lossy => &[],
        Channel::Retransmitting => &["MFree", "KFree"],
        Channel::Reordering => &["M1Free", "M2Free", "K1Free", "K2Free"],
    };
    let mut net = Net::builder(format!("abp-{channel:?}").to_lowercase());
    for round in [1, 2] {
        for letter in "AMBWCEKD".chars() {
            net = net.place(format!("{letter}{round}"), u32::from(round == 1 && "AB".contains(letter)));
        }
        net = add_round(net, channel, round);
    }
    rooms.iter().fold(net, |net, room| net.place(*room, 1)).build()
}

/// In the table, `#` is this round and `'` the other; `?` is this round's bit, and `!` the other's.
fn add_round(mut net: Builder, channel: Channel, round: u32) -> Builder {
    let table = [
        (Channel::Lossless, "Tr#1", "A#", "M# W#", "send message ?"),
        (Channel::Lossless, "Tr#2", "M# B#", "C#", "accept message ?"),
        (Channel::Lossless, "Tr#3", "C#", "K# D#", "send ack ?"),
        (Channel::Lossless, "Tr#4", "W# K#", "E#", "receive ack ?"),
        (Channel::Lossless, "Tr#5", "E#", "A'", "sender turns to bit !"),
        (Channel::Lossless, "Tr#6", "D#", "B'", "receiver turns to bit !"),
        (Channel::Lossy, "LoseM#", "M#", "", "lose message ?"),
        (Channel::Lossy, "LoseK#", "K#", "", "lose ack ?"),
        (Channel::Retransmitting, "Resend#", "W#", "W# M#", "time out, send message ? again"),
        (Channel::Retransmitting, "Reack#", "M# B'", "B' K#", "drop duplicate message ?, ack it again"),
        (Channel::Retransmitting, "DropK#", "K# W'", "W'", "drop stale ack ?"),
    ];
    let fill = |text: &str| {
        let marks = [('#', round), ('\'', 3 - round), ('?', round - 1), ('!', 2 - round)];
        marks.iter().fold(text.to_owned(), |text, (mark, number)| text.replace(*mark, &number.to_string()))
    };
    // A frame takes room in the channel when it is sent, and gives it back when it is received or lost.
    let with_room = |places: &str, opposite: &str| {
        let frames = opposite.split_whitespace().filter(|place| place.starts_with(['M', 'K']));
        let rooms = frames.filter_map(|frame| match channel {
            Channel::Lossless | Channel::Lossy => None,
            Channel::Retransmitting => Some(format!(" {}Free", &frame[..1])),
            Channel::Reordering => Some(format!(" {frame}Free")),
        });
        fill(&(places.to_owned() + &rooms.collect::<String>()))
    };
    for (_, id, inputs, outputs, meaning) in table.into_iter().filter(|row| row.0 <= channel) {
        let sides = [with_room(inputs, outputs), with_room(outputs, inputs)];
        let [inputs, outputs] = sides.each_ref().map(|side| side.split_whitespace().collect::<Vec<_>>());
        net = net.transition(fill(id), &inputs, &outputs).named(fill(meaning));
    }
    net
}
