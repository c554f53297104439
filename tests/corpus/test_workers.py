import pytest
from worker_tasks import square

from spacy_bayescoref import BayescorefError
from spacy_bayescoref.workers import WorkerLostError, open_workers


def test_a_killed_process_costs_nothing(tmp_path):
    for number in (3, 17, 18):
        (tmp_path / str(number)).touch()
    with open_workers(2) as workers:
        results = list(workers.map(square, ((n, tmp_path) for n in range(40))))
    assert results == [n * n for n in range(40)]
    assert not list(tmp_path.iterdir())


def test_a_task_that_kills_every_process_is_singled_out(tmp_path):
    tasks = [(n, tmp_path) for n in (1, 2, -1, 3, 4)]
    with open_workers(2) as workers:
        assert list(workers.map(square, tasks, lambda *_: "lost")) == [1, 4, "lost", 9, 16]
        with pytest.raises(WorkerLostError):
            list(workers.map(square, tasks))


def test_the_input_is_read_only_a_little_ahead(tmp_path):
    tasks = ((n, tmp_path) for n in range(10**6))
    with open_workers(2) as workers:
        assert next(workers.map(square, tasks)) == 0
    assert next(tasks)[0] <= 16


@pytest.mark.parametrize("jobs", [0, -1, 10**6])
def test_a_senseless_number_of_jobs_is_refused(jobs):
    with pytest.raises(BayescorefError, match="from 1 to"):
        open_workers(jobs)
