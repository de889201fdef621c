"""What the operating system does for us: processes, signals and folders. `host` is this system's part."""

import sys

if sys.platform == "win32":
    from lowbudget.system import windows as host
else:
    from lowbudget.system import posix as host

__all__ = ["host"]
