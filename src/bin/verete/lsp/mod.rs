//! `verete lsp`: the Language Server Protocol around [`verete::editor`].
//!
//! Requests are answered in turn on the main thread. Verification may take longer than a keystroke, so it has a thread
//! of its own, which skips the versions that have gone stale.

mod checker;
mod convert;
mod workspace;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};
use lsp_types::notification::{self as notes, Notification as _};
use lsp_types::request::{Completion, GotoDefinition, Request as Method, Shutdown};
use lsp_types::{
    CompletionOptions, CompletionParams, CompletionResponse, GotoDefinitionParams, GotoDefinitionResponse, OneOf,
    ServerCapabilities, TextDocumentSyncKind, Uri,
};

use crate::console::{self, Exit, Failure, Outcome};
use checker::Checker;
use convert::Places;
use workspace::Workspace;

/// Run the language server for `.sbvr` and `.drl` files, on standard input and output.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  verete lsp

An editor starts it. In Emacs: (add-to-list 'eglot-server-programs '(verete-mode \"verete\" \"lsp\"))")]
pub struct Command {
    /// Accepted because some editors pass it; there is no other transport.
    #[arg(long, hide = true)]
    stdio: bool,
}

impl Command {
    pub fn run(self) -> Outcome {
        let (connection, threads) = Connection::stdio();
        let broken = |error: &dyn std::fmt::Display| {
            Failure::new(Exit::Denied, format_args!("the editor broke the protocol: {error}"))
        };
        let capabilities = ServerCapabilities {
            text_document_sync: Some(TextDocumentSyncKind::FULL.into()),
            completion_provider: Some(CompletionOptions {
                trigger_characters: Some(vec![".".into()]),
                ..Default::default()
            }),
            definition_provider: Some(OneOf::Left(true)),
            ..Default::default()
        };
        connection.initialize(serde_json::json!(capabilities)).map_err(|error| broken(&error))?;

        let was_shut_down = serve(&Arc::new(connection));
        // The last answers may still be on their way out.
        let closed = threads.join();
        if was_shut_down {
            return Ok(Exit::Done);
        }
        closed.map_err(|error| broken(&error))?;
        Err(Failure::new(Exit::Denied, "the editor left without asking for a shutdown"))
    }
}

/// Serves until the editor says `exit` or leaves, and tells whether it asked for a shutdown first.
fn serve(connection: &Arc<Connection>) -> bool {
    let mut server = Server { workspace: Workspace::default(), checker: Checker::start(connection) };
    let mut is_shut_down = false;
    for message in &connection.receiver {
        let response = match message {
            Message::Request(request) if is_shut_down => {
                Response::new_err(request.id, ErrorCode::InvalidRequest as i32, "verete has shut down".into())
            }
            Message::Request(request) if request.method == Shutdown::METHOD => {
                is_shut_down = true;
                Response::new_ok(request.id, ())
            }
            Message::Request(request) => server.answer(request),
            Message::Notification(notification) if !is_shut_down => {
                server.follow(notification);
                continue;
            }
            Message::Notification(_) | Message::Response(_) => continue,
        };
        let _ = connection.sender.send(response.into());
    }
    is_shut_down
}

struct Server {
    workspace: Workspace,
    checker: Checker,
}

impl Server {
    fn answer(&self, request: Request) -> Response {
        match request.method.as_str() {
            Completion::METHOD => respond::<Completion>(request, |parameters| self.complete(&parameters)),
            GotoDefinition::METHOD => respond::<GotoDefinition>(request, |parameters| self.define(&parameters)),
            method => {
                Response::new_err(request.id, ErrorCode::MethodNotFound as i32, format!("`{method}` is not supported"))
            }
        }
    }

    fn complete(&self, parameters: &CompletionParams) -> Option<CompletionResponse> {
        let at = &parameters.text_document_position;
        let document = self.workspace.snapshot(&at.text_document.uri)?.document();
        let places = Places::new(document.sources());
        let completions = document.completions(places.offset(at.position)).into_iter().enumerate();
        Some(completions.map(|(rank, completion)| places.completion(rank, completion)).collect::<Vec<_>>().into())
    }

    fn define(&self, parameters: &GotoDefinitionParams) -> Option<GotoDefinitionResponse> {
        let at = &parameters.text_document_position_params;
        let document = self.workspace.snapshot(&at.text_document.uri)?.document();
        let places = Places::new(document.sources());
        places.location(document.definition(places.offset(at.position))?).map(Into::into)
    }

    fn follow(&mut self, notification: Notification) {
        let method = notification.method.clone();
        match self.apply(notification) {
            Ok(Some(uri)) => self.checker.check(&self.workspace, uri),
            Ok(None) => {}
            Err(error) => {
                console::tell(&format!("warning: ignored a malformed `{}`: {error}\n", method.escape_debug()))
            }
        }
    }

    /// The document that has changed, if one has.
    fn apply(&mut self, Notification { method, params }: Notification) -> serde_json::Result<Option<Uri>> {
        Ok(Some(match method.as_str() {
            notes::DidOpenTextDocument::METHOD => {
                let opened = serde_json::from_value::<lsp_types::DidOpenTextDocumentParams>(params)?.text_document;
                self.workspace.open(&opened.uri, &opened.language_id, opened.version, &opened.text);
                opened.uri
            }
            notes::DidChangeTextDocument::METHOD => {
                let changed: lsp_types::DidChangeTextDocumentParams = serde_json::from_value(params)?;
                let Some(change) = changed.content_changes.last() else { return Ok(None) };
                self.workspace.change(&changed.text_document.uri, changed.text_document.version, &change.text);
                changed.text_document.uri
            }
            notes::DidCloseTextDocument::METHOD => {
                let closed = serde_json::from_value::<lsp_types::DidCloseTextDocumentParams>(params)?.text_document;
                self.workspace.close(&closed.uri);
                closed.uri
            }
            _ => return Ok(None),
        }))
    }
}

/// A bug that one request runs into fails that request, and leaves the server running.
fn respond<M: Method>(request: Request, handle: impl FnOnce(M::Params) -> M::Result) -> Response {
    let fail = |code: ErrorCode, message: String| Response::new_err(request.id.clone(), code as i32, message);
    match serde_json::from_value(request.params).map(|parameters| catch_unwind(AssertUnwindSafe(|| handle(parameters))))
    {
        Ok(Ok(result)) => Response::new_ok(request.id, result),
        Ok(Err(_)) => fail(ErrorCode::InternalError, "verete has a bug; its log has the details".into()),
        Err(error) => fail(ErrorCode::InvalidParams, error.to_string()),
    }
}
