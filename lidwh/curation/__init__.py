"""Makes a benchmark from raw sources."""
