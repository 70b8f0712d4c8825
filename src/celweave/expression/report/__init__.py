"""What the report says of the expression values, and their figures."""
