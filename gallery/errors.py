class OperationRejectedError(ValueError):
    """A write that was not made. The message is ready to show to whoever asked for it."""
