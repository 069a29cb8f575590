//! A minimal editor.

use std::io::BufReader;
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use lsp_server::{Message, Notification, Request, ResponseError};
use serde_json::{Value, json};

pub struct Client {
    server: Child,
    input: ChildStdin,
    messages: mpsc::Receiver<Message>,
    /// Published diagnostics that have not been asked for yet.
    published: Vec<Value>,
}

impl Client {
    pub fn start() -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_verete"));
        let mut server =
            command.arg("lsp").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let (input, mut output) = (server.stdin.take().unwrap(), BufReader::new(server.stdout.take().unwrap()));
        let (sender, messages) = mpsc::channel();
        std::thread::spawn(move || {
            std::iter::from_fn(|| Message::read(&mut output).ok()?).try_for_each(|message| sender.send(message).ok())
        });
        let mut client = Self { server, input, messages, published: Vec::new() };
        client.request("initialize", json!({"capabilities": {}})).unwrap();
        client.notify("initialized", json!({}));
        client
    }

    pub fn notify(&mut self, method: &str, parameters: Value) {
        Message::from(Notification::new(method.into(), parameters)).write(&mut self.input).unwrap();
    }

    pub fn request(&mut self, method: &str, parameters: Value) -> Result<Value, ResponseError> {
        Message::from(Request::new(1.into(), method.into(), parameters)).write(&mut self.input).unwrap();
        std::iter::repeat_with(|| self.receive()).flatten().next().unwrap()
    }

    pub fn ask_at(&mut self, method: &str, uri: &str, line: u32, character: u32) -> Value {
        let at = json!({"textDocument": {"uri": uri}, "position": {"line": line, "character": character}});
        self.request(&format!("textDocument/{method}"), at).unwrap()
    }

    pub fn open(&mut self, uri: &str, text: &str) {
        self.notify(
            "textDocument/didOpen",
            json!({"textDocument": {"uri": uri, "languageId": "", "version": 0, "text": text}}),
        );
    }

    pub fn change(&mut self, uri: &str, version: usize, text: &str) {
        let change = json!({"textDocument": {"uri": uri, "version": version}, "contentChanges": [{"text": text}]});
        self.notify("textDocument/didChange", change);
    }

    /// Waits for the diagnostics of a version, or without one, for those that follow a close.
    pub fn diagnostics(&mut self, uri: &str, version: Option<usize>) -> Vec<Value> {
        loop {
            if let Some(at) =
                self.published.iter().position(|found| found["uri"] == uri && found["version"] == json!(version))
            {
                return self.published.remove(at)["diagnostics"].as_array().unwrap().clone();
            }
            self.receive();
        }
    }

    fn receive(&mut self) -> Option<Result<Value, ResponseError>> {
        match self.messages.recv_timeout(Duration::from_secs(120)).expect("the server should answer") {
            Message::Response(response) => return Some(response.response_result),
            Message::Notification(notification) => self.published.push(notification.params),
            Message::Request(request) => panic!("unexpected {request:?}"),
        }
        None
    }

    /// The exit status.
    pub fn leave(mut self) -> Option<i32> {
        self.notify("exit", Value::Null);
        self.server.wait().unwrap().code()
    }

    /// Says `exit` without waiting for the answer to `shutdown`, and gives that answer.
    pub fn hurry_off(mut self) -> Result<Value, ResponseError> {
        Message::from(Request::new(0.into(), "shutdown".into(), Value::Null)).write(&mut self.input).unwrap();
        self.notify("exit", Value::Null);
        assert!(self.server.wait().unwrap().success());
        std::iter::repeat_with(|| self.receive()).flatten().next().unwrap()
    }

    pub fn shut_down(mut self) {
        self.request("shutdown", Value::Null).unwrap();
        assert_eq!(self.request("textDocument/completion", Value::Null).unwrap_err().code, -32600);
        assert_eq!(self.leave(), Some(0));
    }
}
