"""The limits on the size of a SLAM model."""

MAX_CHARACTERS = 500_000
# Python's own compiler allows 100 indents and 200 brackets, and a level may take two brackets.
MAX_DEPTH = 90
# A pattern with no name is written out for each agent type, so nesting such patterns multiplies.
MAX_TERMS = 200_000
MAX_BRANCHES = 500
MAX_SYNTAX_ERRORS = 20
MAX_AGENTS = 1_000_000
MAX_INT = 2**63 - 1
