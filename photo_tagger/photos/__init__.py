"""Finding picture files and decoding them upright, with their dates and fingerprints."""
