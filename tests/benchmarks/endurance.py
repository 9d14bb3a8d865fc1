"""Figures that are not a cost per operation: start-up, a long session, and pings under load."""

import asyncio
import contextlib
import resource
import statistics
import time

import psutil

from tests.benchmarks.workloads import ANSWER, answers_with, fresh, turn
from tests.harness.gateway import ORDER
from tests.harness.model import as_bytes, delta, sends, words
from tests.harness.service import eventually


def cpu_seconds(service):
    return sum(psutil.Process(service.process.pid).cpu_times()[:2])


def memory_mb(service):
    return psutil.Process(service.process.pid).memory_info().rss / 2**20


async def start_up(service, model):
    service.kill()
    began = time.perf_counter()
    await service.start()
    return {"seconds to start": time.perf_counter() - began, "MB when idle": memory_mb(service)}


async def long_session(service, model):
    """Turns 21 to 40 against turns 291 to 310, of five sessions that continue their stored history."""
    text, sessions = answers_with(model, ANSWER), [fresh() for _ in range(5)]
    cpu, stored = {}, {}
    for number in range(1, 311):
        await asyncio.gather(*(turn(service, session, f"查订单{ORDER}", text) for session in sessions))
        model.requests.clear()
        cpu[number] = cpu_seconds(service)
        if number in (30, 300):
            stored[number] = len(str(service.turns(sessions[0])))
    return {
        "CPU of turn 300 / turn 30": (cpu[310] - cpu[290]) / (cpu[40] - cpu[20]),
        "stored at turn 300 / turn 30": stored[300] / stored[30],
    }


async def pings_under_load(service, model):
    """2,000 idle sockets, and 200 customers who keep asking a model that writes 50 tokens a second."""
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    reply = sends(0.6, *map(as_bytes, [*words(ANSWER), delta("stop")]), gap=0.02)
    model.default = lambda body: reply
    waits = []

    async def customer(number):
        await asyncio.sleep(number / 50)
        for _ in range(3):
            await turn(service, fresh(), f"查订单{ORDER}", ANSWER)

    async with contextlib.AsyncExitStack() as stack:
        before = memory_mb(service)
        idle = [await stack.enter_async_context(service.connect(fresh())) for _ in range(2000)]
        with_sockets, cpu = memory_mb(service), cpu_seconds(service)
        customers = asyncio.gather(*map(customer, range(200)))
        await eventually(lambda: model.open_streams >= 180, timeout=60)
        while model.open_streams >= 150:
            began = time.perf_counter()
            assert await idle[len(waits) % len(idle)].is_silent(0)
            waits.append(1000 * (time.perf_counter() - began))
            with_turns = memory_mb(service)
            await asyncio.sleep(0.02)
        await customers
        return {
            "pong p99, ms": statistics.quantiles(waits, n=100)[98],
            "CPU ms a turn at a hosted model's pace": 1000 * (cpu_seconds(service) - cpu) / 600,
            "KB an idle socket": (with_sockets - before) * 1024 / 2000,
            "KB a running turn": (with_turns - with_sockets) * 1024 / 200,
        }


MEASURES = {function.__name__: function for function in (start_up, long_session, pings_under_load)}
