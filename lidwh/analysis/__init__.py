"""What SQL cannot do well: resampling, tests of significance, and timing."""
