//! Decides whether and how to install packages. Nothing here touches the machine.

use std::process::Command;

use anyhow::{Result, ensure};

use super::needs::{Need, list};

/// The facts that the decision rests on.
pub(super) struct Installer {
    /// The text of `/etc/os-release`.
    pub(super) os_release: String,
    pub(super) is_root: bool,
    pub(super) has_sudo: bool,
    pub(super) ci_variable: Option<String>,
    pub(super) has_terminal: bool,
}

#[derive(Debug)]
pub(super) struct Plan {
    pub(super) asks_first: bool,
    /// Updates the package lists, then installs.
    pub(super) commands: [Command; 2],
}

impl Installer {
    /// How to install `missing`, or an error that tells the user how to do it.
    pub(super) fn plan(&self, missing: &[Need]) -> Result<Plan> {
        let packages: Vec<&str> = missing.iter().map(|need| need.debian_package()).collect();
        let (lacking, names) = (list(missing), packages.join(" "));
        ensure!(
            self.uses_apt(),
            "install {lacking}, then try again (Debian's packages: {names})"
        );

        let is_ci = !matches!(self.ci_variable.as_deref(), None | Some("" | "0" | "false"));
        let asks_first = !self.is_root && !is_ci;
        ensure!(
            (self.is_root || self.has_sudo) && (self.has_terminal || !asks_first),
            "this machine lacks {lacking}; as root, run `apt-get install {names}`"
        );

        let mut install = self.apt_get();
        // The loader recommends Mesa, which a machine with a vendor's driver does not want.
        install
            .args(["install", "--yes", "--no-install-recommends"])
            .args(packages);
        let mut update = self.apt_get();
        update.arg("update");
        Ok(Plan {
            asks_first,
            commands: [update, install],
        })
    }

    fn uses_apt(&self) -> bool {
        let settings = self
            .os_release
            .lines()
            .filter_map(|line| line.split_once('='));
        settings
            .filter(|(key, _)| matches!(*key, "ID" | "ID_LIKE"))
            .flat_map(|(_, value)| value.trim_matches(['"', '\'']).split_whitespace())
            .any(|system| matches!(system, "debian" | "ubuntu"))
    }

    fn apt_get(&self) -> Command {
        let mut command = Command::new(if self.is_root { "env" } else { "sudo" });
        if !self.is_root {
            command.arg("env");
        }
        command.args(["DEBIAN_FRONTEND=noninteractive", "apt-get", "--quiet"]);
        command
    }
}

pub(super) fn is_yes(answer: &str) -> bool {
    matches!(answer.trim().to_lowercase().as_str(), "y" | "yes")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::process::command_line;

    fn desktop() -> Installer {
        Installer {
            os_release: "ID=linuxmint\nID_LIKE=\"ubuntu debian\"".into(),
            is_root: false,
            has_sudo: true,
            ci_variable: None,
            has_terminal: true,
        }
    }

    fn outcome(installer: Installer) -> String {
        match installer.plan(&Need::VULKAN) {
            Ok(plan) => format!(
                "asks: {}; {}",
                plan.asks_first,
                command_line(&plan.commands[1])
            ),
            Err(error) => error.to_string(),
        }
    }

    #[test]
    fn only_root_and_ci_install_without_asking() {
        let unattended = || Installer {
            has_terminal: false,
            ..desktop()
        };
        let outcomes = [
            desktop(),
            Installer {
                ci_variable: Some("false".into()),
                ..desktop()
            },
            Installer {
                ci_variable: Some("true".into()),
                ..unattended()
            },
            Installer {
                is_root: true,
                has_sudo: false,
                ..unattended()
            },
            unattended(),
            Installer {
                has_sudo: false,
                ..desktop()
            },
        ];
        insta::assert_snapshot!(outcomes.map(outcome).join("\n"), @"
        asks: true; sudo env DEBIAN_FRONTEND=noninteractive apt-get --quiet install --yes --no-install-recommends libvulkan1 mesa-vulkan-drivers
        asks: true; sudo env DEBIAN_FRONTEND=noninteractive apt-get --quiet install --yes --no-install-recommends libvulkan1 mesa-vulkan-drivers
        asks: false; sudo env DEBIAN_FRONTEND=noninteractive apt-get --quiet install --yes --no-install-recommends libvulkan1 mesa-vulkan-drivers
        asks: false; env DEBIAN_FRONTEND=noninteractive apt-get --quiet install --yes --no-install-recommends libvulkan1 mesa-vulkan-drivers
        this machine lacks the Vulkan loader, a Vulkan 1.3 driver; as root, run `apt-get install libvulkan1 mesa-vulkan-drivers`
        this machine lacks the Vulkan loader, a Vulkan 1.3 driver; as root, run `apt-get install libvulkan1 mesa-vulkan-drivers`
        ");
    }

    #[test]
    fn other_systems_are_told_what_to_install() {
        let os_release = "ID=fedora\nNAME=\"not debian\"".into();
        insta::assert_snapshot!(
            outcome(Installer { os_release, is_root: true, ..desktop() }),
            @"install the Vulkan loader, a Vulkan 1.3 driver, then try again (Debian's packages: libvulkan1 mesa-vulkan-drivers)"
        );
    }

    #[test]
    fn silence_is_not_consent() {
        assert_eq!(
            ["Y\n", " yes", "\n", "", "no"].map(is_yes),
            [true, true, false, false, false]
        );
    }
}
