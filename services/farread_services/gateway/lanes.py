"""Whose turn it is. A queue gets only a few more orders than it has workers, and the rest wait
here, so that a small job is never behind a large one."""

import asyncio
import time
from collections import OrderedDict, deque
from dataclasses import dataclass, field

from farread_services.orders import Answer, Beat, Order


@dataclass
class Ticket:
    order: Order
    answer: "asyncio.Future[Answer]"
    """Cancelled if the order is no longer wanted."""
    since: float = field(default_factory=time.monotonic)


class Lane:
    """The orders for one service."""

    def __init__(self) -> None:
        self.sent: dict[str, Ticket] = {}
        self.beats: list[Beat] = []
        self._waiting: OrderedDict[str, deque[Ticket]] = OrderedDict()

    def add(self, ticket: Ticket) -> None:
        if (job_id := ticket.order.job_id) not in self._waiting:
            self._waiting[job_id] = deque()
        self._waiting[job_id].append(ticket)

    def admit(self) -> None:
        """Fill the free places in `sent`, with one order from each job in turn."""
        self.sent = {key: ticket for key, ticket in self.sent.items() if not ticket.answer.done()}
        places = len(self.beats) + len(self.beats) // 2 + 1
        while self._waiting and len(self.sent) < places:
            job_id, tickets = self._waiting.popitem(last=False)
            if not (ticket := tickets.popleft()).answer.done():
                self.sent[ticket.order.id] = ticket
            if tickets:
                self._waiting[job_id] = tickets

    @property
    def longest_wait_seconds(self) -> float:
        running, now = {beat.order_id for beat in self.beats}, time.monotonic()
        unstarted = [ticket for key, ticket in self.sent.items() if key not in running]
        unstarted += [tickets[0] for tickets in self._waiting.values()]
        return max((now - t.since for t in unstarted if not t.answer.done()), default=0)
