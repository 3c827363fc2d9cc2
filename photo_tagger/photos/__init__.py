"""Finding photo files, decoding them upright, and reading their dates and fingerprints."""
