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
    let messages = [
        json!({ "id": 1, "method": "initialize", "params": { "capabilities": {} } }),
        json!({ "method": "initialized", "params": {} }),
        json!({ "id": 2, "method": "textDocument/rename", "params": nowhere }),
        json!({ "id": 3, "method": "textDocument/hover", "params": { "position": "here" } }),
        json!({ "method": "textDocument/didOpen", "params": { "textDocument": { "uri": "untitled:one", "text": "const a = mix" } } }),
        json!({ "id": 4, "method": "textDocument/hover", "params": nowhere }),
        json!({ "id": 5, "method": "shutdown" }),
        json!({ "method": "exit" }),
    ];
    let project = Project::empty();
    let mut server = project.command("lsp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    for message in messages.map(|message| message.to_string()) {
        write!(server.stdin.as_ref().unwrap(), "Content-Length: {}\r\n\r\n{message}", message.len()).unwrap();
    }
    server.stdin.take();
    let output = server.wait_with_output().unwrap();
    let printed = String::from_utf8(output.stdout).unwrap();
    assert!(
        output.status.success() && ["-32601", "-32602", "fn mix("].iter().all(|part| printed.contains(part)),
        "{printed}"
    );
}
