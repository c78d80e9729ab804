"""DuckDB on the warehouse: lidwh's own connections, and the file for the stock shell."""
