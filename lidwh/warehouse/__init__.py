"""The Parquet layout, commits, and the DuckDB connection. Nothing here knows a predictor."""
