"""What a worker holds on to."""

import asyncio
import time
from collections import Counter

import psutil

from tests.harness.workers import gauges

# Pools fill on demand, so these may be anywhere up to their size.
POOLS = {"database": 4 + 3, "redis": 1 + 2}
QUIET = {"running_turns": 0, "session_locks": 0, "open_sockets": 0}
SETTLED_WITHIN = 45  # connections to the model are kept for 15 s
# One worker's growth in the last third of a run. Anything kept for each operation is soon more than this.
LEVEL_WITHIN_MB = 6


async def footprint(worker, ports):
    """`ports` names the servers that a worker connects to."""
    counts = await gauges(worker)
    process = psutil.Process(worker.process.pid)
    peers = Counter(ports.get(each.raddr.port, "clients") for each in process.net_connections("tcp") if each.raddr)
    others = process.num_fds() - peers.total()
    return counts | {name: peers[name] for name in (*ports.values(), "clients")} | {"other_files": others}


def at_rest(idle):
    return idle | QUIET | POOLS | {"model": 0, "clients": 1}  # the one that asks for the gauges


async def settled(worker, ports, ceilings):
    """The footprint as soon as it is within the ceilings, or at the end of our patience."""
    give_up_at = time.monotonic() + SETTLED_WITHIN
    while excess(counts := await footprint(worker, ports), ceilings) and time.monotonic() < give_up_at:
        await asyncio.sleep(0.25)
    return counts


def excess(counts, ceilings):
    return [f"{name}: {counts[name]}, not at most {most}" for name, most in ceilings.items() if counts[name] > most]
