"""The static report, and the charts and column notes that the dashboard shares."""
