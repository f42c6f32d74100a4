"""Long work in other processes: a job is a function from a snapshot to a result."""
