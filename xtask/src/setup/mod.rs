//! Installs what the app and the tests need from the system, and nothing that is already there.

mod installer;
mod needs;
mod probe;
#[allow(unsafe_code)]
mod shared_libraries;

use std::io::IsTerminal;

use anyhow::{Result, bail};

use self::installer::Installer;
pub(crate) use self::needs::{Display, Need};
pub(crate) use self::probe::{display, validation_directory};
use crate::process::{CommandExt, announce, command_line};

pub(crate) fn ensure(needs: &[Need]) -> Result<()> {
    let mut installed = Vec::new();
    // A second round happens when a driver that could not be tried without a loader fails with one.
    loop {
        let missing = needs::missing(needs, probe::is_met, probe::has_driver_manifest());
        if missing.is_empty() {
            return Ok(());
        }
        if let Some(need) = missing.iter().find(|need| installed.contains(*need)) {
            bail!(
                "{} is installed, but {need} is still missing; check PATH and any VK_* variables",
                need.debian_package()
            );
        }
        install(&missing)?;
        installed.extend(missing);
    }
}

fn install(missing: &[Need]) -> Result<()> {
    let installer = Installer {
        os_release: std::fs::read_to_string("/etc/os-release").unwrap_or_default(),
        is_root: probe::is_root(),
        has_sudo: probe::has_program("sudo"),
        ci_variable: std::env::var("CI").ok(),
        has_terminal: std::io::stdin().is_terminal(),
    };
    let mut plan = installer.plan(missing)?;
    announce(format_args!("This machine lacks {}", needs::list(missing)));
    for command in &plan.commands {
        eprintln!("    {}", command_line(command));
    }
    if plan.asks_first {
        eprint!("Run these commands? [y/N] ");
        let mut answer = String::new();
        std::io::stdin().read_line(&mut answer)?;
        if !installer::is_yes(&answer) {
            bail!("nothing was installed; run the commands above, then try again");
        }
    }
    let [update, install] = &mut plan.commands;
    // One unreachable source fails the update, though the packages may well come from another.
    if let Err(error) = update.stdout(std::io::stderr()).run() {
        eprintln!("warning: {error:#}");
    }
    install.stdout(std::io::stderr()).run()
}
