"""Policies: their file, and labelling texts by one."""
