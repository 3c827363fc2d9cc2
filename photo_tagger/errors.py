"""The errors that a user can act on."""


class UserError(Exception):
    """Its message is one plain sentence, fit to show as it is."""


class DamagedModel(UserError):
    """Takes the file's path. No photo can be analysed until it is replaced, so it ends a scan."""

    def __str__(self) -> str:
        return f"The model {self.args[0]} is damaged: delete it, and run `photo-tagger models` to replace it."
