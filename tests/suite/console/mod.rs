//! Who the console lets in. `tests/browser` tries its pages.

use std::{
    fs,
    io::{BufRead, BufReader, Read, Write},
    net::TcpStream,
    process::{Child, Stdio},
};

use crate::approval::MODES;
use crate::support::Scratch;

struct Console {
    process: Child,
    host: String,
    token: String,
}

impl Console {
    fn start(scratch: &Scratch) -> Self {
        let mut command = scratch.command(&["console"]);
        let mut process = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let url = BufReader::new(process.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let (host, token) = url.strip_prefix("http://").unwrap().split_once("/?token=").unwrap();
        Self { process, host: host.into(), token: token.into() }
    }

    /// The whole response. `HOST` and `TOKEN` in the head stand for the console's own.
    fn send(&self, head: &[&str], body: &str) -> String {
        let head = head.join("\r\n").replace("HOST", &self.host).replace("TOKEN", &self.token);
        let form = "Content-Type: application/x-www-form-urlencoded";
        let length = body.len();
        let request = format!(
            "{head}\r\n{form}\r\nContent-Length: {length}\r\nConnection: close\r\n\r\n{body}"
        );
        let mut socket = TcpStream::connect(&self.host).unwrap();
        socket.write_all(request.as_bytes()).unwrap();
        let mut response = String::new();
        socket.read_to_string(&mut response).unwrap();
        response
    }
}

impl Drop for Console {
    fn drop(&mut self) {
        self.process.kill().ok();
        self.process.wait().ok();
    }
}

#[test]
fn an_answer_needs_the_token_the_host_and_the_origin() {
    let scratch = Scratch::with_modes(MODES);
    let push = r#"{"mode": "dev", "tool": "execute_command", "arguments": {"command": "git push"}, "request_approval": true}"#;
    let check = || scratch.run_with_input(&["check", "--jsonl"], push).json();
    let body = format!("id={}&answer=once", check()["approval_id"].as_str().unwrap());
    let console = Console::start(&scratch);
    let post = "POST /TOKEN/approvals HTTP/1.1";
    let refused: [&[&str]; 9] = [
        &["POST /approvals HTTP/1.1", "Host: HOST", "Origin: http://HOST"],
        &["POST //approvals HTTP/1.1", "Host: HOST", "Origin: http://HOST"],
        &["POST /assets/approvals HTTP/1.1", "Host: HOST", "Origin: http://HOST"],
        &["POST /TOKEN0/approvals HTTP/1.1", "Host: HOST", "Origin: http://HOST"],
        &[post, "Host: HOST"],
        &[post, "Host: HOST", "Origin: null"],
        &[post, "Host: HOST", "Origin: http://127.0.0.1:1"],
        &[post, "Host: rebound.example", "Origin: http://rebound.example"],
        &[post, "Origin: http://HOST"],
    ];
    for head in refused {
        let response = console.send(head, &body);
        assert!(response.starts_with("HTTP/1.1 403"), "{head:?}: {response}");
        assert!(!response.contains(&console.token));
    }
    console.send(&[&format!("GET /TOKEN/approvals?{body} HTTP/1.1"), "Host: HOST"], "");
    assert_eq!(check()["verdict"], "ask");

    let response = console.send(&[post, "Host: HOST", "Origin: http://HOST"], &body);
    assert!(response.starts_with("HTTP/1.1 303"), "{response}");
    assert_eq!(check()["verdict"], "allow");
}

#[test]
fn without_the_token_nothing_is_shown() {
    let scratch = Scratch::with_modes(MODES);
    let console = Console::start(&scratch);
    let get = |path: &str| console.send(&[&format!("GET {path} HTTP/1.1"), "Host: HOST"], "");
    for path in ["/", "/?token=", "/modes", "/x/modes", "/assets/modes", "/assets/modes.table"] {
        let response = get(path);
        assert!(response.starts_with("HTTP/1.1 403"), "{path}: {response}");
        assert!(!response.contains("Developer") && !response.contains(&console.token));
    }
    let page = get("/TOKEN/modes");
    assert!(page.contains("Developer"));
    assert!(page.contains("content-security-policy: default-src 'none'"));
    assert!(!page.contains("set-cookie") && !page.contains(&console.token));
}

#[test]
fn the_token_is_new_each_time_and_is_written_nowhere() {
    let scratch = Scratch::with_modes(MODES);
    let console = Console::start(&scratch);
    assert_ne!(console.token, Console::start(&scratch).token);
    console
        .send(&["POST /TOKEN/current HTTP/1.1", "Host: HOST", "Origin: http://HOST"], "slug=dev");
    assert_eq!(scratch.run(&["use"]).stdout, "dev\n");
    for entry in ignore::WalkBuilder::new(&scratch.root).standard_filters(false).build() {
        let text = fs::read_to_string(entry.unwrap().path()).unwrap_or_default();
        assert!(!text.contains(&console.token));
    }
}

#[test]
fn it_listens_on_loopback_only() {
    for address in ["0.0.0.0:0", "[::]:0"] {
        let ran = Scratch::new().run(&["console", "--listen", address]);
        assert!(ran.code == 2 && ran.stderr.contains("not a loopback address"), "{ran:?}");
    }
}
