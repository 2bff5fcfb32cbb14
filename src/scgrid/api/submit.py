"""Running a grid as a job on a Ray cluster."""

import sys

from scgrid.api.interruption import unwinding_on_sigterm
from scgrid.core.redaction import redact
from scgrid.grid.submission.ray_job import RayJob


def submit(arguments: list[str], out: str, *, address: str, detach: bool = False) -> int:
    """`arguments` are those of `scgrid run`. Returns its exit status, or 0 at once when detached."""
    job = RayJob(address, arguments, out)
    where = redact(f"--address {address} {job.id}")
    print(f"Submitted. Follow it: ray job logs -f {where}\nStop it: ray job stop {where}", file=sys.stderr)
    if detach:
        print(job.id)
        return 0
    try:
        with unwinding_on_sigterm():
            return job.follow(lambda text: print(redact(text), end="", flush=True))
    except (KeyboardInterrupt, SystemExit):
        job.stop()
        print("Stopped the job. Finished work is kept; the same command resumes.", file=sys.stderr)
        raise
