"""Multi-agent path finding: actors book nodes and lanes in time, so that no two collide.

Take `traffic.go(robot, goal, speed=1)`.

1. The wait gives the trip to the `Schedule`, which is plain data and knows no actors or clock.
2. `planner.py` searches the gaps between the others' holds, guided by a cached tree of shortest
   ways. With a spacing, lanes are cut into `sections.py`, and `proximity.py` compares the motions.
3. `board.py` books the result. Every plan ends on a node that its actor can keep, which is why a
   stay has a way out. A booking may run through the end of a way out, or through an actor that
   gives way to it, if each then finds a refuge; otherwise it is undone.
4. If there is no way, `jams.py` tries to move those who are waiting too, and failing that
   `queues.py` finds a place to wait. Every move is booked at once, so a copy of the schedule is all
   that a rehearsal needs.
5. `state.py` gives each actor whose plan changed one timed path, and schedules its wait for the
   arrival. Nothing happens at the nodes in between.
"""
