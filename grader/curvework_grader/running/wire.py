"""Messages on a socket, each after its length."""

import socket
import struct

HEADER = struct.Struct("!Q")


def send(channel: socket.socket, message: bytes) -> None:
    channel.sendall(HEADER.pack(len(message)) + message)


class Inbox:
    """Gathers one message at a time, so that a timeout in the middle of one loses nothing."""

    def __init__(self, channel: socket.socket, most_bytes: int | None = None) -> None:
        self._channel = channel
        self._most_bytes = most_bytes
        self._buffer = bytearray()

    def take(self) -> bytes | None:
        """The next message, or None if one read did not complete it. EOFError if none can come."""
        if (message := self._complete()) is not None:
            return message
        try:
            chunk = self._channel.recv(1 << 18)
        except TimeoutError:
            return None
        except OSError as error:
            raise EOFError from error
        if not chunk:
            raise EOFError
        self._buffer += chunk
        return self._complete()

    def wait(self) -> bytes:
        while (message := self.take()) is None:
            pass
        return message

    def _complete(self) -> bytes | None:
        if len(self._buffer) < HEADER.size:
            return None
        (size,) = HEADER.unpack_from(self._buffer)
        if self._most_bytes is not None and size > self._most_bytes:
            raise EOFError
        end = HEADER.size + size
        if len(self._buffer) < end:
            return None
        message = bytes(self._buffer[HEADER.size : end])
        del self._buffer[:end]
        return message
