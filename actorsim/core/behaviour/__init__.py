"""What actors do: their creation, crashes and end, rehearsals, and task networks.

Take `van.rehearse(collect, depot)`.

1. `behaviour/rehearsal.py` makes a child loop, whose clock starts at the parent's time, and enters
   it. The parent is now suspended in the middle of a step, and refuses to schedule anything.
2. The van's state is forked, its rates and motion are cleared, names and arguments are copied, and
   `collect` is started. `van` and `depot` are still the same Python objects as before, but their
   methods now find the forks. What the van's real behaviours do to another actor is listed in that
   one's `imposed`, and ends in its fork when the rehearsal changes the same thing.
3. `advance` runs the child clock until `collect` ends. The first `depot.get()` forks the store. Its
   items are `Kept`, so only the one that is taken is copied. Each task in its queue gets a stand-in
   (`resources/stand_ins.py`), which takes the steps that the task would, and the other facilities
   that the task or its race has asked are forked too. A fork replays the time that it has missed
   (`loop/catching_up.py`), and its timers take the turns that they would really have had
   (`engine/turns.py`). A query reads the real indexes, and adds the actors that the rehearsal has
   changed.
4. `freeze` copies the clone for the result. The child loop then cancels its leftover tasks, and
   puts back the attributes and names that it swapped. Its copies are dropped with it.
"""
