"""The window. It talks to `photo_tagger.library` alone, and never on its own thread."""
