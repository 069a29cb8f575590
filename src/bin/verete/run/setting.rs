//! What a run takes for the time, for chance, and for one fact.

use verete::{Builder, DateTime, Session};

#[derive(clap::Args)]
#[command(next_help_heading = "Session")]
pub struct Setting {
    /// The time for `date-effective`, `date-expires` and `now()`: 2026-03-01 or 2026-03-01T08:30:00 (default: the
    /// system's, in UTC).
    #[arg(long, value_name = "TIME", value_parser = time)]
    now: Option<DateTime>,
    /// Make `Math.random()` repeat from run to run.
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    seed: Option<i64>,
    /// Take equal objects for one fact, as `equalsBehavior="equality"` does in Drools.
    #[arg(long)]
    equality: bool,
}

fn time(text: &str) -> Result<DateTime, String> {
    let time = text.parse().or_else(|_| format!("{text}T00:00").parse());
    time.map_err(|_| "write 2026-03-01 or 2026-03-01T08:30:00, without a zone".to_owned())
}

impl Setting {
    pub fn any(&self) -> bool {
        self.now.is_some() || self.seed.is_some() || self.equality
    }

    pub fn configure(&self, builder: Builder) -> Builder {
        if self.equality { builder.equality(true) } else { builder }
    }

    pub fn prepare(&self, session: &mut Session) {
        session.set_clock(self.now);
        if let Some(seed) = self.seed {
            session.set_seed(seed);
        }
    }
}
