//! Running other programs, with errors that say which one failed.

use std::fmt::Display;
use std::process::{Command, ExitCode, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

/// Tells the user which step comes next.
pub(crate) fn announce(step: impl Display) {
    eprintln!("==> {step}");
}

pub(crate) trait CommandExt {
    /// Runs to the end, and fails unless the program succeeds.
    fn run(&mut self) -> Result<()>;

    /// The same, returning standard output. Standard error still reaches the user.
    fn read(&mut self) -> Result<String>;

    /// The same, but standard error is shown only as part of a failure.
    fn read_quietly(&mut self) -> Result<String>;

    /// Runs to the end, and returns the program's exit code for use as our own.
    fn exit_code(&mut self) -> Result<ExitCode>;

    /// Runs silently. Returns `None`, having killed the program, if it outlasts `limit`.
    fn status_within(&mut self, limit: Duration) -> Result<Option<ExitStatus>>;
}

impl CommandExt for Command {
    fn run(&mut self) -> Result<()> {
        let status = self.status().with_context(|| cannot_start(self))?;
        ensure_success(self, status)
    }

    fn read(&mut self) -> Result<String> {
        let output = self
            .stderr(Stdio::inherit())
            .output()
            .with_context(|| cannot_start(self))?;
        ensure_success(self, output.status)?;
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }

    fn read_quietly(&mut self) -> Result<String> {
        let output = self.output().with_context(|| cannot_start(self))?;
        ensure!(
            output.status.success(),
            "{}: {}",
            failure(self, output.status),
            String::from_utf8_lossy(&output.stderr).trim()
        );
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }

    fn exit_code(&mut self) -> Result<ExitCode> {
        let status = self.status().with_context(|| cannot_start(self))?;
        let code = status.code().with_context(|| failure(self, status))?;
        Ok(u8::try_from(code).map_or(ExitCode::FAILURE, ExitCode::from))
    }

    fn status_within(&mut self, limit: Duration) -> Result<Option<ExitStatus>> {
        self.stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        let mut child = self.spawn().with_context(|| cannot_start(self))?;
        let start = Instant::now();
        while start.elapsed() < limit {
            if let Some(status) = child.try_wait()? {
                return Ok(Some(status));
            }
            std::thread::sleep(Duration::from_millis(10));
        }
        child.kill()?;
        child.wait()?;
        Ok(None)
    }
}

fn ensure_success(command: &Command, status: ExitStatus) -> Result<()> {
    ensure!(status.success(), failure(command, status));
    Ok(())
}

fn failure(command: &Command, status: ExitStatus) -> String {
    format!("`{}` failed ({status})", command_line(command))
}

fn cannot_start(command: &Command) -> String {
    format!("cannot start `{}`", command.get_program().display())
}

pub(crate) fn command_line(command: &Command) -> String {
    let words = std::iter::once(command.get_program()).chain(command.get_args());
    words
        .map(|word| word.to_string_lossy())
        .collect::<Vec<_>>()
        .join(" ")
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_failure_names_the_command() {
        let error = Command::new("sh").args(["-c", "exit 3"]).run().unwrap_err();
        assert_eq!(error.to_string(), "`sh -c exit 3` failed (exit status: 3)");
    }

    #[test]
    fn a_program_that_outlasts_its_limit_is_killed() {
        let status = Command::new("sleep")
            .arg("600")
            .status_within(Duration::from_millis(30));
        assert_eq!(status.unwrap(), None);
        let status = Command::new("false").status_within(Duration::from_secs(600));
        assert_eq!(status.unwrap().unwrap().code(), Some(1));
    }
}
