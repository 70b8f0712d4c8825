"""The `celweave` command."""
