"""Runs ORM code off the event loop, on a few threads that each keep one connection.

A connection is in use only while a function runs, so a stream holds none. Django's `sync_to_async` would pin one to
each HTTP request, and queue every WebSocket behind a single thread.
"""

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from django.conf import settings
from django.db import Error, connections

from sessions_app.errors import StorageFailed

Result = TypeVar("Result")
RECONNECT_FOR = 5.0  # seconds: long enough to ride out a restart of the database
RECONNECT_EVERY = 0.2


async def uninterrupted(future: "asyncio.Future[Result]") -> Result:
    """Wait for work that cannot be recalled. A cancellation takes effect once it has ended."""
    try:
        return await asyncio.shield(future)
    except asyncio.CancelledError:
        while not future.done():
            try:
                await asyncio.wait([future])
            except asyncio.CancelledError:
                continue
        if not future.cancelled():
            future.exception()  # nobody is left to hear of it
        raise


class Threads:
    def __init__(self, name: str, count: int) -> None:
        self._executor = ThreadPoolExecutor(count, name)

    async def call(self, function: Callable[..., Result], *arguments: Any) -> Result:
        """Run `function`, again if the connection was lost, so it must be safe to repeat.

        Cancelling waits for it: otherwise a lock could be released with the write still under way.
        """
        loop = asyncio.get_running_loop()
        give_up_at = time.monotonic() + RECONNECT_FOR
        return await uninterrupted(loop.run_in_executor(self._executor, _run, function, arguments, give_up_at))


def _run(function: Callable[..., Result], arguments: tuple[Any, ...], give_up_at: float) -> Result:
    connection = connections["default"]
    while True:
        try:
            if connection.connection is None and connection.vendor == "postgresql":
                with connection.cursor() as cursor:
                    # A worker frozen inside a transaction must not keep the others from its rows.
                    cursor.execute("SET idle_in_transaction_session_timeout = '5s'; SET lock_timeout = '10s'")
            return function(*arguments)
        except Error as error:
            lost = connection.vendor != "sqlite" and not (connection.connection and connection.is_usable())
            if lost:
                connection.close()
            if not lost or time.monotonic() > give_up_at:
                raise StorageFailed(f"{type(error).__name__}: {error}".partition("\n")[0]) from None
            time.sleep(RECONNECT_EVERY)


# SQLite has one writer, and a second thread would only sleep in its busy handler.
call = Threads("database", 1 if connections["default"].vendor == "sqlite" else settings.DATABASE_POOL_SIZE).call
