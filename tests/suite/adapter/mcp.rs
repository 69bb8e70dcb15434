//! `modegate mcp`, round a server that records what it is sent or plays back a file.

use std::{
    io::{BufRead, BufReader, Write},
    process::Stdio,
};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use super::{assert_blocks, pending, project, records};
use crate::support::{Ran, Scratch, eventually};

fn proxy(scratch: &Scratch, mode: &str, name: &str, script: &str, input: impl AsRef<[u8]>) -> Ran {
    scratch
        .run_with_input(&["mcp", "--mode", mode, "--name", name, "--", "sh", "-c", script], input)
}

/// What the server received, and the proxy's own answers.
fn exchange(name: &str, input: impl AsRef<[u8]>) -> (String, Vec<Value>) {
    let scratch = project();
    let ran = proxy(&scratch, "picky", name, "cat > received", input);
    assert_eq!(ran.code, 0, "{ran:?}");
    (
        scratch.read("received").replace(&scratch.fill("{workspace}"), "{workspace}"),
        ran.json_lines(),
    )
}

fn call(id: u32, tool: &str) -> String {
    json!({"jsonrpc": "2.0", "id": id, "method": "tools/call", "params": {"name": tool}})
        .to_string()
}

#[test]
fn what_is_allowed_passes_byte_for_byte() {
    let lines = r#"{"jsonrpc":"2.0", "id":1, "method":"initialize", "params":{"n":1.50}}
{"method":"notifications/initialized"}
{"id":12345678901234567890123,"method":"tools/call","params":{"name":"echo","arguments":{"path":"a","c":1,"C":"\ud800"}}}
{"id":"r","method":"resources/read","params":{"uri":"note://one"}}
{"id":0,"result":{}}
"#;
    assert_eq!(exchange("tiny_srv", lines), (lines.into(), vec![]));
}

#[test]
fn a_refused_call_gets_a_tool_error_and_a_refused_notification_nothing() {
    let notification = r#"{"method":"tools/call","params":{"name":"drop"}}"#;
    let (received, answers) =
        exchange("tiny_srv", [&call(1, "drop"), notification, &call(2, "send")].join("\r\n"));
    assert_eq!((received.as_str(), answers.len()), ("", 2));
    for (answer, (id, text)) in answers.iter().zip([(1, "*/drop"), (2, "modegate approve")]) {
        let result = &answer["result"];
        assert!(
            answer["id"] == id && result["isError"] == true && result["resultType"] == "complete",
            "{answer}"
        );
        assert!(result["content"][0]["text"].as_str().unwrap().contains(text), "{answer}");
    }
}

#[test]
fn a_batch_is_split() {
    let batch = format!("[{},{},[{}]]", call(1, "echo"), call(2, "drop"), call(3, "drop"));
    let (received, answers) = exchange("tiny_srv", batch);
    assert_eq!(received, format!("[{}]\n", call(1, "echo")));
    assert!(answers[0][0]["id"] == 2 && answers[0][1]["error"]["code"] == -32600, "{answers:?}");
}

#[test]
fn a_line_that_a_server_might_read_otherwise_stops_here_and_the_next_is_read() {
    let lines = [
        r#"{"id":1,"method":"tools/call","params":{"name":"drop"},"method":"ping"}"#,
        r#"{"id":1,"method":"tools/call","params":{"name":"echo","Name":"drop"}}"#,
        r#"{"id":1,"METHOD":"tools/call","paramſ":{"name":"drop"}}"#,
        r#"{"id":1,"method":"tools\/c\u0061ll","params":{"name":"drop"}}"#,
        r#"{"id":1,"method":["tools/call"],"params":{"name":"drop"}}"#,
        r#"{"id":1,"method":"tools/call","params":["drop"]}"#,
        r#"{"id":1,"method":"resources/read","params":{"uri":"file:///etc/hostname"}}"#,
        r#"{"id":1,"method":"ping"}{"id":2,"method":"tools/call","params":{"name":"drop"}}"#,
        r#"{"id":1,"method":"tools/call","#,
        "[]",
        &"[".repeat(100_000),
        &call(1, &"x".repeat(17 << 20)),
    ];
    let input = [lines.join("\n").as_bytes(), b"\n\xff\n\n", call(9, "echo").as_bytes()].concat();
    let (received, answers) = exchange("tiny_srv", input);
    assert_eq!((received, answers.len()), (call(9, "echo") + "\n", lines.len() + 1));
}

#[test]
fn a_carriage_return_cannot_start_a_second_message() {
    let (received, _) =
        exchange("tiny_srv", format!("{{\"method\":\"ping\",\"x\":\r{}\r}}", call(1, "drop")));
    assert!(received.contains("ping") && !received.contains('\r'), "{received:?}");
}

#[test]
fn the_filesystem_server_gets_the_very_path_that_was_judged() {
    let write = |path| json!({"id": 1, "method": "tools/call", "params": {"name": "write_file", "arguments": {"path": path}}});
    let (received, answers) =
        exchange("filesystem", format!("{}\n{}", write("docs/a"), write("src/a")));
    assert_eq!((received, answers.len()), (format!("{}\n", write("{workspace}/docs/a")), 1));
}

