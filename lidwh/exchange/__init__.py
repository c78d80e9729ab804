"""Results from other tools, and for other people and tools."""
