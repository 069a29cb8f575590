//! The service over HTTP.

use std::io;
use std::net::TcpListener;

use axum::Router;
use axum::body::Bytes;
use axum::extract::{DefaultBodyLimit, RawQuery, State};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use serde_json::json;

use crate::pricing::{self, Order};
use crate::rule_file::RuleFile;

pub const LARGEST_BODY: usize = 16 << 10;

pub fn serve(listener: TcpListener, file: RuleFile) -> io::Result<()> {
    let routes = Router::new()
        .route("/decide", post(decide))
        .route("/report", get(report))
        .route("/status", get(status))
        .layer(DefaultBodyLimit::max(LARGEST_BODY))
        .with_state(file);
    listener.set_nonblocking(true)?;
    let runtime = tokio::runtime::Builder::new_multi_thread().enable_all().build()?;
    runtime.block_on(async { axum::serve(tokio::net::TcpListener::from_std(listener)?, routes).await })
}

async fn decide(State(file): State<RuleFile>, RawQuery(query): RawQuery, body: Bytes) -> Response {
    let explain = match query.as_deref() {
        None | Some("" | "explain=false") => false,
        Some("explain" | "explain=true") => true,
        Some(_) => return failure(StatusCode::BAD_REQUEST, "the only option is `explain`"),
    };
    let order: Order = match serde_json::from_slice(&body) {
        Ok(order) => order,
        Err(error) => return failure(StatusCode::BAD_REQUEST, error),
    };
    // A runaway rule keeps its thread until the deadline, so it must not be one that serves other requests.
    match tokio::task::spawn_blocking(move || pricing::decide(&file.rules.current(), &order, explain)).await {
        Ok(Ok(decision)) => answer(StatusCode::OK, json!(decision)),
        Ok(Err(error)) => failure(StatusCode::INTERNAL_SERVER_ERROR, error),
        Err(error) => failure(StatusCode::INTERNAL_SERVER_ERROR, error),
    }
}

async fn report(State(file): State<RuleFile>) -> Response {
    answer(StatusCode::OK, verete::report::json(file.rules.current().report()))
}

async fn status(State(file): State<RuleFile>) -> Response {
    let rules = file.rules.current();
    answer(StatusCode::OK, json!({ "rules": rules.rule_names().collect::<Vec<_>>(), "refusal": file.refusal() }))
}

fn answer(status: StatusCode, json: impl ToString) -> Response {
    (status, [(header::CONTENT_TYPE, "application/json")], json.to_string()).into_response()
}

fn failure(status: StatusCode, error: impl ToString) -> Response {
    answer(status, json!({ "error": error.to_string() }))
}
