import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from recognition.media.budget import UNIT_BYTES, BudgetExhaustedError, MemoryBudget
from tests.support.processes import PROJECT_DIRECTORY, wait_until

RESERVE_AND_WAIT = """
import pathlib, sys
from recognition.media.budget import UNIT_BYTES, MemoryBudget
with MemoryBudget(pathlib.Path(sys.argv[1]), 4 * UNIT_BYTES).reserve_bytes(3 * UNIT_BYTES, blocking=False):
    print(flush=True)
    sys.stdin.read()
"""


@pytest.fixture
def budget(tmp_path):
    return MemoryBudget(tmp_path / "locks", 4 * UNIT_BYTES)


def can_reserve(budget, unit_count, blocking=False):
    try:
        with budget.reserve_bytes(unit_count * UNIT_BYTES, blocking=blocking):
            return True
    except BudgetExhaustedError:
        return False


def test_budget_is_shared_between_processes_and_released_by_a_kill(budget):
    command = [sys.executable, "-c", RESERVE_AND_WAIT, budget.lock_directory]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, cwd=PROJECT_DIRECTORY
    ) as other_process:
        other_process.stdout.readline()
        assert (can_reserve(budget, 2), can_reserve(budget, 1)) == (False, True)
        other_process.kill()
    assert can_reserve(budget, 4)


def test_reservation_larger_than_the_budget_runs_alone(budget):
    with budget.reserve_bytes(9 * UNIT_BYTES, blocking=False):
        assert not can_reserve(budget, 1)


def test_blocking_reservation_waits_and_takes_precedence(budget):
    with ThreadPoolExecutor(1) as pool, budget.reserve_bytes(UNIT_BYTES, blocking=False):
        waiting = pool.submit(can_reserve, budget, 4, blocking=True)
        wait_until(lambda: not can_reserve(budget, 1))
        assert not waiting.done()
    assert waiting.result()
