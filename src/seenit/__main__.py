import sys

from seenit.cli.main import main

sys.exit(main())
