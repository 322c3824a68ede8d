"""Workers against one core."""

import os
import signal
import subprocess
import sys
import time

import psutil
import pytest

from support import EXAMPLE, write
from support.site import files_of

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform != "linux", reason="only Linux has workers")]

# Waits until a worker has taken a job, so that workers have a part in every step.
DRIVER = """
    import multiprocessing, os, sys
    from oxflow_brain.support import pool

    def shared(work, items, shared=pool._shared):
        def in_turn(item):
            started.set() if multiprocessing.parent_process() else started.wait(60)
            return work(item)

        print("shared", flush=True)
        started = multiprocessing.get_context("fork").Event()
        return shared(in_turn, items)

    pool._shared, pool._FEWEST_JOBS, os.sched_getaffinity = shared, 5, lambda _: range(int(sys.argv[1]))
    from oxflow_wiki.cli import main
    main(sys.argv[2:])
"""
JOBS = """
    import os, sys, time
    from oxflow_brain.support import pool

    def work(number):
        if os.getpid() != MAIN and sys.argv[1] == "worker":
            os._exit(1)
        print(os.getpid() != MAIN, flush=True)
        time.sleep(0.05)
        return number

    MAIN, pool._workers, pool._FEWEST_JOBS = os.getpid(), 1, 5
    assert sorted(pool.each(work, range(int(sys.argv[2])))) == [(n, n) for n in range(int(sys.argv[2]))]
"""
# The main process keeps the interpreter's lock from its first job until a worker has done all the others.
BUSY = """
    import ctypes, multiprocessing, os, sys
    from oxflow_brain.support import pool

    def work(number):
        if os.getpid() != MAIN:
            done.value += 1
        while os.getpid() == MAIN and sys.argv[1] == "busy" and done.value < 999:
            ctypes.PyDLL(None).usleep(1000)
        assert sys.argv[1] == "busy" or number != 900, "job 900 is at fault"
        return b"result" * 10_000

    sys.setswitchinterval(1000)
    MAIN, done, pool._workers = os.getpid(), multiprocessing.RawValue("i"), 1
    assert len(list(pool.each(work, range(1000)))) == 1000
"""


@pytest.mark.parametrize("flags", [[], ["--no-cache"]])
def test_workers_and_one_core_give_the_same_bytes(tmp_path, flags):
    driver, sites = write(tmp_path, {"driver.py": DRIVER}) / "driver.py", []
    for cores in (1, 3):
        out, cache = tmp_path / f"site{cores}", {"OXFLOW_CACHE_DIR": str(tmp_path / f"cache{cores}")}
        command = [sys.executable, driver, str(cores), "build", EXAMPLE, "--out", out, *flags]
        done = subprocess.run(command, env=os.environ | cache, capture_output=True, text=True, timeout=240)
        assert (done.returncode, "Traceback" in done.stderr) == (0, False), done.stderr
        assert done.stdout.count("shared") >= 2 if cores > 1 else "shared" not in done.stdout
        sites.append(files_of(out))
    assert sites[0] == sites[1]


def test_the_jobs_of_a_worker_that_dies_are_done_all_the_same(tmp_path):
    subprocess.run([sys.executable, write(tmp_path, {"jobs.py": JOBS}) / "jobs.py", "worker", "20"], check=True)


def test_a_worker_goes_on_while_the_main_process_is_busy(tmp_path):
    subprocess.run([sys.executable, write(tmp_path, {"busy.py": BUSY}) / "busy.py", "busy"], check=True, timeout=60)


def test_a_job_that_fails_shows_its_error_once(tmp_path):
    command = [sys.executable, write(tmp_path, {"busy.py": BUSY}) / "busy.py", "fails"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert (done.returncode, done.stderr.count("AssertionError: job 900 is at fault")) == (1, 1)


def test_a_killed_build_leaves_no_worker(tmp_path):
    command = [sys.executable, write(tmp_path, {"jobs.py": JOBS}) / "jobs.py", "main", "100000"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as main:
        assert any("True" in line for line in main.stdout)
        (worker,) = psutil.Process(main.pid).children()
        main.send_signal(signal.SIGKILL)
        deadline = time.monotonic() + 60
        while worker.is_running() and worker.status() != psutil.STATUS_ZOMBIE:
            assert time.monotonic() < deadline
            time.sleep(0.05)
