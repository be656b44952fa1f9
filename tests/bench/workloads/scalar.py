"""Programs of plain numbers, timed as whole processes: fib, loop and qlearn."""

import math
import os
from collections.abc import Callable
from pathlib import Path

from harness import Workload, process

LUA_PROGRAMS = Path(__file__).with_suffix(".lua")
PEERS = [("", "Lua 5.4", ["lua5.4"]), ("_luajit", "LuaJIT's interpreter", ["luajit", "-joff"])]
PROGRAMS: list[tuple[str, str, Callable[[float], float]]] = [
    ("fib", "fib(32) by recursion", lambda scale: 32 + math.log(scale, 1.618)),
    ("loop", "50,000,000 terms of a sum", lambda scale: 50_000_000 * scale),
    ("qlearn", "2,000,000 steps of Q-learning in a script", lambda scale: 2_000_000 * scale),
]


def against_lua(name: str, title: str, count: Callable[[float], float],
                suffix: str, peer: str, command: list[str]) -> Workload:
    script = LUA_PROGRAMS.with_name(f"{name}.ml")
    return Workload(name + suffix, title, lambda folder, rng, scale: round(count(scale)), peer,
                    lambda folder, n: process(*command, LUA_PROGRAMS, name, n), 1e-9,
                    ours=lambda folder, n: process(os.environ["HYPO"], script, folder, n))


WORKLOADS = [against_lua(*program, *peer) for program in PROGRAMS for peer in PEERS]
