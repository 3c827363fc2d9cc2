"""The use cases: the one door for both front ends.

Every call blocks and may come from any thread. Long jobs are generators of `Progress`: stop asking for the
next step to pause one, and close it to stop it.
"""

from photo_tagger.library.library import Library
from photo_tagger.library.location import choose_default, default_folder

__all__ = ["Library", "choose_default", "default_folder"]
