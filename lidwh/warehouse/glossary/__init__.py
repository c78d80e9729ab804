"""What each view and column means, for SQL comments, the dashboard, the report and the docs."""
