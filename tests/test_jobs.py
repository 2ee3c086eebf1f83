import pickle
import threading
import time

import pytest

from basketry.jobs import Job, spread, start_job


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


def test_a_task_that_runs_alone_shares_its_steps_among_the_threads():
    job, both = Job(2), threading.Barrier(2, timeout=60)
    assert sorted(job.run(lambda: job.map(lambda _: both.wait(), [1, 2]))) == [0, 1]


def test_one_of_several_tasks_does_its_own_steps():
    job = Job(4)

    def work(_):
        return set(job.map(lambda _: threading.get_ident(), range(20))) == {threading.get_ident()}

    assert job.map(work, range(8)) == [True] * 8


def test_a_step_that_fails_can_be_caught_by_its_task():
    job = Job(2)

    def work():
        with pytest.raises(ZeroDivisionError):
            job.map(lambda n: 1 / (n - 2), range(9))
        return job.map(abs, [-1, -2])

    assert job.run(work) == [1, 2]


def test_after_ctrl_c_a_task_goes_no_further_than_its_present_step():
    released, ended, reached = threading.Event(), threading.Event(), []

    def interrupt(stage, done):
        raise KeyboardInterrupt

    job = Job(2, interrupt)

    def work():
        try:
            job.map(lambda _: released.wait(60), [1, 2])
            reached.append("the next step")
        finally:
            ended.set()

    with pytest.raises(KeyboardInterrupt):
        job.run(work)
    released.set()
    assert ended.wait(60)
    assert reached == []


def test_the_progress_of_a_step_inside_a_task_is_reported():
    reports, reported = [], threading.Event()
    job = Job(1, lambda *report: (reports.append(report), reported.set()))
    job.run(lambda: job.map(lambda n: n < 1 or reported.wait(60), range(2), "Inner"), "Outer")
    assert reports[0] == ("Inner", 0.5)


@pytest.mark.parametrize(("length", "n_parts"), [(0, 1), (19, 1), (20, 2), (100, 3)])
def test_spread_covers_the_range_once_in_parts_worth_a_thread(length, n_parts):
    parts = Job(3).run(lambda: spread(lambda part: list(range(length)[part]), length, least=10))
    assert (len(parts), [n for part in parts for n in part]) == (n_parts, list(range(length)))
    assert spread(lambda part: part, length, least=10) == [slice(0, length)]


def test_a_job_that_is_sent_elsewhere_starts_afresh():
    job = Job(3)
    job.run(int)
    sent = pickle.loads(pickle.dumps(job))
    assert (sent.threads, sent.run(lambda: 7)) == (3, 7)
