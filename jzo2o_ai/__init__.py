"""Wiring: settings, routes, the access check and the server."""
