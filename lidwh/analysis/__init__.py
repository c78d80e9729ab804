"""What SQL cannot do well: resampling and exact tests."""
