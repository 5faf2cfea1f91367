"""The client's errors."""


class ClientError(Exception):
    """Base of the errors that the client raises."""


class SimulatorNotFound(ClientError, ConnectionError):
    """No simulator is running where the client looked."""


class SimulatorLost(ClientError, ConnectionError):
    """The simulator has stopped, or the client has been closed."""


class CommandRefused(ClientError, ValueError):
    """A command or request was not carried out. Nothing has changed."""
