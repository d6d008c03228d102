//! Bytes between a game's thread and a transport's.

use std::sync::Arc;
use std::task::{Poll, Wake, Waker};

use loom::sync::Notify;
use loom::thread;

use crate::pipe::Pipe;
use crate::{model, spawn};

struct Bell(Notify);

impl Wake for Bell {
    fn wake(self: Arc<Self>) {
        self.0.notify();
    }
}

#[test]
fn a_sleeping_transport_gets_every_byte_in_order_and_then_the_end() {
    model(3, || {
        let pipe = Arc::new(Pipe::default());
        let far = pipe.clone();
        let transport = spawn(move || {
            let (bell, mut sent) = (Arc::new(Bell(Notify::new())), Vec::new());
            loop {
                match far.poll_take(&Waker::from(bell.clone())) {
                    Poll::Ready(Some(bytes)) => sent.extend(bytes),
                    Poll::Ready(None) => return sent,
                    Poll::Pending => bell.0.wait(),
                }
            }
        });
        assert_eq!(pipe.write(&[1]), Some(1));
        assert!(pipe.waiting().is_some());
        assert!(pipe.write(&[2]).is_some());
        pipe.close();
        assert_eq!(transport.join().unwrap(), [1, 2]);
    });
}

#[test]
fn a_write_alone_wakes_the_transport() {
    model(3, || {
        let pipe = Arc::new(Pipe::default());
        let far = pipe.clone();
        let writer = spawn(move || far.write(&[1]));
        let bell = Arc::new(Bell(Notify::new()));
        while pipe.poll_take(&Waker::from(bell.clone())).is_pending() {
            bell.0.wait();
        }
        assert_eq!(writer.join().unwrap(), Some(1));
    });
}

#[test]
fn a_write_against_a_close_is_taken_or_refused() {
    let calls: [fn(&Pipe) -> usize; 3] = [
        |pipe| pipe.write(&[1]).map_or(0, |_| 1),
        |pipe| pipe.take().map_or(0, |bytes| bytes.len()),
        |pipe| {
            pipe.close();
            0
        },
    ];
    loom::model(move || {
        let pipe = Arc::new(Pipe::default());
        let threads = calls.map(|call| {
            let pipe = pipe.clone();
            thread::spawn(move || call(&pipe))
        });
        let [written, taken, _] = threads.map(|it| it.join().unwrap());
        assert_eq!(written, taken + pipe.take().map_or(0, |bytes| bytes.len()));
        assert_eq!(pipe.take(), None);
    });
}

#[test]
fn no_write_is_accepted_behind_the_end() {
    model(3, || {
        let pipe = Arc::new(Pipe::default());
        let far = pipe.clone();
        let writer = spawn(move || far.write(&[1]));
        pipe.close();
        let taken = pipe.take().map(|bytes| bytes.len());
        assert_eq!(writer.join().unwrap(), taken);
    });
}
