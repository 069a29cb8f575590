//! A real editor, set up as the manual says.

use std::path::Path;
use std::process::Command;

const MANUAL: &str = include_str!("../../docs/editors.md");

#[test]
#[ignore = "needs Neovim"]
fn neovim_shows_findings_completes_and_jumps() {
    let folder = tempfile::tempdir().unwrap();
    let set_up = MANUAL.split("```lua\n").nth(1).and_then(|rest| rest.split("```").next()).unwrap();
    for (name, text) in
        [("init.lua", set_up), ("session.lua", include_str!("session.lua")), ("policy.sbvr", crate::SBVR)]
    {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    let binaries = Path::new(env!("CARGO_BIN_EXE_verete")).parent().unwrap().to_owned();
    let path = std::env::var_os("PATH").unwrap();
    let mut neovim = Command::new("nvim");
    neovim.env("PATH", std::env::join_paths([binaries].into_iter().chain(std::env::split_paths(&path))).unwrap());
    neovim.envs(["XDG_CACHE_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"].map(|name| (name, folder.path())));
    neovim.args(["--headless", "-n", "-u", "init.lua", "policy.sbvr", "-c", "luafile session.lua", "-c", "qall!"]);
    let output = neovim.current_dir(&folder).output().expect("Neovim should be installed");
    assert_eq!(
        String::from_utf8_lossy(&output.stdout),
        "conflict on 5 with 6\nconflict on 6 with 5\ndefinition on 4\nunknown-fact-type on 7\ncompletion is confirmed\n",
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
}
