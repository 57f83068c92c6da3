"""A video smoke monitor for the cameras a site already owns."""
