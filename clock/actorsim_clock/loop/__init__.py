"""asyncio's loop interface around a clock, with threads, crashes and forks."""
