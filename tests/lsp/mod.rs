//! The language server, with a real client.

use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::support::{Outcome, Project, root};

#[test]
fn neovim_gets_every_answer_at_the_right_column_after_text_that_is_not_ascii() {
    let shader = "import super::shapes::{dome};\nfn elevation(p: Point) -> f32 {\n    /* höhe 山 🏔 */ return dome(p.uv, 2.0) * p.belo + 0.0;\n}\n";
    let project = Project::small(shader, "");
    project.write(
        "shapes.wgsl",
        "\u{feff}/// A hill.\r\n/* 🏔🏔 */ fn dome(uv: vec2f, größe: f32) -> f32 { return größe * uv.x; }\r\n",
    );
    project.replace("scene.ron", r#""ground""#, r#""🏔 Grund""#);
    let mut neovim = Command::new("nvim");
    neovim
        .args(["--headless", "--clean", "-n", "-S"])
        .arg(root().join("tests/lsp/client.lua"))
        .current_dir(project.path(""));
    Outcome::of(neovim.env("TALWEG", env!("CARGO_BIN_EXE_talweg")).env("XDG_CACHE_HOME", project.path("cache")))
        .succeeds();

    let answers = project.json("answers.json");
    let says = |value: &Value, text: &str| assert!(value.to_string().contains(text), "no `{text}` in {value}");
    assert!(answers["failure"].is_null(), "{answers:#}");
    assert_eq!(
        [&answers["typo"][0]["at"], &answers["unsaved"][0]["at"], &answers["scene"][0]["at"]],
        ["belo", "dome", "sed"]
    );
    says(&answers["typo"], "did you mean `below`");
    assert_eq!(answers["members"], json!(["pos", "uv", "below", "cell", "time", "seed"]));
    says(&answers["hover"], "below: f32\\n```\\nThe height left by the stack");
    let signature = &answers["signature"]["signatures"][0];
    assert_eq!(signature["label"], "dome(uv: vec2f, größe: f32) -> f32");
    assert_eq!(
        [&signature["parameters"][1]["label"], &answers["signature"]["activeParameter"]],
        [&json!([16, 26]), &json!(1)]
    );
    let completed = shader.replace("belo + 0.0", "below + signed_pow(1.0, 2.0)");
    assert_eq!(answers["completed"], format!("import talweg::shape::{{signed_pow}};\n{}", completed.trim_end()));
    assert_eq!(answers["library"], json!(["shape.wgsl", "signed_pow"]));
    assert_eq!(answers["import"], json!(["shapes.wgsl", "dome"]));
    assert_eq!(answers["shader"][0], "elevation.wgsl");
    says(&answers["fields"], r#""seed""#);
    says(&answers["component"], "layer: ()");
    assert_eq!(project.read("elevation.wgsl"), shader);
}

#[test]
fn a_request_that_makes_no_sense_gets_an_error_and_the_server_goes_on() {
    let nowhere = json!({ "textDocument": { "uri": "untitled:one" }, "position": { "line": 900, "character": 900 } });
    let printed = json!(exchange(
        json!({}),
        &[
            json!({ "id": 2, "method": "textDocument/rename", "params": nowhere }),
            json!({ "id": 3, "method": "textDocument/hover", "params": { "position": "here" } }),
            opening("const a = mix"),
            json!({ "id": 4, "method": "textDocument/hover", "params": nowhere }),
        ],
    ));
    assert!(["-32601", "-32602", "fn mix("].iter().all(|part| printed.to_string().contains(part)), "{printed}");
}

fn opening(text: &str) -> Value {
    json!({ "method": "textDocument/didOpen", "params": { "textDocument": { "uri": "untitled:one", "text": text } } })
}

/// All that the server sends to a client with these capabilities, between its start and an orderly end.
fn exchange(capabilities: Value, messages: &[Value]) -> Vec<Value> {
    let start = [
        json!({ "id": 1, "method": "initialize", "params": { "capabilities": capabilities } }),
        json!({ "method": "initialized", "params": {} }),
    ];
    let end = [json!({ "id": 99, "method": "shutdown" }), json!({ "method": "exit" })];
    let project = Project::empty();
    let mut server = project.command("lsp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().expect("it is built");
    let mut input = server.stdin.take().expect("it is piped");
    for message in start.iter().chain(messages).chain(&end).map(Value::to_string) {
        write!(input, "Content-Length: {}\r\n\r\n{message}", message.len()).expect("the server reads on");
    }
    drop(input);
    let output = server.wait_with_output().expect("the server ends");
    assert!(output.status.success());
    let printed = String::from_utf8_lossy(&output.stdout);
    let bodies = printed.split("Content-Length: ").filter_map(|framed| framed.split_once("\r\n\r\n"));
    bodies.map(|(_, body)| serde_json::from_str(body).expect("it is JSON")).collect()
}

#[test]
fn each_client_is_answered_in_the_forms_that_it_says_it_takes() {
    let text = "/// Tall.\nfn peak(größe: f32) -> f32 { return 1.0; }\nstruct Rock { a: f32 }\nconst a = peak(1.0, ";
    let ask = |id: u32, what: &str, character: u32| {
        let place =
            json!({ "textDocument": { "uri": "untitled:one" }, "position": { "line": 3, "character": character } });
        json!({ "id": id, "method": format!("textDocument/{what}"), "params": place })
    };
    let messages = [opening(text), ask(2, "hover", 11), ask(3, "signatureHelp", 20), ask(4, "completion", 20)];
    let answers = |capabilities: Value| {
        let sent = exchange(capabilities, &messages);
        let result = |id: u32| &sent.iter().find(|message| message["id"] == id).unwrap()["result"];
        let item = |label: &str| result(4).as_array().unwrap().iter().find(|item| item["label"] == label).unwrap();
        json!({
            "hover": result(2)["contents"],
            "signature": result(3)["signatures"][0]["documentation"],
            "parameter": result(3)["signatures"][0]["parameters"][0]["label"],
            "active": result(3)["activeParameter"],
            "completion": item("peak")["documentation"],
            "kind": item("Rock")["kind"],
            "watches": sent.iter().any(|message| message["method"] == "client/registerCapability"),
        })
    };

    let plain = json!({
        "hover": { "kind": "plaintext", "value": "fn peak(größe: f32) -> f32\n\nTall." },
        "signature": "Tall.",
        "parameter": "größe: f32",
        "active": 1,
        "completion": "Tall.",
        "kind": 7,
        "watches": false,
    });
    assert_eq!(answers(json!({})), plain);
    assert_eq!(answers(json!({ "textDocument": { "hover": { "contentFormat": ["plaintext", "markdown"] } } })), plain);

    let formats = json!(["markdown", "plaintext"]);
    let capable = json!({
        "workspace": { "didChangeWatchedFiles": { "dynamicRegistration": true } },
        "textDocument": {
            "hover": { "contentFormat": formats },
            "completion": { "completionItem": { "documentationFormat": formats }, "completionItemKind": { "valueSet": [22] } },
            "signatureHelp": { "signatureInformation": {
                "documentationFormat": formats,
                "parameterInformation": { "labelOffsetSupport": true },
                "noActiveParameterSupport": true,
            } },
        },
    });
    let markdown = |text: &str| json!({ "kind": "markdown", "value": text });
    let rich = json!({
        "hover": markdown("```wgsl\nfn peak(größe: f32) -> f32\n```\nTall."),
        "signature": markdown("Tall."),
        "parameter": [5, 15],
        "active": null,
        "completion": markdown("Tall."),
        "kind": 22,
        "watches": true,
    });
    assert_eq!(answers(capable), rich);
}
