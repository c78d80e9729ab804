"""The Streamlit dashboard. It presents the SQL views, and computes no metric."""
