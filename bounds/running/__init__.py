"""From paths to jobs, and from jobs to results."""
