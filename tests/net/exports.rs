//! Exports mean the same net, whatever its ids hold.

use std::process::{Command, Stdio};

use verete::RuleBase;
use verete::net::{Net, Notation, Rules, Trail};

use crate::plain::bounded_nets;
use crate::protocol::{Channel, protocol};

const AWKWARD_IDS: [&str; 4] = ["a\"b\\", "<script>&amp;</text>", "x) (exit) ; end", "1 é $p0 \\u0022"];

/// A ring of transitions and places with awkward ids, round which one token runs.
fn awkward() -> Net {
    let add = |net: verete::net::Builder, n: usize| {
        let [here, next] = [n, (n + 1) % 4].map(|n| format!("{} p", AWKWARD_IDS[n]));
        net.place(&here, u32::from(n == 0)).transition(AWKWARD_IDS[n], &[&here], &[&next])
    };
    (0..4).fold(Net::builder("]]> \" -->"), add).build().unwrap()
}

fn nets(count: usize) -> impl Iterator<Item = Net> {
    let fixed = [awkward(), protocol(Channel::Lossy).unwrap(), protocol(Channel::Retransmitting).unwrap()];
    fixed.into_iter().chain(bounded_nets(count).map(|(_, _, plain, _)| plain.build()))
}

/// Another engine's firings must be a run of the net, which ends early only in a dead marking.
fn assert_is_run(net: &Net, fired: Vec<String>, wanted: usize) {
    let replay = Rules::new(net).replay(&Trail::new("run", &fired));
    assert_eq!(replay.error, None, "{net:?}");
    assert!(fired.len() == wanted || replay.dead, "stopped after {fired:?} in {net:?}");
}

#[test]
fn pnml_reads_back_as_the_same_net() {
    for net in nets(50) {
        assert_eq!(Net::read(Notation::Pnml, "net", net.to_pnml().as_bytes()).unwrap().net, net);
    }
}

#[test]
fn pnml_ids_are_distinct_xml_names() {
    let clashing = Net::builder("a").place("a", 1).place("a b", 0).place("a_b", 0).transition("a", &["a"], &["a b"]);
    let name = regex::Regex::new(r"^[A-Za-z_][A-Za-z0-9._-]*$").unwrap();
    for net in [awkward(), clashing.build().unwrap()] {
        let (pnml, mut seen) = (net.to_pnml(), std::collections::HashSet::new());
        for id in roxmltree::Document::parse(&pnml).unwrap().descendants().filter_map(|node| node.attribute("id")) {
            assert!(name.is_match(id) && seen.insert(id.to_owned()), "{id} in {pnml}");
        }
        assert_eq!(Net::read(Notation::Pnml, "net", pnml.as_bytes()).unwrap().net, net);
    }
}

#[test]
fn pictures_keep_ids_as_text() {
    let picture = awkward().picture();
    let svg = picture.to_svg().unwrap();
    let document = roxmltree::Document::parse(&svg).unwrap();
    for id in AWKWARD_IDS {
        assert!(document.descendants().any(|node| node.has_tag_name("text") && node.text() == Some(id)), "{id}");
    }
    let graph = Net::read(Notation::Dot, "net", picture.to_dot().as_bytes()).unwrap().net;
    assert_eq!((graph.places().len(), graph.transitions().len()), (8, 8));
}

#[test]
fn every_net_can_be_drawn_or_is_too_large() {
    for net in nets(10).chain([Net::builder("empty").build().unwrap()]) {
        let svg = net.picture().to_svg().unwrap();
        assert_eq!(svg.matches("<ellipse").count(), net.places().len());
        assert!(!svg.contains("NaN"));
    }
    let large = (0..400).fold(Net::builder("large"), |net, n| net.place(format!("p{n}"), 0)).build().unwrap();
    assert!(large.picture().to_svg().is_err());
}

#[test]
fn what_the_exported_drl_fires_is_a_run_of_the_net() {
    const FIRINGS: usize = 30;
    for net in nets(20) {
        let mut session = RuleBase::builder().source("net.drl", net.to_drl()).unverified().build().unwrap().session();
        session.fire(1).unwrap();
        let (sender, fired) = std::sync::mpsc::channel();
        session.listen(move |event| {
            if let verete::Event::Firing(firing) = event {
                sender.send(firing.rule().to_owned()).unwrap();
            }
        });
        session.fire(FIRINGS as u64).unwrap();
        assert_is_run(&net, fired.try_iter().collect(), FIRINGS);
    }
}

#[test]
#[ignore = "needs CLIPS"]
fn what_clips_fires_is_a_run_of_the_net() {
    const FIRINGS: usize = 200;
    let folder = tempfile::tempdir().unwrap();
    for (seed, net) in nets(60).enumerate() {
        let commands =
            format!("(load* \"net.clp\")\n(set-strategy random)\n(seed {seed})\n(reset)\n(run {FIRINGS})\n(exit)\n");
        std::fs::write(folder.path().join("net.clp"), net.to_clips()).unwrap();
        std::fs::write(folder.path().join("run.bat"), commands).unwrap();
        let mut clips = Command::new("clips");
        let output = clips.args(["-f2", "run.bat"]).current_dir(folder.path()).stdin(Stdio::null()).output();
        let text = String::from_utf8(output.expect("clips is installed").stdout).unwrap();
        let fired: Vec<String> = text.lines().filter_map(|line| line.strip_prefix("fire ")).map(String::from).collect();
        if net.id() == "abp-retransmitting" {
            assert!(fired.iter().any(|id| id == "Tr25"), "the protocol makes no progress: {fired:?}");
        }
        assert_is_run(&net, fired, FIRINGS);
    }
}
