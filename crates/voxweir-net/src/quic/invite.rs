//! All that a client needs to join a server.

use serde_json::{Value, json};

use crate::player::as_plain_text;
use crate::{PROTOCOL_VERSION, Secret};

/// Where a server is, how to know it, and what lets a client in. Whoever has it can join.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Invite {
    /// A host and a port.
    pub address: String,
    /// The SHA-256 of the server's certificate.
    pub fingerprint: [u8; 32],
    /// What lets a client in.
    pub secret: Secret,
}

/// Why some text is not an invite. No message quotes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum InviteError {
    /// It is not JSON, from this line on.
    #[error("it is not valid JSON at line {0}; ask for the invite again")]
    NotJson(usize),
    /// This field is missing, or makes no sense.
    #[error("its `{0}` is missing or damaged; ask for the invite again")]
    Field(&'static str),
    /// It is from a server that speaks this other version of the protocol.
    #[error(
        "it is for version {0} of the protocol, and this program speaks version {PROTOCOL_VERSION}; use the same release of both"
    )]
    OtherVersion(u64),
}

impl Invite {
    /// An object with `address`, `fingerprint` and `secret`, the last two in hexadecimal, and the version of the `protocol`.
    pub fn to_json(&self) -> String {
        let [fingerprint, secret] = [self.fingerprint, self.secret.to_bytes()].map(hex::encode);
        format!(
            "{:#}\n",
            json!({ "address": self.address, "fingerprint": fingerprint, "secret": secret, "protocol": PROTOCOL_VERSION })
        )
    }

    /// Reads that. It passes over fields that it does not know.
    ///
    /// # Errors
    /// If it is anything else, or is for another version.
    pub fn from_json(text: &str) -> Result<Self, InviteError> {
        let object: Value =
            serde_json::from_str(text).map_err(|error| InviteError::NotJson(error.line()))?;
        if let Some(version) = object["protocol"]
            .as_u64()
            .filter(|&it| it != u64::from(PROTOCOL_VERSION))
        {
            return Err(InviteError::OtherVersion(version));
        }
        let text = |field| {
            object[field]
                .as_str()
                .map(str::trim)
                .ok_or(InviteError::Field(field))
        };
        let bytes =
            |field| hex::FromHex::from_hex(text(field)?).map_err(|_| InviteError::Field(field));
        Ok(Self {
            address: as_plain_text(text("address")?, 300),
            fingerprint: bytes("fingerprint")?,
            secret: Secret::from_bytes(bytes("secret")?),
        })
    }
}
