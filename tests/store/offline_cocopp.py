"""cocopp, in a process of its own that cannot connect and that leaves the user's cache alone."""

import sys

# Importing cocopp downloads its list of archives, and has no setting against that.
_PRELUDE = """
import os, urllib.request
os.environ.update(XDG_CACHE_HOME=os.path.abspath("cocopp-cache"), MPLBACKEND="Agg")
def refuse(*arguments, **options):
    raise OSError("no network")
urllib.request.urlretrieve = urllib.request.urlopen = refuse
import cocopp
cocopp.genericsettings.interactive_mode = False
"""


def cocopp_command(code):
    """The command that runs `code` with `cocopp` imported. It writes in its working folder."""
    return [sys.executable, "-c", _PRELUDE + code]
