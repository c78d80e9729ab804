"""Measures models' speed and memory."""
