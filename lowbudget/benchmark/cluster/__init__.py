"""Many runs on SLURM, or on local jobs, through submitit."""
