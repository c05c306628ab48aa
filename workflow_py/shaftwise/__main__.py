"""``python -m shaftwise`` is the ``shaftwise`` command."""

from shaftwise.command.app import main

if __name__ == "__main__":
    main()
