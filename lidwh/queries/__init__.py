"""Reads the SQL views into the tables that the API, the report and the dashboard present."""
