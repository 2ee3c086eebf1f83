import threading
import time

import pytest

from basketry.jobs import Job, start_job


def test_outcomes_come_in_the_order_of_the_tasks():
    job = Job(3)
    assert job.map(lambda n: job.map(abs, [-n, n]), range(50)) == [[n, n] for n in range(50)]


def test_an_error_stops_the_other_tasks_and_leaves_the_job_usable():
    job, started = Job(1), []

    def work(n):
        started.append(n)
        return 1 / (n - 2)

    with pytest.raises(ZeroDivisionError):
        job.map(work, range(9))
    assert started == [0, 1, 2]
    assert job.run(lambda: 7) == 7


def test_progress_is_reported_on_the_calling_thread():
    reports, reported = [], threading.Event()

    def progress(stage, done):
        reports.append((stage, done, threading.current_thread()))
        reported.set()

    Job(1, progress).map(lambda n: n < 3 or reported.wait(60), range(4), "Waiting")
    assert reports[0] == ("Waiting", 0.75, threading.current_thread())


def test_a_finished_job_leaves_no_thread():
    before = set(threading.enumerate())
    with start_job(4) as job:
        job.map(time.sleep, [0] * 8)
        hired = set(threading.enumerate()) - before
    assert len(hired) == 4
    for thread in hired:
        thread.join(60)
        assert not thread.is_alive()
