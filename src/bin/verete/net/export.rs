//! `verete net export`.

use std::io::Write;
use std::path::{Path, PathBuf};

use verete::net::Picture;

use super::NetFile;
use crate::console::{self, Exit, Failure, Outcome};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    file: NetFile,
    /// What to write; by default, what the output's ending suggests
    #[arg(long, visible_alias = "to", value_enum, required_unless_present = "output")]
    format: Option<Target>,
    /// Where to write it, in place of standard output
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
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

impl Target {
    fn of(path: &Path) -> Option<Self> {
        clap::ValueEnum::from_str(path.extension()?.to_str()?, true).ok()
    }
}

impl Arguments {
    pub fn run(self) -> Outcome {
        let target = self.format.or_else(|| self.output.as_deref().and_then(Target::of));
        let target = target.ok_or_else(|| Failure::bad_input("the output's ending names no format; use --format"))?;
        let net = self.file.load()?;
        let text = match target {
            Target::Drl => net.to_drl(),
            Target::Clips => net.to_clips(),
            Target::Pnml => net.to_pnml(),
            Target::Dot => net.picture().to_dot(),
            Target::Svg => svg(&net.picture())?,
        };
        match &self.output {
            Some(path) => console::write_file(path, text.as_bytes())?,
            None => {
                let mut out = console::stdout();
                out.write_all(text.as_bytes())?;
                out.flush()?;
            }
        }
        Ok(Exit::Done)
    }
}

pub fn svg(picture: &Picture) -> Result<String, Failure> {
    picture.to_svg().map_err(|error| Failure::new(Exit::Stopped, format_args!("{error}; write DOT, and use Graphviz")))
}
