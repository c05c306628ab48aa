"""What the Snakefile needs to know before any job starts: the studies, checked, and their jobs."""
