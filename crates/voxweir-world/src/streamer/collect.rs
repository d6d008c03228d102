//! Takes in the jobs that have ended.

use voxweir_mesh::Mesher;
use voxweir_scheduler::RequestId;
use voxweir_voxel::BaseWorld;

use super::{Requests, View};
use crate::StreamError;
use crate::error::Failure;
use crate::jobs::Job;

impl<G: BaseWorld, M: Mesher> View<G, M> {
    pub(super) fn collect(
        &mut self,
        id: RequestId,
        job: Job<G, M>,
        panic: Option<Failure>,
        requests: &mut Requests<G, M>,
    ) {
        match job {
            Job::Plan(job) => match panic {
                None => self.planning.finish(*job),
                Some(Failure { cause, .. }) => {
                    self.meshing.swaps.resume();
                    self.planning.note_panic();
                    self.loading.errors.push(StreamError::Plan { cause });
                }
            },
            Job::Build(job) => {
                self.generated += job.built.iter().flatten().count() as u64;
                self.loading.finish_build(id, job, panic, requests);
            }
            Job::Read { key, result } => {
                let result = panic.map_or(result, Err);
                self.loading.finish_read(id, key, result, requests);
            }
            Job::Coarse(job) => self.finish_coarse(*job, panic, requests),
            Job::Recall { key, view } => self.pyramid.note_recalled(key, view),
            Job::Cache { has_succeeded, .. } => self.caching.finish_writing(has_succeeded),
            Job::Mesh(job) => {
                self.meshed += job.meshes.len() as u64;
                let failed = self.meshing.finish(id, job, panic.is_some(), requests);
                if let Some((key, Failure { cause, .. })) = failed.zip(panic) {
                    self.loading.errors.push(StreamError::Mesh { key, cause });
                }
            }
            Job::Errand(_) => unreachable!("an errand goes back to the main thread"),
        }
        self.follow_loading(requests);
    }
}
