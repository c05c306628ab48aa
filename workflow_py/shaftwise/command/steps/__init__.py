"""One function for each rule of the workflow, run as ``python -m shaftwise.command.steps``."""
