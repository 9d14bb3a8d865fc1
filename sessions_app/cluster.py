"""What workers share through Redis: a lease on each busy session, and hints to stop a turn.

Redis holds no truth. While it is away each worker goes on with its own lock, and the version check at commit keeps
two of them from overwriting each other.
"""

import asyncio
import contextlib
import logging
import time
import uuid
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextvars import Context
from typing import Any, ClassVar

from channels.layers import get_channel_layer
from django.conf import settings
from redis.asyncio import BlockingConnectionPool, Redis
from redis.asyncio.lock import Lock
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff
from redis.exceptions import LockError, RedisError

from sessions_app.database import uninterrupted
from sessions_app.locks import Claim, Eviction

logger = logging.getLogger(__name__)

LEASE = 6.0  # seconds: a killed worker's sessions are free again after this
RENEW_EVERY = 1.5
POLL_EVERY = 0.01
HINT_EVERY = 0.25
REDIS_TIMEOUT = 2.0
REST_AFTER_FAULT = 1.0
WORKERS = "workers"

# Take the lock unless another worker has waited longer; otherwise note since when this worker waits. Plain polling
# would let a worker with a queue of its own keep the session for ever.
# KEYS: lock, waiters. ARGV: token, lease in ms, worker, arrival.
TAKE_IN_ORDER = """
if redis.call('get', KEYS[1]) == ARGV[1] then return 1 end
local now = tonumber(redis.call('time')[1])
local waiters, behind = redis.call('hgetall', KEYS[2]), false
for i = 1, #waiters, 2 do
  local arrival, seen = string.match(waiters[i + 1], '(.+) (.+)')
  if waiters[i] ~= ARGV[3] and now - seen < 2 and tonumber(arrival) < tonumber(ARGV[4]) then behind = true end
end
if not behind and redis.call('set', KEYS[1], ARGV[1], 'nx', 'px', ARGV[2]) then
  redis.call('hdel', KEYS[2], ARGV[3])
  return 1
end
redis.call('hset', KEYS[2], ARGV[3], ARGV[4] .. ' ' .. now)
redis.call('expire', KEYS[2], 2)
return 0
"""


class Cluster:
    _current: ClassVar["Cluster | None"] = None

    @classmethod
    def of_this_loop(cls, on_eviction: Callable[[str, Eviction, float], None]) -> "Cluster":
        if cls._current is None or cls._current._loop is not asyncio.get_running_loop():
            cls._current = cls(on_eviction)
        return cls._current

    def __init__(self, on_eviction: Callable[[str, Eviction, float], None]) -> None:
        pool = BlockingConnectionPool.from_url(
            settings.REDIS_URL,
            max_connections=8,
            timeout=REDIS_TIMEOUT,
            socket_timeout=REDIS_TIMEOUT,
            socket_connect_timeout=REDIS_TIMEOUT,
            retry=Retry(NoBackoff(), 1),  # for a pooled connection that a restart has closed
        )
        self.redis = Redis(connection_pool=pool)
        self._take = self.redis.register_script(TAKE_IN_ORDER)
        self._layer: Any = get_channel_layer("hints")
        self._name = uuid.uuid4().hex
        self._resting_until = 0.0
        self._loop = asyncio.get_running_loop()
        self._on_eviction = on_eviction
        self._listener = self._loop.create_task(self._listen(), context=Context())

    async def is_reachable(self) -> bool:
        return bool(await self._try(self.redis.ping))

    async def _try(self, command: Callable[[], Awaitable[Any]]) -> Any:
        """The command's result, or None when Redis is away."""
        if time.monotonic() < self._resting_until:
            return None
        try:
            return await command()
        except LockError:
            return False
        except (RedisError, OSError) as error:
            logger.warning("Redis is away; going on with this worker's own locks: %s", error)
            self._resting_until = time.monotonic() + REST_AFTER_FAULT
            return None

    @contextlib.asynccontextmanager
    async def lease(self, claim: Claim, local_line: list[Claim]) -> AsyncIterator[None]:
        lock = Lock(self.redis, f"jzo2o:lock:{claim.session_id}", timeout=LEASE, thread_local=False)
        lock.local.token = token = uuid.uuid4().hex.encode()
        keys = [f"jzo2o:lock:{claim.session_id}", f"jzo2o:waiters:{claim.session_id}"]

        async def take(token: bytes, arrived: float) -> Any:
            return await self._try(lambda: self._take(keys, [token, int(LEASE * 1000), self._name, repr(arrived)]))

        async def renew() -> None:
            while True:
                await asyncio.sleep(RENEW_EVERY)
                # A lease that a restart of Redis forgot is taken again, ahead of all waiters.
                if await self._try(lock.reacquire) is False and await take(token, 0) == 0 and claim.stop:
                    claim.stop("lock_lost")

        async def release(was_held: bool) -> None:
            if not was_held:
                await self._try(lambda: self.redis.hdel(keys[1], self._name))
            elif following := next((other for other in local_line if other is not claim), None):
                await self._try(lambda: self._keep_place(keys[1], following))
            await self._try(lock.release)

        renewal = None
        try:
            # A cancelled command may still reach Redis, and must not overtake the release.
            while await uninterrupted(asyncio.ensure_future(take(token, claim.arrived))) == 0:
                await asyncio.sleep(POLL_EVERY)
            renewal = asyncio.create_task(renew())
            yield
        finally:
            if renewal:
                renewal.cancel()
            await uninterrupted(asyncio.ensure_future(release(renewal is not None)))

    async def _keep_place(self, waiters: str, claim: Claim) -> None:
        """Enter our next waiter before releasing, or a later arrival at another worker could slip in between."""
        seconds, _ = await self.redis.time()
        async with self.redis.pipeline(transaction=False) as commands:
            commands.hset(waiters, self._name, f"{claim.arrived!r} {seconds}")
            commands.expire(waiters, 2)
            await commands.execute()

    @contextlib.contextmanager
    def announcing(self, claim: Claim) -> Iterator[None]:
        """While a claim that evicts others waits, keep telling all workers: any one hint may be lost."""
        task = asyncio.create_task(self._announce(claim, claim.evicts)) if claim.evicts else None
        try:
            yield
        finally:
            if task:
                task.cancel()

    async def _announce(self, claim: Claim, eviction: Eviction) -> None:
        hint = {"session": claim.session_id, "kind": eviction.kind, "cause": eviction.cause, "before": claim.arrived}
        await asyncio.sleep(2 * POLL_EVERY)  # most sessions are free, and need no hint
        while True:
            await self._try(lambda: self._layer.group_send(WORKERS, hint | {"from": self._name}))
            await asyncio.sleep(HINT_EVERY)

    async def _listen(self) -> None:
        while True:
            try:
                channel = await self._layer.new_channel()
                await self._layer.group_add(WORKERS, channel)
                while True:
                    hint = await self._layer.receive(channel)
                    if hint["from"] != self._name:
                        self._on_eviction(hint["session"], Eviction(hint["kind"], hint["cause"]), hint["before"])
            except (RedisError, OSError) as error:
                logger.warning("Cannot listen for other workers' hints: %s", error)
                with contextlib.suppress(RedisError, OSError):
                    await self._layer.flush()  # or it would take the failed subscription for a live one
                await asyncio.sleep(REST_AFTER_FAULT)
