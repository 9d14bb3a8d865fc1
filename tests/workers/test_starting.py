"""Workers that start at the same moment on an empty database, and one that starts on a restored backup."""

import subprocess
from collections import Counter

import pytest

from tests.harness.servers import program
from tests.harness.workers import get_field, set_field, workers

pytestmark = pytest.mark.slow


async def assert_they_migrate_once(**settings):
    async with workers(3, REDIS_URL="", **settings) as started:
        applied = Counter(tuple(row.values()) for row in started[0].query("SELECT app, name FROM django_migrations"))
        assert set(applied.values()) == {1}
        assert await set_field(started[0], "shared", "追尾") == "200"
        assert [await get_field(worker, "shared") for worker in started] == ["追尾"] * 3
        assert sum("Password: " in worker.log for worker in started) == 1
        assert not any("Traceback" in worker.log for worker in started)


async def test_workers_on_separate_hosts_migrate_a_database_server_once(database, name):
    await assert_they_migrate_once(DATABASE_URL=database.new_database(name))


async def test_workers_on_one_folder_migrate_sqlite_once(tmp_path):
    await assert_they_migrate_once(DATABASE_URL="", DATA_DIR=tmp_path / "data")


async def test_a_backup_taken_while_serving_restores_to_a_working_service(postgres, name):
    live, restored = postgres.new_database(name), postgres.new_database(f"{name}_restored")
    async with workers(1, DATABASE_URL=live) as [worker]:
        await set_field(worker, "kept", "追尾")
        await worker.post("/knowledge/documents", title="退款", content="退款三天到账。")
        dump = subprocess.run([program("pg_dump"), "-Fc", live], capture_output=True, check=True).stdout
    subprocess.run([program("pg_restore"), "--single-transaction", "-d", restored], input=dump, check=True)
    async with workers(1, DATABASE_URL=restored) as [worker]:
        assert await get_field(worker, "kept") == "追尾"
        assert await set_field(worker, "new", "剐蹭") == "200"
        assert (await worker.post("/knowledge/search", query="退款几天到账"))["results"]
