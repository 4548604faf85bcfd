import sys

from farread.cli.main import main

sys.exit(main())
