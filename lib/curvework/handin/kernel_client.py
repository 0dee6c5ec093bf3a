"""nbclient, without its stall on a cell that has a slider (https://github.com/jupyter/nbclient/issues/312)."""

from typing import Any

import zmq
from nbclient import NotebookClient


class KernelClient(NotebookClient):
    def process_message(self, *args: Any, **kwargs: Any) -> Any:
        try:
            return super().process_message(*args, **kwargs)
        finally:
            # Answering a widget can swallow the signal that the cell's reply has come. Asking for events restores it.
            kernel: Any = self.kc
            kernel.shell_channel.socket.get(zmq.EVENTS)
