//! What a server must keep to itself, and keep for its invites to outlast a restart.

use std::{fmt, io};

use quinn::crypto::rustls::QuicServerConfig;
use quinn::rustls;
use quinn::rustls::pki_types::PrivatePkcs8KeyDer;
use serde::{Deserialize, Serialize};

use super::pinning::fingerprint;
use super::{Invite, PROTOCOL_NAME, cryptography, transport_config};
use crate::sync::Arc;
use crate::{Secret, ServerOptions};

const SIGNATURE: &[u8] = b"voxweir keys 1\n";

/// A server's private key and its two secrets. Keep them out of its save, because people share saves. `Debug` shows none of them.
#[derive(Clone, Serialize, Deserialize)]
pub struct Keys {
    certificate: Vec<u8>,
    private_key: Vec<u8>,
    secret: Secret,
    read_only_secret: Secret,
}

impl Keys {
    /// New ones, which no earlier invite fits.
    ///
    /// # Panics
    /// If the system has no source of randomness.
    pub fn generate() -> Self {
        let made = rcgen::generate_simple_self_signed(["voxweir".to_owned()])
            .expect("the system has a source of randomness");
        Self {
            certificate: made.cert.der().to_vec(),
            private_key: made.signing_key.serialize_der(),
            secret: Secret::random(),
            read_only_secret: Secret::random(),
        }
    }

    /// For a file that only its owner can read.
    #[allow(clippy::missing_panics_doc, reason = "bytes can always be serialised")]
    pub fn to_bytes(&self) -> Vec<u8> {
        postcard::to_extend(self, SIGNATURE.to_vec()).expect("they are only bytes")
    }

    /// Reads those bytes. `None` if they are anything else.
    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        postcard::from_bytes(bytes.strip_prefix(SIGNATURE)?).ok()
    }

    /// The default options, with these secrets.
    pub fn server_options(&self) -> ServerOptions {
        let mut options = ServerOptions::new(self.secret);
        options.read_only_secret = Some(self.read_only_secret);
        options
    }

    /// An invite to look and edit. The address is a host and a port, as the client must write them.
    pub fn invite(&self, address: String) -> Invite {
        Invite {
            address,
            fingerprint: fingerprint(&self.certificate),
            secret: self.secret,
        }
    }

    /// An invite only to look.
    pub fn read_only_invite(&self, address: String) -> Invite {
        Invite {
            secret: self.read_only_secret,
            ..self.invite(address)
        }
    }

    pub(super) fn server_config(&self) -> io::Result<quinn::ServerConfig> {
        let key = PrivatePkcs8KeyDer::from(self.private_key.clone());
        let mut tls = rustls::ServerConfig::builder_with_provider(cryptography())
            .with_protocol_versions(&[&rustls::version::TLS13])
            .and_then(|it| {
                it.with_no_client_auth()
                    .with_single_cert(vec![self.certificate.clone().into()], key.into())
            })
            .map_err(io::Error::other)?;
        tls.alpn_protocols = vec![PROTOCOL_NAME.into()];
        let mut config = quinn::ServerConfig::with_crypto(Arc::new(
            QuicServerConfig::try_from(tls).map_err(io::Error::other)?,
        ));
        config.transport_config(transport_config(1));
        Ok(config)
    }
}

impl fmt::Debug for Keys {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Keys").finish_non_exhaustive()
    }
}
