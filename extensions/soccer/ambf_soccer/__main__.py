import sys

from ambf_soccer.cli import main

sys.exit(main())
