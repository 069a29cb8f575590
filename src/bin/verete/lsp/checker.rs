//! The thread that verifies documents and publishes what it finds.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, mpsc};
use std::thread;

use lsp_server::{Connection, Notification};
use lsp_types::notification::{Notification as _, PublishDiagnostics};
use lsp_types::{Diagnostic, PublishDiagnosticsParams, Uri};

use super::convert::Places;
use super::workspace::{Snapshot, Workspace};

/// A document without a snapshot has been closed.
type Job = (Uri, Option<Snapshot>);

pub struct Checker(mpsc::Sender<Job>);

impl Checker {
    /// The thread ends when the checker is dropped. It may be deep in a large file then, so it does not keep the
    /// connection open.
    pub fn start(connection: &Arc<Connection>) -> Self {
        let (jobs, queue) = mpsc::channel::<Job>();
        let editor = Arc::downgrade(connection);
        thread::spawn(move || {
            while let Ok(first) = queue.recv() {
                let waiting = [first].into_iter().chain(queue.try_iter());
                let latest: BTreeMap<String, Job> = waiting.map(|job| (job.0.to_string(), job)).collect();
                for (uri, snapshot) in latest.into_values() {
                    let version = snapshot.as_ref().map(Snapshot::version);
                    let parameters =
                        PublishDiagnosticsParams::new(uri, snapshot.map(diagnose).unwrap_or_default(), version);
                    let Some(editor) = editor.upgrade() else { return };
                    let _ = editor.sender.send(Notification::new(PublishDiagnostics::METHOD.into(), parameters).into());
                }
            }
        });
        Self(jobs)
    }

    /// Checks a document that has changed, and the open ones that are read with it.
    pub fn check(&self, workspace: &Workspace, uri: Uri) {
        for uri in workspace.dependants(&uri).into_iter().chain([uri]) {
            let _ = self.0.send((uri.clone(), workspace.snapshot(&uri)));
        }
    }
}

fn diagnose(snapshot: Snapshot) -> Vec<Diagnostic> {
    let diagnose = || {
        let document = snapshot.document();
        let places = Places::new(document.sources());
        document.diagnostics().into_iter().map(|diagnostic| places.diagnostic(diagnostic)).collect()
    };
    let apology = "verete ran into a bug while it checked this file; its log has the details";
    catch_unwind(AssertUnwindSafe(diagnose))
        .unwrap_or_else(|_| vec![Diagnostic::new_simple(Default::default(), apology.into())])
}
