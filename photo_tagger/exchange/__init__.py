"""Tags in and out: XMP, Picasa, Takeout, JSON and CSV."""
