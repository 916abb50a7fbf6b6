"""Run one job to its end, in a worker or in a command."""

import logging
from collections.abc import Callable

from django.db import InterfaceError, OperationalError, close_old_connections

from gallery.errors import OperationRejectedError
from recognition.training import jobs
from recognition.training.comparison import compare_descriptors
from recognition.training.leases import Lease, LeaseLostError
from recognition.training.model_store import ModelStore
from recognition.training.models import Job
from recognition.training.onnx_models import install_sface
from recognition.training.retraining import UnchangedTrainingSetError, retrain_model, roll_back_version
from recognition.vision.threads import use_one_thread

logger = logging.getLogger(__name__)

JOB_HANDLERS: dict[Job.Kind, Callable[[Lease, ModelStore], str]] = {
    Job.Kind.RETRAIN: retrain_model,
    Job.Kind.ACTIVATE: roll_back_version,
    Job.Kind.COMPARE: compare_descriptors,
    Job.Kind.DOWNLOAD: lambda lease, store: install_sface(lease),
}


def execute_job(job_id: int, store: ModelStore) -> None:
    """Does nothing unless the job can be claimed, so it is safe to ask twice."""
    job = jobs.claim_job(job_id)
    if job is None:
        return
    use_one_thread()
    try:
        with Lease(job) as lease:
            outcome = JOB_HANDLERS[Job.Kind(job.kind)](lease, store)
    except LeaseLostError:
        pass
    except UnchangedTrainingSetError:
        jobs.filter_leased_job(job).delete()
    except OperationRejectedError as refusal:
        jobs.finish_job(job, Job.State.FAILED, str(refusal))
    except (OperationalError, InterfaceError) as error:
        # If this write fails too, the lease lapses, which has the same effect.
        close_old_connections()
        jobs.retry_job(job, f"The database could not be used ({error}).")
    except Exception as error:
        logger.exception("%s failed.", job)
        jobs.finish_job(job, Job.State.FAILED, f"An unexpected {type(error).__name__} stopped it. The log has details.")
    else:
        jobs.finish_job(job, Job.State.DONE, outcome)
