"""A study's inputs: where they are, what is wrong with them, and the plan of their analysis."""
