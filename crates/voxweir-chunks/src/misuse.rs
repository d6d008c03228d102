//! Misuses that the types forbid. Each follows a twin that compiles.
//!
//! A flag does not change through a shared reference.
//!
//! ```
//! let mut store = voxweir_chunks::ChunkStore::<u8, Vec<u8>>::new();
//! store.insert(0, vec![1]);
//! let store = &mut store;
//! store.snapshot(&0);
//! ```
//!
//! ```compile_fail,E0596
//! let mut store = voxweir_chunks::ChunkStore::<u8, Vec<u8>>::new();
//! store.insert(0, vec![1]);
//! let store = &store;
//! store.snapshot(&0);
//! ```
//!
//! A snapshot cannot be edited.
//!
//! ```
//! let mut store = voxweir_chunks::ChunkStore::<u8, Vec<u8>>::new();
//! store.insert(0, vec![1]);
//! let mut snapshot = store.snapshot(&0).unwrap();
//! snapshot.first();
//! ```
//!
//! ```compile_fail,E0596
//! let mut store = voxweir_chunks::ChunkStore::<u8, Vec<u8>>::new();
//! store.insert(0, vec![1]);
//! let mut snapshot = store.snapshot(&0).unwrap();
//! snapshot.clear();
//! ```
//!
//! A chunk cannot be lent while it is being read.
//!
//! ```
//! let mut store = voxweir_chunks::ChunkStore::<u8, Vec<u8>>::new();
//! store.insert(0, vec![1]);
//! let chunk = store.get(&0).unwrap();
//! assert_eq!(chunk.len(), 1);
//! let loan = store.lend(0);
//! ```
//!
//! ```compile_fail,E0502
//! let mut store = voxweir_chunks::ChunkStore::<u8, Vec<u8>>::new();
//! store.insert(0, vec![1]);
//! let chunk = store.get(&0).unwrap();
//! let loan = store.lend(0);
//! assert_eq!(chunk.len(), 1);
//! ```
//!
//! A loan cannot be duplicated.
//!
//! ```
//! let mut store = voxweir_chunks::ChunkStore::<u8, Vec<u8>>::new();
//! store.insert(0, vec![1]);
//! let copy = store.snapshot(&0).unwrap().clone();
//! ```
//!
//! ```compile_fail,E0599
//! let mut store = voxweir_chunks::ChunkStore::<u8, Vec<u8>>::new();
//! store.insert(0, vec![1]);
//! let copy = store.lend(0).unwrap().clone();
//! ```
//!
//! A loan cannot be used after it is given back.
//!
//! ```
//! let mut store = voxweir_chunks::ChunkStore::<u8, Vec<u8>>::new();
//! store.insert(0, vec![1]);
//! let mut loan = store.lend(0).unwrap();
//! loan.fill(vec![2]);
//! store.give_back(loan).unwrap();
//! ```
//!
//! ```compile_fail,E0382
//! let mut store = voxweir_chunks::ChunkStore::<u8, Vec<u8>>::new();
//! store.insert(0, vec![1]);
//! let mut loan = store.lend(0).unwrap();
//! store.give_back(loan).unwrap();
//! loan.fill(vec![2]);
//! ```
//!
//! A snapshot of a payload that is not `Sync` cannot leave its thread.
//!
//! ```
//! let mut store = voxweir_chunks::ChunkStore::new();
//! store.insert(0, 1);
//! let snapshot = store.snapshot(&0);
//! std::thread::spawn(move || drop(snapshot));
//! ```
//!
//! ```compile_fail,E0277
//! let mut store = voxweir_chunks::ChunkStore::new();
//! store.insert(0, std::cell::Cell::new(1));
//! let snapshot = store.snapshot(&0);
//! std::thread::spawn(move || drop(snapshot));
//! ```
