"""Booked motion, in which no two actors meet."""
