"""The tables that lidwh works out from what is stored, once, so that no query has to."""
