"""Scratch databases. TEST_DATABASE_URL and TEST_REDIS_URL move the tests from SQLite to those servers."""

import contextlib
import os
import sqlite3
import uuid
from urllib.parse import unquote, urlsplit

import psycopg
import pymysql

SERVER_URL = os.environ.get("TEST_DATABASE_URL", "")
REDIS_URL = os.environ.get("TEST_REDIS_URL", "")


def connect(url):
    parts = urlsplit(url)
    if parts.scheme == "sqlite":
        return sqlite3.connect(parts.path[1:], isolation_level=None, timeout=10)
    if parts.scheme == "mysql":
        login = {"user": parts.username, "password": unquote(parts.password or ""), "database": parts.path[1:]}
        quoting = "SET sql_mode='ANSI_QUOTES'"
        return pymysql.connect(host=parts.hostname, port=parts.port, autocommit=True, init_command=quoting, **login)
    return psycopg.connect(url, autocommit=True)


def query(url, sql, *values):
    """Rows as dicts. `?` marks a value, and names are quoted with `"`, on every database."""
    with contextlib.closing(connect(url)) as connection:
        cursor = connection.cursor()
        cursor.execute(sql if url.startswith("sqlite") else sql.replace("?", "%s"), *([values] if values else []))
        names = [column[0] for column in cursor.description or ()]
        return [dict(zip(names, row, strict=True)) for row in cursor.fetchall()] if names else []


@contextlib.contextmanager
def scratch_database(server_url):
    name = f"jzo2o_test_{uuid.uuid4().hex[:12]}"
    is_mysql = server_url.startswith("mysql")
    query(server_url, f"CREATE DATABASE {name}" + (" CHARACTER SET utf8mb4" if is_mysql else ""))
    try:
        yield urlsplit(server_url)._replace(path=f"/{name}").geturl()
    finally:
        query(server_url, f"DROP DATABASE {name}" + ("" if is_mysql else " WITH (FORCE)"))
