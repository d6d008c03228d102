//! The queues against applying commands one by one.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use proptest::prelude::*;
use voxweir_defer::{Budget, ContextOptions, HandBack, Stage};

use crate::{DEFAULT, seeded};

#[derive(Clone, Debug, PartialEq)]
struct Command {
    task: usize,
    label: u32,
    /// How many generations of follow-ups it starts.
    generations: u8,
}

impl Command {
    fn follow_ups(&self) -> impl Iterator<Item = Self> {
        let generations = self.generations.checked_sub(1);
        (0..2).filter_map(move |child| {
            Some(Self {
                label: self.label * 2 + child,
                generations: generations?,
                ..*self
            })
        })
    }
}

/// What befalls a command when it is offered.
#[derive(Clone, Copy, Debug)]
enum Fate {
    Applied,
    HandedBack,
    AppliedAndThenPanics,
}

/// For each task, its commands' generations, the source that runs it, and when it gets to run.
type Tasks = Vec<(Vec<u8>, usize, u8)>;

fn commands_of(tasks: &Tasks, task: usize) -> impl Iterator<Item = Command> {
    (1..)
        .zip(&tasks[task].0)
        .map(move |(label, &generations)| Command {
            task,
            label,
            generations,
        })
}

/// Applies commands in a plain queue's order: each one's follow-ups go to the back.
fn one_by_one(commands: impl Iterator<Item = Command>) -> Vec<Command> {
    let (mut queue, mut applied): (VecDeque<_>, _) = (commands.collect(), Vec::new());
    while let Some(command) = queue.pop_front() {
        queue.extend(command.follow_ups());
        applied.push(command);
    }
    applied
}

/// Runs tasks on three workers and two appenders, and flushes in fits and starts until all is done.
fn deferred(
    options: ContextOptions<Command>,
    tasks: &Tasks,
    schedule: &[usize],
    budgets: &[usize],
    fates: &[Fate],
) -> Vec<Command> {
    let mut stage = Stage::new(3, options.with_appender_capacity(64)).unwrap();
    let mut appenders = [(); 2].map(|()| stage.appender(DEFAULT));
    for &task in schedule {
        for command in commands_of(tasks, task) {
            match tasks[task].1 {
                worker @ 0..3 => stage.workers()[worker].push(command).unwrap(),
                appender => appenders[appender - 3].try_append(command).unwrap(),
            }
        }
    }
    let (mut applied, mut fates) = (Vec::new(), fates.iter());
    for &budget in budgets.iter().chain([usize::MAX].iter().cycle()) {
        let before = applied.len();
        let flush = || {
            stage.sync(Budget::commands(budget), |command, follow_ups| {
                let fate = fates.next().unwrap_or(&Fate::Applied);
                if let Fate::HandedBack = fate {
                    return Err(HandBack(command));
                }
                command
                    .follow_ups()
                    .for_each(|next| follow_ups.push(next).unwrap());
                applied.push(command);
                if let Fate::AppliedAndThenPanics = fate {
                    resume_unwind(Box::new(()));
                }
                Ok(())
            })
        };
        let outcome = catch_unwind(AssertUnwindSafe(flush));
        assert!(applied.len() - before <= budget);
        match outcome {
            Ok(report) => {
                assert_eq!(
                    (report.applied, report.ambiguous_ties),
                    (applied.len() - before, 0)
                );
                assert_eq!(report.stop.is_none(), stage.pending(DEFAULT) == 0);
                if report.stop.is_none() {
                    break;
                }
            }
            Err(payload) => assert!(payload.is::<()>()),
        }
    }
    applied
}

fn fates() -> impl Strategy<Value = Vec<Fate>> {
    let fate = prop_oneof![6 => Just(Fate::Applied), 1 => Just(Fate::HandedBack), 1 => Just(Fate::AppliedAndThenPanics)];
    prop::collection::vec(fate, 0..80)
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn no_spread_budget_hand_back_or_panic_changes_the_order(
        tasks in prop::collection::vec((prop::collection::vec(0..4_u8, 0..5), 0..5_usize, any::<u8>()), 0..16),
        budgets in prop::collection::vec(0..12_usize, 0..20),
        fates in fates(),
        rounds in 0..5_usize,
    ) {
        let mut schedule: Vec<usize> = (0..tasks.len()).collect();
        schedule.sort_by_key(|&task| tasks[task].2);
        let options = || ContextOptions::automatic().with_max_follow_up_rounds(rounds);

        // With a key, it is as if one thread had run the tasks in order.
        let by_task = one_by_one((0..tasks.len()).flat_map(|task| commands_of(&tasks, task)));
        let keyed = options().with_order_key(|command: &Command| command.task);
        prop_assert_eq!(deferred(keyed, &tasks, &schedule, &budgets, &fates), by_task);

        // Without, it is as if the sources had run one after another.
        let actual = deferred(options(), &tasks, &schedule, &budgets, &fates);
        schedule.sort_by_key(|&task| tasks[task].1);
        prop_assert_eq!(actual, one_by_one(schedule.iter().flat_map(|&task| commands_of(&tasks, task))));
    }
}
