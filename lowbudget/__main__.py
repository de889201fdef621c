import sys

from lowbudget.main import main

sys.exit(main())
