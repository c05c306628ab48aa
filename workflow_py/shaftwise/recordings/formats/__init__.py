"""A reader for each file format. Each has ``read(path) -> list[Channel]``."""
