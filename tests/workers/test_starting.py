"""Workers that start at the same moment on an empty database."""

from collections import Counter

import pytest

from tests.harness.workers import get_field, set_field, workers

pytestmark = pytest.mark.slow


async def assert_they_migrate_once(**settings):
    async with workers(3, REDIS_URL="", **settings) as started:
        applied = Counter(tuple(row.values()) for row in started[0].query("SELECT app, name FROM django_migrations"))
        assert set(applied.values()) == {1}
        assert await set_field(started[0], "shared", "追尾") == "200"
        assert [await get_field(worker, "shared") for worker in started] == ["追尾"] * 3
        assert not any("Traceback" in worker.log for worker in started)


async def test_workers_on_separate_hosts_migrate_a_database_server_once(database, name):
    await assert_they_migrate_once(DATABASE_URL=database.new_database(name))


async def test_workers_on_one_folder_migrate_sqlite_once(tmp_path):
    await assert_they_migrate_once(DATABASE_URL="", DATA_DIR=tmp_path / "data")
