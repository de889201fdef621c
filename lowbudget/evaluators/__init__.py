"""Where evaluations are made: in this thread, on an executor, or in processes of our own."""
