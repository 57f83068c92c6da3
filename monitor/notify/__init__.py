"""Reaching people: messages, their queues, and the ways of sending them."""
