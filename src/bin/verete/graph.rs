//! `verete graph`.

use std::path::PathBuf;

use verete::RuleBase;

use crate::console::{self, Exit, Failure, Outcome};
use crate::java::JavaSource;
use crate::output::Destination;

/// Draw the network that rules compile to, with the nodes that they share.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  verete graph rules.drl -o network.svg
  verete graph rules.drl --rule \"Gold customer\" --rule Coupon --format svg
  verete graph rules.drl | dot -Tpdf > network.pdf")]
pub struct Command {
    /// DRL files and decision tables.
    #[arg(required = true)]
    rules: Vec<PathBuf>,
    #[command(flatten)]
    java: JavaSource,
    /// Draw only this rule. May be given more than once.
    #[arg(long, value_name = "NAME")]
    rule: Vec<String>,
    /// What to write. The default is what the output's ending names, or else DOT.
    #[arg(long, value_enum)]
    format: Option<Format>,
    #[command(flatten)]
    output: Destination,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// For Graphviz, of any size.
    #[value(alias = "gv")]
    Dot,
    /// A finished picture, of up to 300 nodes.
    Svg,
}

impl Command {
    pub fn run(self) -> Outcome {
        let sources = console::read_all_rules(&self.rules)?;
        let rules = self.java.configure(RuleBase::builder())?.sources(sources).unverified().build()?;
        let picture = match self.rule[..] {
            [] => rules.picture(),
            _ => rules.picture_of(self.rule.iter().map(String::as_str)).map_err(Failure::bad_input)?,
        };
        let text = match self.output.format(self.format, Some(Format::Dot))? {
            Format::Dot => picture.to_dot(),
            Format::Svg => picture.to_svg().map_err(|error| {
                Failure::new(Exit::Stopped, format_args!("{error}; pick rules with --rule, or write DOT for Graphviz"))
            })?,
        };
        self.output.write(&text, &self.rules)
    }
}
