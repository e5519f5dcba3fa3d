use std::fs;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use super::*;
use crate::registry::UserRegistry;

fn machine(platform: Platform, user_home: &Path) -> Machine {
    Machine {
        platform,
        user_home: user_home.to_owned(),
        profiles: user_home.join("profiles"),
        program_folders: Vec::new(),
        variables: Default::default(),
        registry: Box::new(UserRegistry),
    }
}

/// The file's text after each step: registering, registering a moved program, and unregistering.
fn steps(client: McpClient, text: &str, folder: &str) -> Result<[String; 3]> {
    let scratch = tempfile::tempdir().unwrap();
    let machine = machine(Platform::Linux, scratch.path());
    let home = Home::at(&scratch.path().join("data"))?;
    let file = client.file(&machine);
    crate::write_file(&file, text)?;
    let read = || fs::read_to_string(&file).unwrap().replace(home.path().to_str().unwrap(), "HOME");
    let register = |folder: &str| {
        let server = McpServer::find(&machine, &home, &Path::new(folder).join(NAME))?;
        client.register(&machine, &server).inspect_err(|_| assert_eq!(read(), text))?;
        assert_eq!(client.server(&machine)?, Some(server));
        Ok(read())
    };
    let (first, second) = (register(folder)?, register("/moved")?);
    assert!(client.unregister(&machine, &home)?);
    Ok([first, second, read()])
}

#[test]
fn macos_and_windows_keep_the_desktop_apps_files_elsewhere() {
    let scratch = tempfile::tempdir().unwrap();
    let file = |client: McpClient, platform| {
        client.file(&machine(platform, scratch.path())).strip_prefix(&scratch).unwrap().display().to_string()
    };
    assert_eq!(file(McpClient::VsCode, Platform::MacOs), "profiles/Code/User/mcp.json");
    assert_eq!(file(McpClient::VsCode, Platform::Windows), "AppData/Roaming/Code/User/mcp.json");
    assert_eq!(file(McpClient::OpenCode, Platform::MacOs), ".config/opencode/opencode.json");
    assert_eq!(file(McpClient::ClaudeDesktop, Platform::Windows), "AppData/Roaming/Claude/claude_desktop_config.json");
    let packaged = "profiles/Packages/Claude_pzs8sxrjxfjjc/LocalCache/Roaming/Claude";
    fs::create_dir_all(scratch.path().join(packaged)).unwrap();
    assert_eq!(file(McpClient::ClaudeDesktop, Platform::Windows), format!("{packaged}/claude_desktop_config.json"));
}

#[test]
fn an_entry_that_the_client_moved_and_added_to_is_updated_and_removed() {
    let toml = "[mcp_servers.sideclaw]\ncommand = '/old/sideclaw'\nargs = [\n  'mcp',\n]\ntool_timeout_sec = 300\n\n\
        # Mine\n[mcp_servers.other]\ncommand = 'x'\n\n[mcp_servers.sideclaw.env]\nA = 'b'\n";
    let [_, updated, removed] = steps(McpClient::Codex, toml, "/bin").unwrap();
    let others = "\n\n# Mine\n[mcp_servers.other]\ncommand = 'x'\n";
    let ours = "[mcp_servers.sideclaw]\ncommand = \"/moved/sideclaw\"\nargs = [\"mcp\"]\ntool_timeout_sec = 300\n\
        env = { A = \"b\", SIDECLAW_HOME = \"HOME\" }\n";
    assert_eq!([updated, removed], [format!("{others}\n{ours}"), others.to_owned()]);

    let json = r#"{"mcpServers": {"a": {}, "sideclaw": {"command": "sideclaw", "args": ["mcp"], "trust": true}}}"#;
    let [_, updated, removed] = steps(McpClient::Gemini, json, "/bin").unwrap();
    let ours = r#"{"command":"/moved/sideclaw","args":["mcp"],"trust":true,"env":{"SIDECLAW_HOME":"HOME"}}"#;
    assert_eq!(updated, format!(r#"{{"mcpServers": {{"a": {{}}, "sideclaw": {ours}}}}}"#));
    assert_eq!(removed, r#"{"mcpServers": {"a": {}}}"#);
}

#[test]
fn a_file_that_cannot_take_the_entry_is_left_alone_and_never_quoted() {
    for (client, text, why) in [
        (McpClient::Cursor, "{\"key\": \"secret\"\n\"b\": 1}", "is not valid (Expected comma on line 1"),
        (McpClient::Cursor, "[]", "must map names to values"),
        (McpClient::Cursor, r#"{"mcpServers": []}"#, "must map names to values"),
        (McpClient::Cursor, r#"{"mcpServers": {}, "mcpServers": {}}"#, "cannot be edited safely"),
        (McpClient::Cursor, r#"{"mcpServers": {"sideclaw": {"url": "x"}}}"#, "another server named sideclaw"),
        (McpClient::Cursor, &"[".repeat(100_000), "is not valid"),
        (McpClient::Codex, "a = 1\nkey = \"secret", "on line 2"),
        (McpClient::Codex, "mcp_servers = { a = { command = 'x' } }", "cannot be edited safely"),
    ] {
        let cause = steps(client, text, "/bin").unwrap_err().cause;
        assert!(cause.contains(why) && !cause.contains("secret"), "{cause}");
    }
}

#[test]
fn a_file_with_no_settings_yet_is_filled() {
    for (text, left) in [("", "{}\n"), ("\u{feff}", "\u{feff}\n{}\n"), ("// none", "// none\n{}\n")] {
        assert_eq!(steps(McpClient::VsCode, text, "/bin").unwrap()[2], left);
    }
}

fn json_files() -> impl Strategy<Value = String> {
    let gap = || select(vec!["", " ", "\n  ", "\r\n\t", " // é, }\n", "/* { */"]);
    let servers = select(vec![
        r#""b": 1.50"#,
        r#""mcpServers": {}"#,
        r#""mcpServers":{"a":{"command":"x"},}"#,
        "\"mcpServers\": { // mine\n    \"a\": {}\n  }",
    ]);
    (select(vec!["", "\u{feff}"]), [gap(), gap(), gap(), gap()], servers, select(vec!["", ",", r#","z":"\u00e9""#]))
        .prop_map(|(mark, [a, b, c, d], servers, more)| format!("{mark}{a}{{{b}{servers}{more}{c}}}{d}"))
}

fn toml_files() -> impl Strategy<Value = String> {
    let lines = vec!["# é", "a.x = 1", "b = 'two'  # why", "a.y = 1979-05-27", "", "[mcp_servers.other]", "[z]", ""];
    let ends = prop::collection::vec(select(vec!["\n", "\r\n"]), 8);
    (select(vec!["", "\u{feff}"]), prop::sample::subsequence(lines, 0..=8), ends, select(vec!["", "# end"])).prop_map(
        |(mark, lines, ends, last)| {
            let body: String = lines.iter().zip(ends).flat_map(|(line, end)| [*line, end]).collect();
            format!("{mark}{body}{last}")
        },
    )
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 128, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn registering_only_inserts_and_unregistering_gives_every_byte_back(
        (client, text) in prop_oneof![(Just(McpClient::Cursor), json_files()), (Just(McpClient::Codex), toml_files())],
        folder in r#"/[a '"$\\#é]{1,8}"#,
    ) {
        let [registered, _, removed] = steps(client, &text, &folder).unwrap();
        let same_start = text.bytes().zip(registered.bytes()).take_while(|(old, new)| old == new).count();
        prop_assert!(registered.as_bytes().ends_with(&text.as_bytes()[same_start..]), "{registered:?}");
        prop_assert_eq!(removed, text);
    }
}
