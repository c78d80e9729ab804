"""DuckDB for a user's own SQL: every view, on every run, with no limit on memory."""

from functools import partial

from lidwh.results.leaderboard import stored_leaderboard
from lidwh.results.robustness import stored_robustness
from lidwh.warehouse.catalog import Catalog
from lidwh.warehouse.database.connection import Database


def users_database(catalog: Catalog) -> Database:
    """Open the database that `lidwh sql` runs a query in."""
    database = Database(catalog, for_user=True)
    database.provide("internal.stored_leaderboard", partial(stored_leaderboard, catalog))
    database.provide("internal.stored_robustness", partial(stored_robustness, catalog))
    return database
