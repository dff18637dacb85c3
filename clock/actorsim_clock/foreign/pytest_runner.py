"""Having pytest-asyncio run a test, and its async fixtures, on a loop of our choice.

We replace the private fixture that gives it a runner. Its hook for loop factories would not do:
merely to implement that hook changes how every other async test is collected, and sets session
fixtures up again.
"""

RUNNER_FIXTURE = "_function_scoped_runner"
