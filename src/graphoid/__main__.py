"""`python -m graphoid` is the `graphoid` command."""

from graphoid.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
