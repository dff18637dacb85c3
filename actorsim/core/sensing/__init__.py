"""Noticing when a condition comes to hold: watches, `until`, milestones and invariants.

Take `Bird.where(it.flying).within(30, of=scout).watch()`.

1. `broad_phase.py` puts a bounding circle round the area and round each bird, which holds it for a
   stretch of time. The circles are in a hierarchical spatial hash (`circles.py`), and are renewed
   when their time is up or the course changes. A watch with no area is found by its terms
   (`guards.py`).
2. Where two circles overlap, `tracking.py` makes a pair of the watch and that bird.
3. `solving.py` evaluates the pair's condition on polynomials in time (`base/curves.py`), and each
   comparison notes when its answer could next change. Distances go through `space/crossings.py`,
   which asks the run's `Space`. The root is then moved to a float at which the plain condition
   agrees.
4. The tracker keeps one agenda of changes and renewals, and one timer on the clock. An assignment
   or a turn solves afresh only for the pairs of that actor. The tracker registers with the
   population to hear of those, so `query/` knows nothing of `sensing/`.

Take `await sim.until(lambda: a.fuel <= b.fuel)`. Invariants, milestones, stores' filters and SLAM's
predicates are other subclasses of the same `Condition`.

1. As the instant ends, `conditions.py` calls the function with `clock.probe` set. Attributes,
   `now()`, distances and queries then go through the `Probe`, and the condition follows a `Source`
   for each (`readers.py`).
2. `reach.py` finds, from the names in the function's code, the plain data that it could read. That
   is compared after each instant. If it cannot tell, the condition is polled. So are the first few
   conditions of a run, unless time plays a part in them.
3. If a value was changing, the function is called again with curves in place of numbers, until
   `curves.changes` has found when it will hold. That time goes on one agenda, with one timer.
4. A change marks the conditions that follow its source, and they start again from step 1.

`probes.py` opens with the three steps by which a new kind of changing value takes part.
"""
