"""What depends on the insides of asyncio, anyio and pytest-asyncio.

No other folder uses their private names. None is needed on import, so one that has moved
disables only the feature that uses it, with `UnsupportedVersion`.
"""


class UnsupportedVersion(RuntimeError):
    def __init__(self, library: str, missing: str) -> None:
        super().__init__(
            f"actorsim relies on {missing}, which this version of {library} does not have. "
            f"Upgrade actorsim, or use an earlier {library}."
        )
