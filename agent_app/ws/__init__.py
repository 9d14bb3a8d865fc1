"""The Java gateway's WebSocket."""
