"""The report's layout, and the style that all the stages' figures share."""
