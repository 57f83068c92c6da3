"""Watching live cameras: scheduling, the watchdog, reloading, and running as a service."""
