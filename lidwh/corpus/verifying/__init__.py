"""Draws documents for people to read, and says what their verdicts prove."""
