"""The benchmark reports no ratio for a wrong answer. Nothing here depends on a clock."""

import pytest

from benchmarks import digests, report
from benchmarks.plan import Answer, Job, Table, contender
from benchmarks.runner import DIFFERS, Failure, Row, Runner
from benchmarks.suites import SUITES
from benchmarks.worker import Timing

JOB = Job("job", contender("basketry", "ours"), [contender("peer", "theirs")])


def digest(*rules):
    antecedents, consequents, counts = zip(*rules, strict=True)
    return digests.of_rules(*map(digests.sums_of_sets, (antecedents, consequents)), counts).digest


def test_a_digest_ignores_order_and_nothing_else():
    expected = digest(("ab", "c", 3), ("a", "b", 4))
    assert digest(("a", "b", 4), ("ba", "c", 3)) == expected
    assert digest(("ab", "c", 4), ("a", "b", 3)) != expected
    assert digest(("ab", "c", 3), ("b", "a", 4)) != expected
    assert digest(("ab", "c", 3)) != expected


def test_codes_and_labels_give_the_same_sums():
    from_codes = digests.sums_of_codes([2, 1], [1, 0, 1], ["fig", 7])
    assert from_codes.tolist() == digests.sums_of_sets([["fig", "7"], ["7"]]).tolist()


@pytest.mark.parametrize(("theirs", "ratio", "word"), [(1, 5, "met"), (2, None, "missed")])
def test_only_an_equal_answer_is_timed(monkeypatch, theirs, ratio, word):
    timings = {"basketry": Timing(2, 0, Answer(1, 1)), "peer": Timing(10, 0, Answer(1, theirs))}
    monkeypatch.setattr(Runner, "_time", lambda _, who, *limits: timings[who.name])
    row = Runner(max_runs=1).run(JOB, (2,))
    assert report.ratio(row, 2) == ratio
    assert (row.peers["peer"] is DIFFERS) == (ratio is None)
    assert word in report.markdown(Table("Title", [JOB], each=3, threads=(2,)), [row])


def test_a_peer_that_timed_out_counts_as_the_time_it_had():
    row = Row(JOB, {2: Timing(2, 0, Answer())}, {"peer": Failure("over 20 s", 20)})
    assert report.ratio(row, 2) == 10


@pytest.mark.parametrize("suite", SUITES)
def test_the_jobs_of_a_table_have_distinct_names(suite):
    for table in SUITES[suite]():
        assert len({job.name for job in table.jobs}) == len(table.jobs) > 0
