"""Many runs on this machine: the plan, the workers and their supervision."""
