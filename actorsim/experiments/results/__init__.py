"""What the outcomes of an experiment show: estimates, summaries, rows and plots."""
