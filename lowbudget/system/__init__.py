"""What the operating system does for us: processes, signals and folders."""
