//! `--java` and `verete types`.

use std::process::Command;

use crate::{assert_says, folder, read};

/// The exit status, and all that was written.
fn verete(arguments: &str) -> (i32, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_verete"));
    let output = command.args(arguments.split(' ')).current_dir(folder("")).output().unwrap();
    (output.status.code().unwrap(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

#[test]
fn run_check_and_graph_take_java_source() {
    for (command, expected) in [("run", "4 are named"), ("check", "9 rules"), ("graph", "Flier")] {
        let (status, text) = verete(&format!(
            "{command} cases/inheritance/rules.drl --java cases/inheritance/zoo --java cases/inheritance/staff/Dog.java"
        ));
        assert_eq!(status, 0, "{text}");
        assert_says(text, expected);
    }
}

#[test]
fn types_writes_either_form() {
    assert_eq!(verete("types --java export"), (0, read(&folder("export/types.drl")).text().into()));
    assert_eq!(verete("types export --format rust"), (0, read(&folder("export/types.rs")).text().into()));
}

#[test]
fn a_folder_without_java_is_a_mistake() {
    for (arguments, message) in [
        ("run cases/beans/rules.drl --java nowhere", "nowhere does not exist; `--java` takes a folder"),
        ("check cases/beans/rules.drl --java ../../grammar", "there is no `.java` file in ../../grammar"),
        ("types cases/beans/rules.drl", "give a folder with `--java`"),
    ] {
        let (status, text) = verete(arguments);
        assert_eq!(status, 2, "{text}");
        assert_says(text, message);
    }
}
