//! The encrypted transport, on loopback.

use std::net::UdpSocket;
use std::thread;
use std::time::{Duration, Instant};

use voxweir_net::quic::{Invite, InviteError, Keys, Transport};
use voxweir_net::{Client, ClientError, ClientOptions, DefaultRules, Secret, Server};

use crate::worlds::{Disk, truth_on};

/// Whether an invite that has been changed in some way lets its holder edit.
fn join(change: impl FnOnce(&mut Invite, &Keys)) -> Result<bool, ClientError> {
    // A server reads its keys from a file.
    let keys = Keys::from_bytes(&Keys::generate().to_bytes()).unwrap();
    let mut truth = truth_on(&Disk::default());
    let mut server = Server::new(&mut truth, keys.server_options());
    let listening = Transport::listen(([127, 0, 0, 1], 0).into(), &keys, server.door()).unwrap();
    let mut invite =
        Invite::from_json(&keys.invite(listening.local_address().to_string()).to_json()).unwrap();
    change(&mut invite, &keys);
    let mut client = Client::new(ClientOptions::new(invite.secret, "guest"));
    let _dialling = Transport::connect(&invite, client.door()).unwrap();
    for _ in 0..10_000 {
        server.update(&mut truth, &mut DefaultRules, Instant::now());
        if let Some(greeting) = client.join(Instant::now())? {
            return Ok(greeting.can_edit);
        }
        thread::sleep(Duration::from_millis(2));
    }
    panic!("the client neither joined nor gave up");
}

#[test]
fn an_invite_lets_its_holder_do_what_it_says() {
    assert_eq!(join(|_, _| {}), Ok(true));
    assert_eq!(
        join(|invite, keys| *invite = keys.read_only_invite(invite.address.clone())),
        Ok(false)
    );
}

#[test]
fn a_wrong_secret_and_a_wrong_fingerprint_are_told_apart() {
    assert_eq!(
        join(|invite, _| invite.secret = Secret::random()),
        Err(ClientError::WrongSecret)
    );
    assert_eq!(
        join(|invite, _| invite.fingerprint[31] ^= 1),
        Err(ClientError::WrongFingerprint)
    );
}

#[test]
fn an_address_where_nothing_answers_is_named() {
    let silent = UdpSocket::bind("127.0.0.1:0").unwrap();
    let address = silent.local_addr().unwrap().to_string();
    let error = join(|invite, _| invite.address.clone_from(&address)).unwrap_err();
    assert!(
        matches!(&error, ClientError::Unreachable(cause) if cause.contains(&address)),
        "{error}"
    );
}

#[test]
fn a_damaged_invite_names_its_fault() {
    let text = Keys::generate().invite("localhost:1".into()).to_json();
    let faults = [
        (
            text.replace("\"secret\": \"", "\"secret\": \"0"),
            InviteError::Field("secret"),
        ),
        (
            text.replace("fingerprint", "print"),
            InviteError::Field("fingerprint"),
        ),
        (
            text.replace("\"protocol\": 1", "\"protocol\": 2"),
            InviteError::OtherVersion(2),
        ),
        (text[..10].to_owned(), InviteError::NotJson(2)),
    ];
    for (text, error) in faults {
        assert_eq!(Invite::from_json(&text), Err(error));
    }
}
