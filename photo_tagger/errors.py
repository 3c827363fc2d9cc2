"""The errors that a user can act on."""


class UserError(Exception):
    """Its message is one plain sentence, fit to show as it is."""
