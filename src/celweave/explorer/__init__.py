"""What the report draws from all stages at once: its first screen, and the explorer."""
