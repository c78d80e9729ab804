"""One function for each question. Each reads the SQL, and computes no metric of its own."""
