//! Help, completions and colour.

use std::process::Command;

use crate::command::verete;

/// The commands that the help of a command lists.
fn subcommands(help: &str) -> Vec<&str> {
    let lines = help.split_once("Commands:\n").map_or("", |(_, rest)| rest).lines().take_while(|line| !line.is_empty());
    lines.filter_map(|line| line.split_whitespace().next()).filter(|&name| name != "help").collect()
}

#[test]
fn every_command_has_examples_that_it_accepts() {
    let (mut pending, mut seen) = (vec![String::new()], 0);
    while let Some(command) = pending.pop() {
        let help = verete(&[], &format!("{command}--help")).stdout;
        pending.extend(subcommands(&help).into_iter().map(|name| format!("{command}{name} ")));
        let (_, examples) = help.split_once("Examples:\n").unwrap_or_else(|| panic!("no examples in {help}"));
        assert!(examples.contains(format!("verete {command}").trim_end()), "{help}");
        let is_plain = |line: &&str| !line.contains(['\'', '"']) && !line.starts_with("lsp");
        for example in examples.lines().filter_map(|line| line.strip_prefix("  verete ")).filter(is_plain) {
            let run = verete(&[], example.split(['>', '|']).next().unwrap().trim_end());
            assert!(!run.stderr.contains("--help"), "{example}: {}", run.stderr);
        }
        seen += 1;
    }
    assert!(seen > 10, "only {seen} commands were found");
}

#[test]
fn completions_know_the_flags() {
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        let run = verete(&[], &format!("completions {shell}"));
        assert!(run.status == 0 && run.stdout.contains("write-baseline"), "{shell}: {}", run.stderr);
    }
}

#[test]
fn colour_is_only_for_those_who_want_it() {
    let has_colour = |variables: &[&str]| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_verete"));
        command.args(["check", "examples/airline/promotion.drl"]).current_dir(env!("CARGO_MANIFEST_DIR"));
        command.env_remove("NO_COLOR").env_remove("CLICOLOR_FORCE").envs(variables.iter().map(|name| (name, "1")));
        command.output().unwrap().stdout.contains(&0x1b)
    };
    assert_eq!([&[][..], &["CLICOLOR_FORCE"], &["CLICOLOR_FORCE", "NO_COLOR"]].map(has_colour), [false, true, false]);
}
