//! `verete net export`.

use verete::Picture;

use super::NetFile;
use crate::console::{Exit, Failure, Outcome};
use crate::output::Destination;

/// Write the net as DRL, CLIPS, PNML, DOT or SVG.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  verete net export protocol.pnml -o protocol.svg
  verete net export protocol.pnml --format drl")]
pub struct Arguments {
    #[command(flatten)]
    file: NetFile,
    /// What to write; by default, what the output's ending suggests
    #[arg(long, visible_alias = "to", value_enum, required_unless_present = "output")]
    format: Option<Target>,
    #[command(flatten)]
    output: Destination,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Target {
    Drl,
    #[value(alias = "clp")]
    Clips,
    #[value(alias = "xml")]
    Pnml,
    #[value(alias = "gv")]
    Dot,
    Svg,
}

impl Arguments {
    pub fn run(self) -> Outcome {
        let target = self.output.format(self.format, None)?;
        let net = self.file.load()?;
        let text = match target {
            Target::Drl => net.to_drl(),
            Target::Clips => net.to_clips(),
            Target::Pnml => net.to_pnml(),
            Target::Dot => net.picture().to_dot(),
            Target::Svg => svg(&net.picture())?,
        };
        self.output.write(&text, &[self.file.net])
    }
}

pub fn svg(picture: &Picture) -> Result<String, Failure> {
    picture.to_svg().map_err(|error| Failure::new(Exit::Stopped, format_args!("{error}; write DOT, and use Graphviz")))
}