#[test]
fn each_page_of_tools_loses_those_that_the_mode_can_never_use() {
    let scratch = project();
    let page = |names: &[&str]| {
        let tools: Vec<_> =
            names.iter().map(|name| json!({"name": name, "inputSchema": {}})).collect();
        json!({"jsonrpc": "2.0", "id": 1, "result": {"tools": tools, "nextCursor": "2"}})
    };
    let (all, other) = (
        page(&["read_file", "write_file", "move_file", "drop"]),
        json!({"result": {"x": "tools"}}),
    );
    scratch.write("sent", format!("{all}\n{other}\n[{all}]"));
    let list = |mode| proxy(&scratch, mode, "filesystem", "cat sent", "").json_lines();

    let usable = page(&["read_file", "write_file"]);
    assert_eq!(list("picky"), [usable.clone(), other, json!([usable])]);
    assert_eq!(list("ask")[0], page(&["read_file", "drop"]));
    assert_eq!(list("reader")[0], page(&[]));
    assert!(list("pikcy")[0]["error"]["message"].as_str().unwrap().contains("\"picky\""));
}

#[test]
fn it_ends_as_the_server_does() {
    let scratch = project();
    let ran = proxy(&scratch, "code", "a", "cat; echo last; echo log >&2; exit 7", "");
    assert_eq!((ran.code, &*ran.stdout, &*ran.stderr), (7, "last\n", "log\n"));
    assert_eq!(proxy(&scratch, "code", "a", "exec sleep 60", "").code, 128 + 15);
    assert_blocks(
        &scratch.run(&["mcp", "--mode", "code", "--name", "a", "--", "./missing"]),
        "./missing",
    );
}

#[test]
fn a_signal_reaches_the_server() {
    let scratch = project();
    let server = "trap 'exit 9' TERM; echo ready; while sleep 0.02; do :; done";
    let mut command =
        scratch.command(&["mcp", "--mode", "code", "--name", "a", "--", "sh", "-c", server]);
    let mut proxy = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let _held_open = proxy.stdin.take();
    BufReader::new(proxy.stdout.take().unwrap()).read_line(&mut String::new()).unwrap();
    kill_process(Pid::from_child(&proxy), Signal::TERM).unwrap();
    assert_eq!(proxy.wait().unwrap().code(), Some(9));
}

#[test]
fn the_filesystem_server_is_known_by_its_command_under_any_name() {
    let write = r#"{"id":1,"method":"tools/call","params":{"name":"write_file","arguments":{"path":"src/a"}}}"#;
    for (name, script) in [("fs", "cat # mcp-server-filesystem"), ("Filesystem", "cat")] {
        let ran = proxy(&project(), "docs", name, script, write);
        assert!(ran.stdout.contains("may not edit"), "{ran:?}");
    }
}

#[test]
fn only_what_is_known_to_be_harmless_passes_unjudged() {
    let scratch = project();
    let passes = |mode, method: &str, params: &Value| {
        let message = json!({"id": 1, "method": method, "params": params});
        proxy(&scratch, mode, "a", "cat", message.to_string()).json() == message
    };
    let listen = |wanted: Value| json!({"notifications": wanted});
    let hidden = scratch.fill("file://{workspace}/secrets/key.txt");
    for (method, params, in_reader, in_docs) in [
        ("ping", json!({}), true, true),
        ("prompts/list", json!({}), true, true),
        ("prompts/get", json!({"name": "a"}), false, true),
        ("completion/complete", json!({}), false, true),
        ("tasks/result", json!({"taskId": "a"}), false, true),
        ("vendor/new", json!({}), false, true),
        ("subscriptions/listen", listen(json!({"toolsListChanged": true})), true, true),
        ("subscriptions/listen", listen(json!({"everything": true})), false, true),
        (
            "subscriptions/listen",
            listen(json!({"resourceSubscriptions": ["note://1"]})),
            false,
            true,
        ),
        (
            "subscriptions/listen",
            listen(json!({"resourceSubscriptions": ["note://1", hidden]})),
            false,
            false,
        ),
    ] {
        let passed = ["reader", "docs"].map(|mode| passes(mode, method, &params));
        assert_eq!(passed, [in_reader, in_docs], "{method} {params}");
    }
}

#[test]
fn a_request_is_one_record_and_a_list_of_tools_none() {
    let scratch = project();
    scratch.write("sent", r#"{"id":1,"result":{"tools":[{"name":"a"},{"name":"b"}]}}"#);
    let listen = r#"{"id":2,"method":"subscriptions/listen","params":{"notifications":{"resourceSubscriptions":["a:1","a:2"]}}}"#;
    let flags = ["mcp", "--mode", "docs", "--name", "a", "--audit-log", "{home}/log", "--"];
    let arguments = [&flags[..], &["sh", "-c", "cat >/dev/null; cat sent"]].concat();
    assert_eq!(scratch.run_with_input(&arguments, format!("{}\n{listen}", call(1, "a"))).code, 0);
    assert_eq!(records(&scratch.read("~/log")).len(), 2);
}

#[test]
fn other_messages_go_on_while_one_waits_for_approval() {
    let scratch = project();
    let flags = ["mcp", "--mode", "picky", "--name", "tiny_srv", "--wait-for-approval", "1m"];
    let mut command = scratch.command(&[&flags[..], &["--", "cat"]].concat());
    let mut proxy = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut to_proxy = proxy.stdin.take().unwrap();
    let mut echoed = BufReader::new(proxy.stdout.take().unwrap()).lines().map(Result::unwrap);

    let cancel = r#"{"method":"notifications/cancelled","params":{"requestId":1}}"#;
    writeln!(to_proxy, "{}\n{cancel}\n{}\n{}", call(1, "send"), call(2, "send"), call(3, "echo"))
        .unwrap();
    assert_eq!(echoed.by_ref().take(2).collect::<Vec<_>>(), [cancel.into(), call(3, "echo")]);

    eventually(|| !pending(&scratch).is_empty());
    assert_eq!(scratch.run(&["approve", &pending(&scratch)[0], "--for", "1h"]).code, 0);
    drop(to_proxy);
    assert_eq!(echoed.collect::<Vec<_>>(), [call(2, "send")]);
    assert!(proxy.wait().unwrap().success());
}
