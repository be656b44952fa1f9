"""Programs of plain numbers, timed as whole processes: fib, loop and qlearn."""

import math
from collections.abc import Callable
from pathlib import Path

from harness import Workload, process

LUA_PROGRAMS = Path(__file__).with_suffix(".lua")


def against_lua(name: str, title: str, count: Callable[[float], float]) -> Workload:
    return Workload(name, title, lambda folder, rng, scale: round(count(scale)), "Lua 5.4",
                    lambda folder, n: process("lua5.4", LUA_PROGRAMS, name, n), 1e-9,
                    whole_process=True)


WORKLOADS = [
    against_lua("fib", "fib(32) by recursion", lambda scale: 32 + math.log(scale, 1.618)),
    against_lua("loop", "50,000,000 terms of a sum", lambda scale: 50_000_000 * scale),
    against_lua("qlearn", "2,000,000 steps of Q-learning in a script",
                lambda scale: 2_000_000 * scale),
]
