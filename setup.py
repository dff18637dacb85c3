"""Compile every module that has a .pxd beside it, or none of them."""

import os
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

ROOTS = {"actorsim": Path(), "actorsim_clock": Path("clock")}
DIRECTIVES = {
    "language_level": 3,
    # Annotations are for mypy; the .pxd files alone give the C types.
    "annotation_typing": False,
    "auto_pickle": False,
}
# A fused multiply-add rounds differently from Python, and both builds must write the same logs.
FLAGS = [] if os.name == "nt" else ["-O2", "-g0", "-ffp-contract=off"]


def extensions() -> list[Extension]:
    return [
        Extension(
            ".".join(declarations.relative_to(root).with_suffix("").parts),
            [declarations.with_suffix(".py").as_posix()],
            extra_compile_args=FLAGS,
            optional=True,
        )
        for package, root in ROOTS.items()
        for declarations in sorted((root / package).rglob("*.pxd"))
        if declarations.stem != "__init__"
    ]


class AllOrNothing(build_ext):
    """The compiled modules share C layouts, so a partial set could not be imported."""

    def run(self) -> None:
        if self.editable_mode:
            # An extension beside its source would shadow every later edit.
            self.extensions = []
            return
        translated = cythonize(
            self.extensions,
            build_dir="build/cython",
            include_path=[str(root) for root in ROOTS.values()],
            compiler_directives=DIRECTIVES,
        )
        for extension, result in zip(self.extensions, translated, strict=True):
            extension.sources = result.sources
        self.parallel = os.cpu_count()
        super().run()
        built = [Path(self.get_ext_fullpath(extension.name)) for extension in self.extensions]
        if not all(path.exists() for path in built):
            self.warn("no working C compiler: actorsim will run as pure Python")
            for path in built:
                path.unlink(missing_ok=True)


setup(ext_modules=extensions(), cmdclass={"build_ext": AllOrNothing})
