//! The app and the server example open each other's saves.

#[allow(dead_code, reason = "the test stands in for its `main`")]
#[path = "../../voxweir-examples/examples/server.rs"]
mod server;

use std::path::Path;
use std::process::Command;

fn run_app(folder: &Path, arguments: &str) {
    let mut app = Command::new(env!("CARGO_BIN_EXE_voxweir"));
    let output = (app.args(arguments.split(' ')).current_dir(folder)).output();
    let output = output.unwrap();
    assert!(output.status.success(), "`{arguments}`: {output:?}");
}

/// The names of the blocks in the column of the first player's tower, from the bottom.
fn column(folder: &Path, world: &str) -> Vec<String> {
    let options = "-o column.csv --box=0,-100,0,0,600,0 --columns y,block";
    run_app(folder, &format!("export {world} {options}"));
    let text = std::fs::read_to_string(folder.join("column.csv")).unwrap();
    let rows = text.lines().skip(1).map(|row| row.split_once(',').unwrap());
    let mut rows = Vec::from_iter(rows.map(|(y, name)| (y.parse::<i32>().unwrap(), name)));
    rows.sort_unstable();
    rows.into_iter().map(|(_, name)| name.to_owned()).collect()
}

#[test]
fn the_app_exports_the_server_s_towers_on_the_server_s_terrain() {
    let folder = tempfile::tempdir().unwrap();
    server::visit(&folder.path().join("server.voxweir")).unwrap();

    let built = column(folder.path(), "server.voxweir");
    let foot = built.iter().position(|name| name == "brick").unwrap();
    assert_eq!(built[foot..], ["brick"; 40]);
    assert!(foot > 0 && built[..foot] == column(folder.path(), "terrain --seed 7")[..foot]);
}

#[test]
fn the_server_builds_in_a_save_that_the_app_made() {
    let folder = tempfile::tempdir().unwrap();
    run_app(folder.path(), "new app.voxweir --seed 3");
    let visit = || server::visit(&folder.path().join("app.voxweir")).unwrap();
    assert_eq!([visit(), visit()], [[0; 3], [40; 3]]);
    let built = column(folder.path(), "app.voxweir");
    assert_eq!(built.iter().filter(|name| *name == "brick").count(), 80);
}
