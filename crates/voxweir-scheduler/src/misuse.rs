//! Misuses that the types forbid. Each follows a twin that compiles.
//!
//! A job cannot be touched while the scheduler has it.
//!
//! ```
//! use voxweir_scheduler::*;
//! let mut scheduler = Scheduler::new(SchedulerOptions::new(Threads::Stepped), || |_: &mut Vec<u8>, _: &Context| Ok(())).unwrap();
//! let mut job = vec![1];
//! job.push(2);
//! scheduler.submit(Request::new(Kind::MESH), job).unwrap();
//! ```
//!
//! ```compile_fail,E0382
//! use voxweir_scheduler::*;
//! let mut scheduler = Scheduler::new(SchedulerOptions::new(Threads::Stepped), || |_: &mut Vec<u8>, _: &Context| Ok(())).unwrap();
//! let mut job = vec![1];
//! scheduler.submit(Request::new(Kind::MESH), job).unwrap();
//! job.push(2);
//! ```
//!
//! Only the thread that has the scheduler to itself can use it.
//!
//! ```
//! use voxweir_scheduler::*;
//! let mut scheduler = Scheduler::new(SchedulerOptions::new(Threads::Stepped), || |_: &mut Vec<u8>, _: &Context| Ok(())).unwrap();
//! let scheduler = &mut scheduler;
//! scheduler.exchange();
//! ```
//!
//! ```compile_fail,E0596
//! use voxweir_scheduler::*;
//! let mut scheduler = Scheduler::new(SchedulerOptions::new(Threads::Stepped), || |_: &mut Vec<u8>, _: &Context| Ok(())).unwrap();
//! let scheduler = &scheduler;
//! scheduler.exchange();
//! ```
//!
//! A scheduler cannot be used after its shutdown.
//!
//! ```
//! use voxweir_scheduler::*;
//! let mut scheduler = Scheduler::new(SchedulerOptions::new(Threads::Stepped), || |_: &mut Vec<u8>, _: &Context| Ok(())).unwrap();
//! scheduler.exchange();
//! let _ = scheduler.shutdown();
//! ```
//!
//! ```compile_fail,E0382
//! use voxweir_scheduler::*;
//! let mut scheduler = Scheduler::new(SchedulerOptions::new(Threads::Stepped), || |_: &mut Vec<u8>, _: &Context| Ok(())).unwrap();
//! let _ = scheduler.shutdown();
//! scheduler.exchange();
//! ```
//!
//! A job must be able to change threads.
//!
//! ```
//! use voxweir_scheduler::*;
//! type Job = std::sync::Arc<u8>;
//! Scheduler::new(SchedulerOptions::new(Threads::Stepped), || |_: &mut Job, _: &Context| Ok(())).unwrap();
//! ```
//!
//! ```compile_fail,E0277
//! use voxweir_scheduler::*;
//! type Job = std::rc::Rc<u8>;
//! Scheduler::new(SchedulerOptions::new(Threads::Stepped), || |_: &mut Job, _: &Context| Ok(())).unwrap();
//! ```
