//! On seeded random nets, the rule network, the packed search and each reduction agree with the plain definitions.
//!
//! `VERETE_TEST_SCALE=100` runs a hundred times as many.

use verete::net::{Check, Net, Report, Rules, Trail, Verdict};

use crate::plain::{Graph, Logic, PlainNet, Tokens, bounded_nets};

fn ids(transitions: impl Iterator<Item = usize>) -> Option<Vec<String>> {
    Some(transitions.map(|transition| format!("t{transition}")).collect())
}

fn verdicts(report: &Report) -> Vec<Verdict> {
    report.properties.iter().map(|property| property.verdict).collect()
}

#[test]
fn the_rule_network_and_the_packed_search_enable_the_same_transitions() {
    for (seed, _, plain, _) in bounded_nets(30) {
        let net = plain.build();
        let mut simulation = Rules::new(&net).simulate().unwrap();
        simulation.seed(seed);
        let mut tokens = plain.initial.clone();
        let mut check = Check::new(&net).full();
        for _ in 0..12 {
            let enabled: Vec<String> = simulation.enabled().unwrap().iter().map(|it| it.id.clone()).collect();
            assert_eq!(
                (plain.tokens(&simulation.marking()), &enabled),
                (tokens.clone(), &plain.enabled(&tokens)),
                "{seed}"
            );
            let here = tokens.iter().enumerate().map(|(place, tokens)| format!("p{place} == {tokens}"));
            let negation = |id: &String| if enabled.contains(id) { "" } else { "!" };
            let exactly = net.transitions().iter().map(|it| format!("{}fireable({})", negation(&it.id), it.id));
            check = check.reachable(&here.chain(exactly).collect::<Vec<_>>().join(" && ")).unwrap();
            let Some(transition) = simulation.choose().unwrap() else { break };
            simulation.fire(&transition.id).unwrap();
            tokens = plain.play(&tokens, [transition.id.as_str()]).unwrap();
        }
        assert!(verdicts(&check.run()).iter().all(|&verdict| verdict == Verdict::Holds(true)), "seed {seed}");
    }
}

#[test]
fn a_full_search_gives_the_plain_figures() {
    for (seed, _, plain, graph) in bounded_nets(60) {
        let report = Check::new(&plain.build()).liveness().cover().run();
        let (markings, transitions) = (graph.markings.iter(), 0..plain.transitions.len());
        let fires = |transition| graph.edges.iter().flatten().any(|&(by, _)| by == transition);
        let dead_markings = graph.edges.iter().filter(|edges| edges.is_empty()).count();
        assert_eq!((report.complete, report.bounded), (true, Some(true)), "seed {seed}");
        assert_eq!(report.states as usize, graph.markings.len(), "seed {seed}");
        assert_eq!(report.edges as usize, graph.edges.iter().flatten().count(), "seed {seed}");
        assert_eq!(report.dead_markings, Some(dead_markings as u64), "seed {seed}");
        assert_eq!(report.max_tokens_in_place, markings.clone().flatten().copied().max(), "seed {seed}");
        assert_eq!(report.max_tokens_in_marking, markings.map(|it| it.iter().sum::<u32>().into()).max(), "seed {seed}");
        assert_eq!(report.dead_transitions, ids(transitions.clone().filter(|&it| !fires(it))), "seed {seed}");
        assert_eq!(report.not_live, ids(transitions.clone().filter(|&it| !graph.is_live(it))), "seed {seed}");
        let covered = |it: &usize| report.cover.iter().flat_map(Trail::firings).any(|id| id == format!("t{it}"));
        assert_eq!(ids(transitions.clone().filter(covered)), ids(transitions.filter(|&it| fires(it))), "seed {seed}");
    }
}

#[test]
fn reduction_keeps_deadlocks_and_their_shortest_trails() {
    let mut reduced = 0;
    for (seed, _, plain, graph) in bounded_nets(300) {
        let report = Check::new(&plain.build()).run();
        let nearest = graph.edges.iter().position(Vec::is_empty).map(|state| graph.depths[state]);
        assert_eq!(report.deadlock, Some(nearest.is_some()), "seed {seed}");
        assert_eq!(report.trail(Trail::DEADLOCK).map(|trail| trail.transitions.len()), nearest, "seed {seed}");
        assert_ne!(report.bounded, Some(false), "seed {seed}");
        reduced += usize::from(nearest.is_none() && (report.states as usize) < graph.markings.len());
    }
    assert!(reduced > 20, "only {reduced} searches were reduced");
}

