"""Resampling: intervals, paired tests, and the gate that is built on them."""
