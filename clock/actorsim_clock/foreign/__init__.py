"""The private names of asyncio's task protocol, and one fixture of pytest-asyncio.

Nothing outside this folder may use such a name. None is needed on import, so one that has moved
disables only the feature that uses it, with `UnsupportedVersion`.
"""


class UnsupportedVersion(RuntimeError):
    def __init__(self, library: str, missing: str) -> None:
        super().__init__(
            f"actorsim relies on {missing}, which this version of {library} does not have. "
            f"Upgrade actorsim, or use an earlier {library}."
        )
