"""Unlabelled shards that stay where they are: label, sample, judge and filter them."""
