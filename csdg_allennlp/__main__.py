import sys

from csdg_allennlp.apps.cli import main

if __name__ == "__main__":
    sys.exit(main())
