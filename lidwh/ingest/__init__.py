"""Reads datasets, and feeds them to predictors."""