#[test]
fn reduction_keeps_reachability_and_bounds() {
    let mut reduced = 0;
    for (seed, mut rng, plain, graph) in bounded_nets(60) {
        let net = plain.build();
        let goals: Vec<Logic> =
            (0..8).map(|_| Logic::random(&mut rng, &plain, &["&&", "&&", "||", "!", "!"], 3)).collect();
        let ask = |check| goals.iter().try_fold(check, |check: Check<'_>, goal| check.reachable(&goal.text()));
        let [fast, full] = [Check::new(&net), Check::new(&net).full()].map(|it| ask(it).unwrap().bound("p0 + 2 * p1"));
        let [fast, full] = [fast, full].map(|check| check.unwrap().run());
        let largest = graph.markings.iter().map(|tokens| i128::from(tokens[0] + 2 * tokens[1])).max().unwrap();
        assert_eq!(verdicts(&fast), verdicts(&full), "seed {seed}");
        assert_eq!(fast.properties[goals.len()].verdict, Verdict::Bound(largest), "seed {seed}");
        for (goal, property) in goals.iter().zip(&fast.properties) {
            let nearest =
                graph.markings.iter().position(|it| goal.holds(&plain, &[it], 0, 0)).map(|it| graph.depths[it]);
            assert_eq!(property.verdict, Verdict::Holds(nearest.is_some()), "seed {seed}: {}", property.id);
            assert_eq!(fast.trail(&property.id).map(|trail| trail.transitions.len()), nearest, "seed {seed}");
        }
        reduced += usize::from(fast.states < full.states);
    }
    assert!(reduced > 10, "only {reduced} searches were reduced");
}

/// A false formula must have a trail that violates it, and a true one must survive a sample of runs.
fn assert_ltl(formula: &Logic, net: &Net, plain: &PlainNet, graph: &Graph, rng: &mut fastrand::Rng) -> bool {
    let text = formula.text();
    let [fast, full] = [Check::new(net), Check::new(net).full()].map(|check| check.ltl(&text).unwrap().run());
    assert_eq!(verdicts(&fast), verdicts(&full), "{text} on {plain:?}");
    if let Some(trail) = fast.trails.first() {
        let after = |steps| plain.play(&plain.initial, trail.firings().take(steps)).unwrap();
        let run: Vec<Tokens> = (0..trail.firings().count().max(trail.transitions.len() + 1)).map(after).collect();
        assert!(
            !formula.holds(plain, &run.iter().collect::<Vec<_>>(), trail.transitions.len(), 0),
            "{text} on {plain:?}"
        );
        return false;
    }
    assert_eq!(verdicts(&fast), [Verdict::Holds(true)]);
    for (states, again) in (0..20).map(|_| graph.random_lasso(rng)) {
        let run: Vec<&Tokens> = states.iter().map(|&state| &graph.markings[state]).collect();
        assert!(formula.holds(plain, &run, again, 0), "{text} on {plain:?}");
    }
    true
}

#[test]
fn ltl_verdicts_agree_with_the_runs_and_survive_reduction() {
    const OPERATORS: [&str; 13] = ["G", "F", "G", "F", "U", "W", "R", "!", "&&", "||", "->", "<->", "X"];
    let mut verdicts = [0, 0];
    for (_, mut rng, plain, graph) in bounded_nets(30) {
        let net = plain.build();
        for depth in [2, 2, 3, 3, 3, 3] {
            let formula = Logic::random(&mut rng, &plain, &OPERATORS, depth);
            verdicts[usize::from(assert_ltl(&formula, &net, &plain, &graph, &mut rng))] += 1;
        }
    }
    assert!(verdicts.iter().all(|&count| count > 40), "{verdicts:?}");
}

#[test]
fn a_pump_can_be_fired_again_and_again() {
    let mut pumps = 0;
    for seed in 0..150 {
        let plain = PlainNet::random(&mut fastrand::Rng::with_seed(seed));
        let report = Check::new(&plain.build()).full().max_states(500).run();
        assert_eq!(report.bounded == Some(true), plain.graph(500).is_some(), "seed {seed}");
        if let Some(trail) = report.trail(Trail::UNBOUNDED) {
            let round = |tokens: &Tokens| plain.play(tokens, trail.cycle.iter().flatten().map(String::as_str));
            let rounds = std::iter::successors(plain.play(&plain.initial, trail.firings()), round);
            assert!(rounds.map(|tokens| tokens.iter().sum::<u32>()).nth(50) > Some(50), "seed {seed}");
            pumps += 1;
        }
    }
    assert!(pumps > 20, "only {pumps} nets were unbounded");
}

#[test]
fn concurrent_steps_can_fire_in_any_order() {
    let mut concurrent = 0;
    for (seed, mut rng, plain, _) in bounded_nets(80) {
        let net = plain.build();
        let mut simulation = Rules::new(&net).simulate().unwrap();
        for _ in 0..6 {
            let before = plain.tokens(&simulation.marking());
            let mut step: Vec<&str> = simulation.choose_maximal().unwrap().iter().map(|it| it.id.as_str()).collect();
            for other in plain.enabled(&before).iter().filter(|id| !step.contains(&id.as_str())) {
                assert!(simulation.fire_together(&[&step[..], &[other]].concat()).is_err(), "seed {seed}");
            }
            simulation.fire_together(&step).unwrap();
            rng.shuffle(&mut step);
            assert_eq!(plain.play(&before, step.clone()), Some(plain.tokens(&simulation.marking())), "seed {seed}");
            concurrent += usize::from(step.len() > 1);
        }
        let mut steps = net.unfold(&simulation.trail("run")).unwrap().steps();
        steps.iter_mut().for_each(|step| rng.shuffle(step));
        assert_eq!(
            plain.play(&plain.initial, steps.concat()),
            Some(plain.tokens(&simulation.marking())),
            "seed {seed}"
        );
    }
    assert!(concurrent > 100, "only {concurrent} steps were concurrent");
}
