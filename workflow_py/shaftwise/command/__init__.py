"""The ``shaftwise`` command, and the steps that the workflow's rules run."""
