"""Measuring the detector on footage whose truth is known."""
