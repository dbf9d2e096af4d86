"""One reader per dataset layout. Each yields `Sample`s and knows nothing else."""
