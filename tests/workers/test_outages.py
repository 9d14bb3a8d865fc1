"""Redis and the database go away and come back."""

import asyncio
import contextlib

import pytest

from tests.harness.model import DONE, delta, sends, stalls, words
from tests.harness.servers import Redis, frozen
from tests.harness.service import eventually
from tests.harness.workers import (
    finished_questions,
    get_field,
    readiness,
    set_field,
    until_checks,
    until_gauge,
    workers,
)

pytestmark = pytest.mark.slow


async def assert_hints_work(pair, model, session):
    for one, other in (pair, pair[::-1]):
        model.will(stalls("一行\n"))
        async with one.connect(session) as old:
            await old.ask("甲", until=("token",))
            assert (await other.ask(session, "乙")).end == "agent_finish"
            assert (await old.read()).end == "error"


async def test_workers_serve_while_redis_is_down_restarted_or_frozen_and_then_use_it_again(
    postgres, name, model, held_answer, session
):
    async def all_see_redis(is_there):
        for worker in pair:
            await until_checks(worker, redis=is_there, database=True)

    async def all_still_serve():
        for worker in pair:
            answers = await asyncio.gather(*(worker.ask(f"{session}{number}", "你好") for number in range(40)))
            assert {frames.end for frames in answers} == {"agent_finish"}
        await all_see_redis(False)

    async with Redis() as redis:
        await redis.crash()
        async with workers(DATABASE_URL=postgres.new_database(name), REDIS_URL=redis.url, **model.settings) as pair:
            await all_still_serve()
            await redis.start()
            await all_see_redis(True)
            await assert_hints_work(pair, model, session)

            go_on = held_answer()
            async with pair[0].connect(session) as socket:
                await socket.ask("跨过重启", until=("token",))
                await redis.crash()
                await all_still_serve()
                await redis.start()
                await eventually(lambda: redis.run("EXISTS", f"jzo2o:lock:{session}"))  # the lease is taken again
                go_on.set()
                assert (await socket.read()).end == "agent_finish"
            await all_see_redis(True)
            await assert_hints_work(pair, model, session)

            await redis.restart()  # unnoticed, so every pooled connection is stale
            await assert_hints_work(pair, model, session)

            with frozen(redis):
                await all_still_serve()
            await all_see_redis(True)
            await assert_hints_work(pair, model, session)

            for worker in pair:
                assert "Traceback" not in worker.log
                assert worker.log.count("Redis is away") == worker.log.count("Redis is back") >= 3


async def test_without_redis_the_fence_keeps_two_workers_from_corrupting_a_session(
    database, name, model, held_answer, session
):
    async with workers(DATABASE_URL=database.new_database(name), REDIS_URL="", **model.settings) as (one, other):
        overtakers = {
            "turn": lambda key: other.ask(key, "乙"),
            "write": lambda key: set_field(other, key, "追尾"),
            "delete": lambda key: other.post("/delete_session", sessionId=key),
        }
        for key, overtake in overtakers.items():
            go_on = held_answer()
            async with one.connect(key) as socket:
                await socket.ask("甲", until=("token",))
                await overtake(key)
                go_on.set()
                assert (await socket.read()).end == "error"
        assert [finished_questions(one, key) for key in overtakers] == [["乙"], [], []]
        assert await get_field(one, "write") == "追尾"
        assert {row["key"] for row in one.query('SELECT "key" FROM sessions_app_session')} == {"turn", "write"}

        keys = [f"{field}{party}" for field in ("xm", "hpzl", "hphm", "csbw") for party in (1, 2)]
        for fresh in (f"{session}{number}" for number in range(10)):
            codes = await asyncio.gather(*(set_field((one, other)[n % 2], fresh, k, k) for n, k in enumerate(keys)))
            assert "200" in codes
            stored = [await get_field(one, fresh, key) for key in keys]
            assert stored == [key if code == "200" else "" for key, code in zip(keys, codes, strict=True)]
        assert "Traceback" not in one.log + other.log


async def test_a_turn_rides_out_a_restart_of_the_database(database, name, model, held_answer, session):
    async with workers(1, DATABASE_URL=database.new_database(name), **model.settings) as [worker]:
        await asyncio.gather(*(worker.ask(f"{session}{number}", "你好") for number in range(8)))
        go_on = held_answer()
        async with worker.connect(session) as socket:
            await socket.ask("甲", until=("token",))
            await database.restart()
            go_on.set()
            assert (await socket.read()).end == "agent_finish"
        codes = await asyncio.gather(*(set_field(worker, f"{session}{number}", "追尾") for number in range(8)))
        assert set(codes) == {"200"}
        assert finished_questions(worker, session) == ["甲"]
        assert "Traceback" not in worker.log


@contextlib.asynccontextmanager
async def down(database):
    await database.crash()
    try:
        yield
    finally:
        await database.start()


@contextlib.asynccontextmanager
async def silent(database):
    with frozen(database):
        yield


@pytest.mark.parametrize("outage", [down, silent])
async def test_while_the_database_is_away_every_client_gets_a_refusal(
    database, name, model, held_answer, session, outage
):
    async with workers(1, DATABASE_URL=database.new_database(name), **model.settings) as [worker]:
        await set_field(worker, session, "追尾")
        go_on = held_answer()
        async with worker.connect(session) as socket:
            await socket.ask("甲", until=("token",))
            async with outage(database), asyncio.timeout(90):
                go_on.set()
                # Far more than the pool has connections: each must not wait out a time-out of its own.
                writes = asyncio.gather(*(set_field(worker, f"{session}{number}", "剐蹭") for number in range(200)))
                assert (await readiness(worker))["database"] is False
                await socket.send("ping")
                assert "pong" in (frames := await socket.read(timeout=90)).types
                assert frames.end == "error"
                assert set(await writes) == {"500"}
        await until_checks(worker, database=True)
        assert (await worker.ask(session, "乙")).end == "agent_finish"
        assert finished_questions(worker, session) == ["乙"]
        assert await get_field(worker, session) == "追尾"
        assert "Traceback" not in worker.log


async def test_hundreds_of_streams_share_four_connections_and_hold_none(postgres, redis, name, model, session):
    streams, go_on = 300, asyncio.Event()
    model.default = lambda body: sends(*words("一行\n"), go_on, delta("stop"), DONE)
    async with workers(1, DATABASE_URL=postgres.new_database(name), REDIS_URL=redis.url, **model.settings) as [worker]:
        asking = asyncio.gather(*(worker.ask(f"{session}{number}", "你好", timeout=90) for number in range(streams)))
        await eventually(lambda: model.open_streams == streams, timeout=60)
        await eventually(lambda: postgres.connections_to(name) == ["idle"] * (4 + 1))  # one is the index's
        assert await set_field(worker, session, "追尾") == "200"
        go_on.set()
        assert {frames.end for frames in await asking} == {"agent_finish"}
        await until_gauge(worker, "session_locks", 0)
        assert len(worker.query("SELECT id FROM sessions_app_turn WHERE outcome = 'ok'")) == streams
        assert redis.run("KEYS", f"jzo2o:lock:{session}*") == []
