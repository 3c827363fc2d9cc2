"""The command line. Results go to standard output; progress and messages go to standard error."""

import sys

from photo_tagger.errors import UserError


def main() -> None:
    from photo_tagger.cli.app import run

    try:
        run(sys.argv[1:])
    except UserError as error:
        sys.exit(str(error))
    except OSError as error:
        if not error.strerror:
            raise
        sys.stdout = None  # or Python tries once more to flush what it may have failed to write
        sys.exit(f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}.")
