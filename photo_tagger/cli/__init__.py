"""The command line. Results go to standard output; progress and messages go to standard error."""

import sys

from photo_tagger.errors import UserError


def main() -> None:
    from photo_tagger.cli.app import run

    try:
        run(sys.argv[1:])
    except UserError as error:
        sys.exit(str(error))
