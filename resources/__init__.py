"""Icons, and the small models that the project trains itself."""
