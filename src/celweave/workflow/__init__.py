"""What the Snakefile needs: settings, the plan of a run, and the runner of jobs."""
