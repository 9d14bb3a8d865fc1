"""Generated requests, valid and not: none may cause a 5xx, a traceback or a connection left without an answer."""

import asyncio
import socket
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.harness.service import Service


@pytest.fixture(scope="module")
async def running():
    """Its own, since the generated requests leave documents and sessions behind."""
    async with Service(TRUSTED_PROXIES="127.0.0.1") as service:
        yield service


@pytest.fixture
def worker(running):
    start = len(running.log)
    yield running
    written = running.log[start:]
    assert "Traceback" not in written, written[written.find("Traceback") :][:3000]


@pytest.mark.storage
async def test_schemathesis_finds_no_server_error_and_no_answer_outside_the_schema(worker, tmp_path):
    # Left to itself it would never guess a document's id, or end the messages with a user's.
    document = await worker.post("/knowledge/documents", title="退款", content="退款三天到账。")
    (tmp_path / "schemathesis.toml").write_text(f"""
        [[operations]]
        include-method = ["GET", "PUT"]
        parameters = {{ document_id = "{document["parent_doc_id"]}" }}
        [[operations]]
        include-path = "/chat/completions"
        parameters = {{ "body.messages[*].role" = "user" }}
    """)
    checks = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
    options = ["--checks", checks, "--max-examples", "25", "--seed", "1", "--suppress-health-check", "all"]
    command = [sys.executable, "-m", "schemathesis.cli", "run", f"{worker.url}/schema", *options]
    done = await asyncio.to_thread(subprocess.run, command, cwd=tmp_path, capture_output=True, text=True, timeout=600)
    assert (done.returncode, " generated, " in done.stdout) == (0, True), done.stdout + done.stderr
    assert "Missing test data" not in done.stdout, done.stdout
    assert worker.log.count("assistant turn ok") >= 10


NAMES = """Host Origin Cookie Authorization Content-Type Accept Accept-Language Accept-Encoding Range If-None-Match
If-Modified-Since X-Forwarded-For X-Forwarded-Proto Forwarded Daphne-Root-Path Sec-WebSocket-Protocol
Sec-WebSocket-Extensions Sec-WebSocket-Version Sec-WebSocket-Key Referer""".split()  # noqa: SIM905
PIECES = (
    b'localhost http:// [ ] : , ; = " % / - 0 99999 * \xff \xe4\xb8\xad Bearer sessionid= bytes= text/plain charset='
)
VALUES = st.lists(st.sampled_from([*PIECES.split(), b" ", b"\t"]), max_size=6).map(b"".join)
UPGRADE = {
    "Upgrade": b"websocket",
    "Connection": b"Upgrade",
    "Sec-WebSocket-Version": b"13",
    "Sec-WebSocket-Key": b"A" * 22 + b"==",
}
TARGETS = ["GET /ws/chat/s", "POST /get_info", "GET /ready", "GET /admin/login/", "GET /static/admin/css/base.css"]


def test_odd_headers_get_an_answer_and_never_a_server_error(worker):
    @settings(max_examples=400)
    @given(st.sampled_from(TARGETS), st.dictionaries(st.sampled_from(NAMES), VALUES, max_size=3))
    def check(target, odd):
        body = b'{"sessionId": "s", "key": "all"}' if target.startswith("POST") else b""
        usual = {"Host": b"localhost"} | (UPGRADE if "/ws/" in target else {"Content-Length": b"%d" % len(body)})
        head = b"".join(name.encode() + b": " + value + b"\r\n" for name, value in (usual | odd).items())
        with socket.create_connection(("127.0.0.1", worker.settings["SERVER_PORT"]), timeout=30) as connection:
            connection.sendall(f"{target} HTTP/1.1\r\n".encode() + head + b"\r\n" + body)
            assert connection.recv(10) in {b"HTTP/1.1 %d" % digit for digit in (1, 2, 3, 4)}, (target, odd)

    check()
