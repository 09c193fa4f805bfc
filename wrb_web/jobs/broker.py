"""PGMQ's transport, mended for a database that goes away while a worker is busy.

A failed acknowledgement would keep its place among the worker's unacknowledged messages. With every place so
taken the worker never reads its queues again, and so never finds that it should reconnect.
"""

from kombu.transport import pgmq


class Channel(pgmq.Channel):
    def basic_ack(self, delivery_tag: str, multiple: bool = False) -> None:
        try:
            super().basic_ack(delivery_tag, multiple)
        except Exception:
            self.qos.ack(delivery_tag)  # The message comes again, and its job's lease turns it away.
            raise

    def basic_reject(self, delivery_tag: str, requeue: bool = False) -> None:
        try:
            super().basic_reject(delivery_tag, requeue)
        except Exception:
            self.qos.ack(delivery_tag)
            raise


class Transport(pgmq.Transport):
    Channel = Channel
