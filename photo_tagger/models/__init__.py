"""Getting, checking and preparing the downloaded networks."""
