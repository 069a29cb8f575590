//! Drives the service over a loopback socket, on a port that the system picks.

use std::io::{Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::time::{Duration, Instant};
use std::{fs, thread};

use serde_json::{Value, json};
use tempfile::NamedTempFile;

use crate::routes::{self, LARGEST_BODY};
use crate::rule_file::RuleFile;

const RULES: &str = include_str!("pricing.drl");
const ORDER: &str = r#"{"total": 499.99, "country": "SE", "tier": "GOLD"}"#;

struct Service {
    address: SocketAddr,
    file: NamedTempFile,
}

impl Service {
    fn start() -> Self {
        let (file, listener) = (NamedTempFile::new().unwrap(), TcpListener::bind("127.0.0.1:0").unwrap());
        fs::write(&file, RULES).unwrap();
        let (address, rules) = (listener.local_addr().unwrap(), RuleFile::watch(file.path().into()).unwrap());
        thread::spawn(move || routes::serve(listener, rules));
        Self { address, file }
    }

    fn ask(&self, request: &str, body: &str) -> (u16, Value) {
        let (mut stream, mut response) = (TcpStream::connect(self.address).unwrap(), String::new());
        let head =
            format!("{request} HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\nContent-Length: {}", body.len());
        stream.write_all(format!("{head}\r\n\r\n{body}").as_bytes()).unwrap();
        stream.read_to_string(&mut response).unwrap();
        let (head, body) = response.split_once("\r\n\r\n").unwrap();
        (head.split(' ').nth(1).unwrap().parse().unwrap(), serde_json::from_str(body).unwrap_or(body.into()))
    }

    /// Saves the rules, and waits for the status to change.
    fn save(&self, rules: &str) -> Value {
        let (before, start) = (self.ask("GET /status", ""), Instant::now());
        fs::write(&self.file, rules).unwrap();
        while self.ask("GET /status", "") == before {
            assert!(start.elapsed() < Duration::from_secs(60), "the file is never read again");
            thread::sleep(Duration::from_millis(50));
        }
        self.ask("GET /status", "").1
    }
}

#[test]
fn decides_explains_and_reports() {
    let service = Service::start();
    let loyalty = json!({"reason": "loyalty", "percent": 5});
    assert_eq!(service.ask("POST /decide", ORDER), (200, json!({"discounts": [loyalty]})));
    let (_, large) = service.ask("POST /decide", &ORDER.replace("499.99", "\"500.00\""));
    assert_eq!(large["discounts"], json!([loyalty, {"reason": "volume", "percent": 10}]));

    let explanation = service.ask("POST /decide?explain", ORDER).1["explanation"].to_string();
    assert!(explanation.contains("gold customers"), "{explanation}");
    let (status, report) = service.ask("GET /report", "");
    assert_eq!((status, report["findings"].is_array()), (200, true), "{report}");
}

#[test]
fn refuses_bad_requests() {
    let service = Service::start();
    let (status, answer) = service.ask("POST /decide", &ORDER.replace("GOLD", "TIN"));
    assert_eq!((status, answer["error"].to_string().contains("TIN")), (400, true), "{answer}");
    assert_eq!(service.ask("POST /decide?verbose", ORDER).0, 400);
    assert_eq!(service.ask("POST /decide", &format!("{ORDER:LARGEST_BODY$}")).0, 200);
    assert_eq!(service.ask("POST /decide", &format!("{ORDER:LARGEST_BODY$} ")).0, 413);
}

#[test]
fn follows_the_file_but_keeps_its_rules_if_the_new_ones_are_refused() {
    let service = Service::start();
    let percent = || service.ask("POST /decide", ORDER).1["discounts"][0]["percent"].clone();
    let generous = RULES.replace("\"loyalty\", 5", "\"loyalty\", 7").replace("gold customers", "best customers");

    let refusal = service.save(&generous.replace("total >= 500", "total >= 500, total < 100"))["refusal"].to_string();
    assert!(refusal.contains("large domestic orders"), "{refusal}");
    assert_eq!(percent(), 5);
    assert_eq!(service.save(&generous)["rules"][0], "best customers");
    assert_eq!(percent(), 7);
}
