//! The token game on the rule engine, where a naive translation goes wrong, and trails.

use verete::Source;
use verete::net::{Net, Rules, RunError, Trail};

use crate::tina;

#[test]
fn a_capacity_holds_back_the_producer_and_not_the_consumer() {
    let net = Net::builder("n").place("a", 3).place("b", 0).capacity("b", 1);
    let net = net.transition("put", &["a"], &["b"]).transition("stir", &["b"], &["b"]).build().unwrap();
    let mut simulation = Rules::new(&net).simulate().unwrap();
    simulation.fire("put").unwrap();
    assert_eq!(simulation.fire("put"), Err(RunError::Disabled("put".into())));
    simulation.fire("stir").unwrap();
    assert_eq!(simulation.marking().to_string(), "a=2, b");
}

#[test]
fn a_transition_that_stays_enabled_fires_again() {
    let net = tina("pl a (1) tr spin a -> a tr emit -> b tr idle");
    let mut simulation = Rules::new(&net).simulate().unwrap();
    ["spin", "emit", "idle"].repeat(3).into_iter().for_each(|id| simulation.fire(id).unwrap());
    assert_eq!(simulation.marking().to_string(), "a, b=3");
}

#[test]
fn a_seed_gives_one_run_and_starves_nothing() {
    let net = tina("pl a (1) pl b (1) tr s a -> a tr t b -> b");
    let run = |seed| {
        let mut simulation = Rules::new(&net).simulate().unwrap();
        simulation.seed(seed);
        (0..40).map(|_| simulation.choose().unwrap().unwrap().id.as_str()).collect::<String>()
    };
    assert_eq!(run(1), run(1));
    assert_ne!(run(1), run(2));
    assert!(run(1).contains('s') && run(1).contains('t'));
}

#[test]
fn a_lock_excludes_but_a_test_does_not() {
    let net = tina("pl a (1) tr s a -> a tr t a -> a tr u b?1 -> tr v b?1 -> pl b (1)");
    let mut simulation = Rules::new(&net).simulate().unwrap();
    assert_eq!(simulation.fire_together(&["s", "t"]), Err(RunError::Disabled("t".into())));
    assert_eq!(simulation.choose_maximal().unwrap().len(), 3);
}

fn watched<'a>(net: &'a Net, rules: &str) -> Result<Rules<'a>, String> {
    Rules::watched(net, &[Source::new("watch.drl", rules)]).map_err(|error| error.to_string())
}

#[test]
fn watching_rules_see_each_marking_whole_and_may_raise_an_error() {
    let net = tina("pl a (3) tr move a -> b");
    let rules = r#"
        rule "sum" when Place(id == "a", $a : tokens) Place(id == "b", $b : tokens) then System.out.println($a + $b); end
        rule "full" salience -1 when Place(id == "b", tokens >= 2) then throw new RuntimeException("b is full"); end"#;
    let mut simulation = watched(&net, rules).unwrap().simulate().unwrap();
    simulation.fire("move").unwrap();
    let Err(RunError::Raised { rule, message, .. }) = simulation.fire("move") else { panic!("no error was raised") };
    assert!(rule == "full" && message.contains("b is full"), "{rule}: {message}");
    assert_eq!(simulation.take_output(), ["3", "3", "3"]);
    assert_eq!(simulation.trail("full").transitions, ["move", "move"]);
}

#[test]
fn watching_rules_may_not_play_the_game_themselves() {
    let net = tina("pl a (3) tr move a -> b");
    assert!(watched(&net, "rule r when Place(tokns > 0) then end").err().unwrap().starts_with("watch.drl:1:19"));
    for action in [
        "modify($p) { setTokens(0) }",
        "delete($p);",
        "insert(new Place(\"a\", 1));",
        "drools.setFocus(\"transitions\");",
    ] {
        let rules = watched(&net, &format!("rule r when $p : Place(id == \"a\", tokens == 3) then {action} end"));
        assert!(rules.map_or(true, |rules| rules.simulate().is_err()), "{action}");
    }
}

#[test]
fn a_saved_trail_replays_until_the_net_changes() {
    let net = tina("pl a (1) tr s a -> b tr t b -> c");
    let mut simulation = Rules::new(&net).simulate().unwrap();
    ["s", "t"].into_iter().for_each(|id| simulation.fire(id).unwrap());
    let file = Trail::to_json(&net, &[simulation.trail(Trail::DEADLOCK)]);
    let trail = Trail::read("t.json", file.as_bytes()).unwrap().remove(0);
    let failure = |text: &str| Rules::new(&tina(text)).replay(&trail).error.map(|error| error.to_string());
    assert_eq!(failure("pl a (1) tr s a -> b tr t b -> c"), None);
    assert_eq!(failure("pl a (1) tr s a -> b").unwrap(), "the net has no transition t");
    assert_eq!(failure("pl a (1) tr s a -> b tr t b*2 -> c").unwrap(), "t is not enabled");
    assert!(failure("pl a (1) tr s a -> b tr t b -> d").unwrap().ends_with("it reaches d, not c"));
    assert!(failure("pl a (1) tr s a -> b tr t b -> c tr u c ->").unwrap().ends_with("since it enables u"));

    let later = Trail::read("t.json", file.replace("\"version\": 1", "\"version\": 2").as_bytes());
    assert!(later.unwrap_err().to_string().contains("version 2"));
    assert!(Trail::read("t.json", &file.as_bytes()[..40]).is_err());
}

#[test]
fn an_unfolding_orders_only_what_must_be_ordered() {
    let net =
        tina("pl a (2) pl c (1) pl gate (1) tr s a -> b tr look c gate?1 -> tr shut gate -> tr pass b*2 gate?-1 ->");
    let unfolding = net.unfold(&Trail::new("run", ["s", "look", "shut", "s", "pass"])).unwrap();
    assert_eq!(unfolding.steps(), [vec!["s", "look", "s"], vec!["shut"], vec!["pass"]]);
    assert_eq!(unfolding.picture().to_dot().matches("dashed").count(), 2);
}
