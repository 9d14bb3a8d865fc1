"""Clients with habits that no client library has."""

import asyncio
import contextlib
import json
import socket
import struct

from tests.harness.gateway import user

HANDSHAKE = "Upgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Version: 13\r\nSec-WebSocket-Key: " + "A" * 22


@contextlib.asynccontextmanager
async def raw_connection(worker, head):
    """A client with a small window, which reads only when told to."""
    connection = socket.socket()
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
    connection.connect(("127.0.0.1", worker.settings["SERVER_PORT"]))
    reader, writer = await asyncio.open_connection(sock=connection)
    line, _, headers = head.partition("\r\n")
    writer.write(f"{line} HTTP/1.1\r\nHost: localhost\r\n{headers}\r\n\r\n".encode())
    try:
        yield reader, writer
    finally:
        writer.transport.abort()


@contextlib.asynccontextmanager
async def raw_socket(worker, session):
    async with raw_connection(worker, f"GET /ws/chat/{session}\r\n{HANDSHAKE}==") as (reader, writer):
        assert b" 101 " in await reader.readuntil(b"\r\n\r\n")
        yield reader, writer


def raw_frame(payload, first_byte=0x81):
    """Masked with zeros."""
    size = len(payload)
    length = (
        bytes([0x80 | size])
        if size < 126
        else b"\xfe" + size.to_bytes(2)
        if size < 65536
        else b"\xff" + size.to_bytes(8)
    )
    return bytes([first_byte]) + length + bytes(4) + payload


QUESTION = raw_frame(json.dumps({"type": "user_message", "messages": [user("hello")]}).encode())


def reset(transport):
    """Leave with a TCP reset, as a process does that exits with input unread."""
    transport.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    transport.abort()
