"""ROS 1, through rospy."""

from __future__ import annotations

import contextlib
import http.client
import signal
import threading
import time
import warnings
import xmlrpc.client
from typing import Any, Callable

from .. import ros_environment
from .node import Callback, End, Publisher, RosNode, legal_node_name

_MASTER_CHECK_INTERVAL = 0.5  # s


class RospyNode(RosNode):
    """The process's one rospy node. It is started here unless the script has done that itself."""

    _has_master = True
    _is_watching = False

    def __init__(self, name: str, *, is_daemon: bool = False) -> None:
        """A daemon keeps its exact name, and leaves signals alone."""
        import rospy

        super().__init__()
        self._rospy = rospy
        if not rospy.core.is_initialized():
            takes_signals = not is_daemon and threading.current_thread() is threading.main_thread()
            handlers = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}
            rospy.init_node(legal_node_name(name), anonymous=not is_daemon, disable_signals=not takes_signals)
            if takes_signals:
                rospy.on_shutdown(lambda: _restore(handlers))
        if not RospyNode._is_watching:
            RospyNode._is_watching = True
            threading.Thread(target=self._watch_master, name="ambf_master_watch", daemon=True).start()

    def _watch_master(self) -> None:
        """A restarted master knows nothing of this node, and rospy would never tell it."""
        name, known = self._rospy.get_name(), None
        while not self.is_shutdown():
            try:
                with xmlrpc.client.ServerProxy(ros_environment.master_uri()) as master:
                    answer: Any = master.lookupNode(name, name)
                    current = master.getPid(name)
                    if answer[0] != 1 or current != (known or current) or not self._has_master:
                        self._register_all(master)
                RospyNode._has_master, known = True, current
            except (OSError, xmlrpc.client.Error, http.client.HTTPException):
                RospyNode._has_master = False
            time.sleep(_MASTER_CHECK_INTERVAL)

    def _register_all(self, master: Any) -> None:
        """Connections that were made through the old master go on, so a held command is not dropped."""
        rospy = self._rospy
        name, uri, manager = rospy.get_name(), rospy.get_node_uri(), rospy.impl.registration.get_topic_manager()
        with manager.lock:
            publications, subscriptions = manager.get_publications(), manager.get_subscriptions()
        for topic, message_type in publications:
            master.registerPublisher(name, topic, message_type, uri)
        with xmlrpc.client.ServerProxy(uri) as own:
            for topic, message_type in subscriptions:
                publishers = master.registerSubscriber(name, topic, message_type, uri)[2]
                if publishers:
                    own.publisherUpdate("/master", topic, publishers)

    def can_register(self) -> bool:
        return self._has_master and ros_environment.master_answers()

    def publisher(self, topic: str, message_class: Any, depth: int, latch: bool = False) -> Publisher:
        with _any_name():
            made: Publisher = self._rospy.Publisher(
                topic, message_class, queue_size=depth, latch=latch, tcp_nodelay=True
            )
        return made

    def subscriber(self, topic: str, message_class: Any, callback: Callback, depth: int, latch: bool = False) -> End:
        def deliver(message: Any) -> None:
            callback(message, message._connection_header.get("callerid", ""))  # noqa: SLF001 - rospy's name

        with _any_name():
            made: End = self._rospy.Subscriber(topic, message_class, deliver, queue_size=depth, tcp_nodelay=True)
        return made

    def published_topics(self) -> dict[str, str]:
        return dict(self._rospy.get_published_topics())

    def from_bytes(self, data: bytes) -> Any:
        message = self._rospy.AnyMsg()
        message._buff = data  # noqa: SLF001 - where an AnyMsg keeps its bytes
        return message

    def service_client(self, name: str, service_class: Any) -> Any:
        return self._rospy.ServiceProxy(name, service_class)

    def now(self) -> Any:
        return self._rospy.Time.now()

    def rate(self, hertz: float) -> Any:
        return self._rospy.Rate(hertz)

    def on_shutdown(self, callback: Callable[[], None]) -> None:
        self._rospy.on_shutdown(callback)

    def shutdown(self) -> None:
        self._rospy.signal_shutdown("the program asked for it")

    def is_shutdown(self) -> bool:
        return bool(self._rospy.is_shutdown())


def _restore(handlers: dict[signal.Signals, Any]) -> None:
    """rospy swallows every Ctrl-C. After the first, a script that has not noticed can be interrupted as usual."""
    for number, handler in handlers.items():
        with contextlib.suppress(ValueError, TypeError):  # the shutdown came from another thread
            signal.signal(number, handler)


@contextlib.contextmanager
def _any_name() -> Any:
    """AMBF 2.0's names may hold a '-', which rospy frowns on but carries."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        yield
