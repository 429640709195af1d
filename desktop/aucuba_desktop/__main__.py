import sys

from aucuba_desktop.launch import main

sys.exit(main())
