"""`python -m celweave` is the `celweave` command."""

from celweave.cli.main import main

main()
