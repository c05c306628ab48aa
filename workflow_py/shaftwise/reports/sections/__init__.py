"""What each experiment adds to its study's report: ``section(results)`` in a module of its name."""
