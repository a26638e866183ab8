"""What the `ctg` commands do. Each imports its heavy modules only once the arguments are checked."""
