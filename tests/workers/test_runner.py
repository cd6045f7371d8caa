import os
from dataclasses import replace

import psutil
import pytest

from marketdim.data.windows import Windows
from marketdim.errors import MarketdimError
from marketdim.evaluate import evaluate
from marketdim.registry import nightly_estimators
from tests.markets import wait_for
from tests.processes import is_gone
from tests.workers.stand_in import KILLS, KILLS_ONCE, RAISES, SPOILS, job
from workers.options import ComputeOptions
from workers.runner import Runner

TWO = ComputeOptions("cpu", 2)


def finish(runner, work):
    results = sorted((result for chunk in runner.run(work) for result in chunk), key=lambda result: result.day)
    assert [result.day for result in results] == work.windows.days.tolist()
    return results


def run(work, options=TWO):
    with Runner(options) as runner:
        return finish(runner, work)


def facts(results, estimator, fact):
    return {result.estimates[estimator].reason[fact] for result in results}


def test_workers_give_the_values_of_a_direct_call():
    work = job(40, tuple(each.name for each in nightly_estimators()))
    for pooled, direct in zip(run(work), evaluate(work.windows, work.method, work.estimators), strict=True):
        assert (pooled.used, pooled.failures) == (direct.used, {})
        assert pooled.values == direct.values


def test_the_newest_windows_come_first(stand_ins):
    work = job(200, ("trainer",))
    with Runner(ComputeOptions("cpu", 1)) as runner:
        chunks = list(runner.run(work))
    assert len(chunks) > 3
    assert [result.day for chunk in reversed(chunks) for result in chunk] == work.windows.days.tolist()


def test_an_empty_or_small_plain_job_starts_no_process(stand_ins):
    before = psutil.Process().children()
    with Runner(TWO) as runner:
        runner.warm_up(("pca", "probe"))
        assert list(runner.run(job(0, ("trainer",)))) == []
        results = finish(runner, job(50, ("pca", "probe")))
        assert psutil.Process().children() == before
    assert facts(results, "probe", "pid") == {os.getpid()}
    assert facts(results, "probe", "threads") == {1}


def test_a_large_plain_job_runs_on_single_threads_without_torch(stand_ins, monkeypatch):
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "4")
    results = run(job(60, ("pca", "probe"), length=200), ComputeOptions("auto", 2))
    assert len(facts(results, "probe", "pid") - {os.getpid()}) == 2
    assert facts(results, "probe", "threads") == {1}
    assert facts(results, "probe", "torch") == {False}


def test_small_jobs_share_the_warmed_worker_which_ends_with_the_runner(stand_ins):
    before = set(psutil.Process().children())
    with Runner(TWO) as runner:
        runner.warm_up(("trainer",))
        (worker,) = set(psutil.Process().children()) - before
        for count in (1, 3, 2):
            assert facts(finish(runner, job(count, ("trainer",))), "trainer", "pid") == {worker.pid}
    assert not worker.is_running()


def test_a_bounded_number_of_chunks_is_in_flight_and_a_job_may_be_abandoned(stand_ins, monkeypatch):
    sent, select = [], Windows.select
    monkeypatch.setattr(Windows, "select", lambda windows, which: sent.append(which) or select(windows, which))
    with Runner(TWO) as runner:
        chunks = runner.run(job(5000, ("trainer",)))
        next(chunks)
        assert len(sent) <= 8
        chunks.close()
        assert not any(result.failures for result in finish(runner, job(30, ("trainer",))))


def test_a_dead_workers_chunk_is_computed_again(stand_ins, tmp_path):
    results = run(job(60, ("pca", "faulty"), {30: KILLS_ONCE}))
    assert (tmp_path / "killed").exists()
    assert all(list(result.estimates) == ["pca", "faulty"] and not result.failures for result in results)


def test_a_worker_killed_while_idle_or_starting_is_replaced(stand_ins):
    before = set(psutil.Process().children())
    with Runner(TWO) as runner:
        runner.warm_up(("trainer",))
        for _ in range(4):
            (worker,) = set(psutil.Process().children()) - before
            worker.kill()
            wait_for(lambda worker=worker: is_gone(worker))
            assert finish(runner, job(1, ("trainer",)))[0].failures == {}


@pytest.mark.parametrize(
    ("mark", "message"),
    [(RAISES, "ArithmeticError: no good"), (SPOILS, "ArithmeticError: no good"), (KILLS, "worker process died")],
)
def test_a_failure_is_narrowed_to_its_window_and_estimator(stand_ins, mark, message):
    work = job(40, ("pca", "faulty", "trainer"), {12: mark, 39: mark})
    expected = evaluate(work.windows, work.method, ("pca",))
    for index, (result, direct) in enumerate(zip(run(work), expected, strict=True)):
        assert (result.used, result.values) == (direct.used, direct.values)
        if index in (12, 39):
            assert (list(result.estimates), list(result.failures)) == (["pca", "trainer"], ["faulty"])
            assert message in result.failures["faulty"]
        else:
            assert (list(result.estimates), result.failures) == (["pca", "faulty", "trainer"], {})


def test_a_killer_does_not_hold_up_older_windows(stand_ins):
    work = job(100, ("pca", "faulty"), {99: KILLS})
    with Runner(ComputeOptions("cpu", 1)) as runner:
        last = list(runner.run(work))[-1]
    assert list(last[-1].failures) == ["faulty"]


def test_a_window_whose_only_estimator_fails_still_names_its_stocks(stand_ins):
    (result,) = run(job(1, ("faulty",), {0: RAISES}))
    assert (len(result.used), result.estimates, list(result.failures)) == (19, {}, ["faulty"])


def test_a_window_that_the_screen_cannot_take_fails_alone(monkeypatch):
    work, rows_of = job(10, ("pca", "mle")), Windows.rows_of
    bad = work.windows.days[4]
    monkeypatch.setattr(Windows, "rows_of", lambda self, at: 1 / 0 if self.days[at] == bad else rows_of(self, at))
    assert [list(result.failures) for result in run(work)] == [[]] * 4 + [["pca", "mle"]] + [[]] * 5


def test_an_insufficient_window_is_no_failure(stand_ins):
    results = run(job(3, ("pca", "trainer"), {1: 18}))
    assert [bool(result.insufficient) for result in results] == [False, True, False]
    assert not any(result.failures for result in results)


@pytest.mark.parametrize(("fault", "cause"), [("broken", "no good"), ("crashing", "died")])
def test_workers_that_cannot_start_are_one_error(stand_ins, tmp_path, fault, cause):
    (tmp_path / fault).touch()
    with Runner(TWO) as runner, pytest.raises(MarketdimError, match=f"cannot start.*{cause}"):
        next(runner.run(job(500, ("faulty",))))


def test_cuda_without_a_gpu_is_a_clear_error(monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    before = psutil.Process().children()
    with pytest.raises(MarketdimError, match="finds no CUDA device"):
        run(job(5, ("autoencoder",)), ComputeOptions("cuda"))
    assert psutil.Process().children() == before


def test_one_process_owns_each_gpu_and_the_cpu_does_the_rest(stand_ins, monkeypatch):
    monkeypatch.setenv("STAND_IN_GPUS", "2")
    results = run(job(1500, ("probe", "trainer")), replace(TWO, device="cuda"))
    owners = {(each.estimates["trainer"].reason["pid"], each.device) for each in results}
    assert sorted(device for _, device in owners) == ["cuda:0", "cuda:1"]
    assert facts(results, "probe", "device") == {"cpu"}
    assert not facts(results, "probe", "pid") & facts(results, "trainer", "pid")
