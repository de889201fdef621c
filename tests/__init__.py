"""This file keeps a library that installs its own `tests` from hiding ours."""
