"""Steps that cross packages: each both reads results and stores new ones."""
