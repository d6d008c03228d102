//! Files that are not opened, and are left as they were.

use std::fs;

use insta::assert_snapshot;
use voxweir_save::{Save, SaveError, repair, verify};

use crate::fixture::{BASE, Fixture, registry};

/// The message that every way in gives.
#[track_caller]
fn refusal(fixture: &Fixture) -> String {
    let before = fixture.files();
    let message = verify(&fixture.path).unwrap_err().to_string();
    for error in [
        Save::open(&fixture.path)
            .and_then(|save| save.base_world())
            .err(),
        Save::open_read_only(&fixture.path)
            .and_then(|save| save.base_world())
            .err(),
        repair(&fixture.path).err(),
    ] {
        assert_eq!(error.unwrap().to_string(), message);
    }
    assert!(matches!(
        Save::create(&fixture.path, BASE, &registry(1)),
        Err(SaveError::Exists)
    ));
    assert!(fixture.files() == before, "the files changed");
    message
}

#[test]
fn a_newer_format() {
    let fixture = Fixture::new();
    fixture.run("PRAGMA user_version = 3; DROP TABLE chunks;");
    assert_snapshot!(refusal(&fixture), @"it has save format 3, and this version reads up to 2; use a newer Voxweir");
    assert_eq!(fixture.files().len(), 1);
}

#[test]
fn what_a_crashed_program_left_in_a_log_is_not_folded_in() {
    for (live, statements, expected) in [
        (
            Fixture::new(),
            "PRAGMA journal_mode = WAL; PRAGMA user_version = 3",
            "it has save format 3",
        ),
        (
            Fixture::vacant(),
            "PRAGMA journal_mode = WAL; CREATE TABLE notes (text)",
            "not a Voxweir save",
        ),
    ] {
        let (database, crashed) = (live.database(), Fixture::vacant());
        database.execute_batch(statements).unwrap();
        for suffix in ["", "-wal"] {
            fs::copy(live.beside(suffix), crashed.beside(suffix)).unwrap();
        }
        assert!(refusal(&crashed).contains(expected));
    }
}

#[test]
fn another_database() {
    let fixture = Fixture::vacant();
    fixture.run("PRAGMA page_size = 512; PRAGMA user_version = 1; CREATE TABLE chunks (data);");
    assert_snapshot!(refusal(&fixture), @"it is an SQLite database, but not a Voxweir save");
}

#[test]
fn other_files() {
    let fixture = Fixture::vacant();
    for length in [1, 99, 4096, 5000] {
        fs::write(&fixture.path, "x".repeat(length)).unwrap();
        assert_eq!(refusal(&fixture), SaveError::NotADatabase.to_string());
    }
    assert!(matches!(
        Save::open(fixture.path.parent().unwrap()),
        Err(SaveError::NotADatabase)
    ));
}

#[test]
fn a_file_cut_anywhere() {
    let fixture = Fixture::new();
    let whole = fs::read(&fixture.path).unwrap();
    let boundaries = (4096..whole.len()).step_by(4096);
    for length in boundaries.chain([0, 1, 16, 99, 100, 4095, 4097, whole.len() - 1]) {
        fs::write(&fixture.path, &whole[..length]).unwrap();
        assert_eq!(
            refusal(&fixture),
            SaveError::Truncated.to_string(),
            "{length}"
        );
    }
}

#[test]
fn a_cut_file_whose_log_does_not_make_up_for_it() {
    let crashed = Fixture::new().in_format_1(39);
    crashed.change_bytes(|bytes| bytes.truncate(12 * 4096));
    assert_eq!(refusal(&crashed), SaveError::Truncated.to_string());
}

#[test]
fn damage_to_what_gives_the_records_their_meaning() {
    for (statement, part) in [
        ("UPDATE base_world SET data = x'00'", "base world"),
        ("DELETE FROM base_world", "base world"),
        (
            "UPDATE blocks SET name = 'lava' WHERE id = 1",
            "block names",
        ),
        (
            "UPDATE blocks SET colour = 'red' WHERE id = 3",
            "block names",
        ),
        (
            "UPDATE blocks SET look = x'000e0c080f00' WHERE id = 1",
            "block names",
        ),
        ("UPDATE blocks SET look = 7 WHERE id = 1", "block names"),
        ("DELETE FROM blocks WHERE id = 4", "block names"),
    ] {
        let fixture = Fixture::new();
        fixture.run(statement);
        assert_eq!(
            refusal(&fixture),
            SaveError::DamagedMetadata(part).to_string()
        );
    }
}

#[test]
fn any_schema_but_the_formats() {
    let rewrite = |old: &str, new: &str| {
        format!(
            "PRAGMA writable_schema = ON; UPDATE sqlite_schema SET sql = replace(sql, '{old}', '{new}')"
        )
    };
    let endless = "DROP TABLE set_aside; CREATE VIEW set_aside AS
        WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers) SELECT n FROM numbers";
    let huge =
        "DROP TABLE base_world; CREATE TABLE base_world (checksum, data AS (zeroblob(300000000)));
        INSERT INTO base_world VALUES (0)";
    let trigger = "CREATE TRIGGER undo AFTER INSERT ON chunks BEGIN DELETE FROM chunks; END";
    for (statements, name) in [
        (endless.to_owned(), "set_aside"),
        (huge.to_owned(), "base_world"),
        (trigger.to_owned(), "undo"),
        ("CREATE TABLE notes (text)".to_owned(), "notes"),
        ("CREATE INDEX more ON chunks (hex(data))".to_owned(), "more"),
        (
            format!("CREATE VIEW long AS SELECT '{}'", "x".repeat(9999)),
            "sqlite_schema",
        ),
        (
            rewrite("KEY, level", "KEY ON CONFLICT REPLACE, level"),
            "chunks",
        ),
    ] {
        for fixture in [Fixture::new(), Fixture::new().in_format_1(40)] {
            fixture.run(&statements);
            let expected = SaveError::ForeignSchema(name.to_owned());
            assert_eq!(refusal(&fixture), expected.to_string());
        }
    }
}
