"""Finding whole people and animals."""
