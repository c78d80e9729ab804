"""Thin Typer commands over the API. Heavy modules are imported inside each command."""
