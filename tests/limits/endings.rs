//! A closed pipe, a full disk and Ctrl-C.

use std::collections::BTreeMap;
use std::fs::{self, File, Permissions};
use std::io;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;
use std::process::{Command, Stdio};

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use tempfile::TempDir;

use crate::{command, ending, folder_of, many};

/// Commands that print, each with the status that it ends with.
const PRINTING: [(&str, i32); 17] = [
    ("run r.drl", 0),
    ("run r.drl --format json", 0),
    ("run r.drl --format csv", 0),
    ("run r.drl --format count", 0),
    ("run p.sbvr --facts cases.json", 1),
    ("check r.drl", 1),
    ("check p.sbvr --format sarif", 0),
    ("explain", 0),
    ("graph r.drl", 0),
    ("table t.csv", 0),
    ("types --java A.java", 0),
    ("completions bash", 0),
    ("net check n.net", 1),
    ("net check n.net --format json", 1),
    ("net sim n.net --format json", 1),
    ("net replay n.net trails.json", 0),
    ("net export n.net --format pnml", 0),
];

/// Commands that replace a file, or write into a folder.
const WRITING: [&str; 10] = [
    "run r.drl --save saved",
    "check r.drl --write-baseline out",
    "check p.sbvr --emit-smt smt",
    "graph r.drl -o out",
    "types --java A.java -o out",
    "net check n.net --trail trails.json",
    "net check n.net --cover trails.json",
    "net check n.net --unfold out",
    "net sim n.net --trail trails.json",
    "net export n.net --format pnml -o out",
];

fn inputs() -> TempDir {
    let rules = many(20, |n| format!("r{n}: It is obligatory that if age is {n} then age is at most 0.\n"));
    let folder = folder_of(&[
        ("r.drl", "declare P n : int end rule r when then insert(new P()); end rule s when P(n > 1, n < 1) then end"),
        ("endless.drl", r#"rule r when then while (true) System.out.println("more"); end"#),
        ("p.sbvr", "Term: age\nConcept type: Integer\nr: It is obligatory that age is at least 5."),
        ("many.sbvr", &format!("Term: age\nConcept type: Integer\n{rules}")),
        ("cases.json", r#"[{"age": 1}]"#),
        ("none.jsonl", ""),
        ("t.csv", "RuleSet,p\nRuleTable T\nCONDITION\nP\nn\nlabel\n1"),
        ("A.java", "public class A { public int n; }"),
        ("n.net", "pl p (1)\ntr t p -> q"),
        ("loop.net", "pl p (1)\ntr t p -> p"),
    ]);
    ending(&mut command(&folder, "net check n.net --trail trails.json"));
    ending(&mut command(&folder, "check r.drl --write-baseline out"));
    ending(&mut command(&folder, "run r.drl --script none.jsonl --save saved"));
    fs::create_dir(folder.path().join("smt")).unwrap();
    folder
}

/// The files in a folder, with their bytes.
fn contents(folder: &Path) -> BTreeMap<String, Vec<u8>> {
    let files = fs::read_dir(folder).unwrap().flatten();
    files.filter_map(|file| Some((file.file_name().into_string().ok()?, fs::read(file.path()).ok()?))).collect()
}

fn closed_pipe() -> io::PipeWriter {
    io::pipe().unwrap().1
}

#[test]
fn a_closed_pipe_changes_no_verdict() {
    let folder = inputs();
    for (arguments, status) in PRINTING {
        let usual = ending(&mut command(&folder, arguments));
        assert_eq!(usual.0, Some(status), "{arguments}: {}", usual.1);
        assert_eq!(ending(command(&folder, arguments).stdout(closed_pipe())), usual, "{arguments}");
        assert_eq!(ending(command(&folder, arguments).stderr(closed_pipe())).0, usual.0, "{arguments}");
    }
}

#[test]
fn a_closed_pipe_stops_endless_output_but_costs_no_file() {
    let folder = inputs();
    for arguments in ["run endless.drl", "net sim loop.net --steps 1000000000000"] {
        assert_eq!(ending(command(&folder, arguments).stdout(closed_pipe())), (Some(0), String::new()));
    }
    for arguments in ["run r.drl --save new", "net sim n.net --trail new"] {
        ending(command(&folder, arguments).stdout(closed_pipe()));
        fs::remove_file(folder.path().join("new")).expect(arguments);
    }
}

#[test]
fn output_to_a_full_disk_is_an_error_and_saves_no_session() {
    let folder = inputs();
    let before = contents(folder.path());
    for arguments in
        PRINTING.iter().map(|(arguments, _)| *arguments).chain(["run endless.drl", "run r.drl --save saved"])
    {
        let (status, errors) = ending(command(&folder, arguments).stdout(File::create("/dev/full").unwrap()));
        assert!(status == Some(3) && errors.contains("cannot write the output"), "{arguments}: {errors}");
    }
    assert_eq!(contents(folder.path()), before);
}

#[test]
fn a_file_that_has_no_room_is_left_as_it_was() {
    let folder = inputs();
    let before = contents(folder.path());
    for arguments in WRITING {
        let mut shell = Command::new("sh");
        shell.args(["-c", r#"ulimit -f 0; exec "$@""#, "sh", env!("CARGO_BIN_EXE_verete")]).args(arguments.split(' '));
        let (status, errors) = ending(shell.current_dir(&folder));
        assert!(status == Some(3) && errors.contains("cannot write"), "{arguments}: {errors}");
        assert_eq!((contents(folder.path()), contents(&folder.path().join("smt")).len()), (before.clone(), 0));
    }
}

#[test]
fn a_signal_leaves_only_whole_files() {
    for signal in [Signal::SIGINT, Signal::SIGTERM, Signal::SIGHUP] {
        let folder = inputs();
        let mut child = command(&folder, "check many.sbvr --emit-smt smt").stdout(Stdio::null()).spawn().unwrap();
        let questions = folder.path().join("smt");
        while fs::read_dir(&questions).unwrap().next().is_none() {
            assert!(child.try_wait().unwrap().is_none() || !contents(&questions).is_empty(), "nothing was written");
            std::thread::sleep(std::time::Duration::from_millis(1));
        }
        // The child may have ended already.
        kill(Pid::from_raw(child.id().cast_signed()), signal).ok();
        child.wait().unwrap();
        for (name, bytes) in contents(&questions) {
            assert!(name.ends_with(".smt2") && String::from_utf8_lossy(&bytes).contains("(check-sat"), "{name}");
        }
    }
}

#[test]
fn a_replaced_file_keeps_its_permissions_and_its_links() {
    let folder = inputs();
    let (file, link) = (folder.path().join("saved"), folder.path().join("link"));
    fs::set_permissions(&file, Permissions::from_mode(0o600)).and_then(|()| symlink("saved", &link)).unwrap();
    let before = fs::read(&file).unwrap();
    assert_eq!(ending(&mut command(&folder, "run r.drl --save link")).0, Some(0));
    assert!(
        link.is_symlink() && fs::read(&file).is_ok_and(|after| after != before && after.starts_with(b"\x89verete"))
    );
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);
}
