"""Compile every module that has a .pxd beside it, or none of them."""

import os
import shutil
from pathlib import Path
from sysconfig import get_config_var

from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

ROOTS = {"actorsim": Path(), "actorsim_clock": Path("clock")}
GENERATED = Path("build/cython")
DIRECTIVES = {
    "language_level": 3,
    # Annotations are for mypy; the .pxd files alone give the C types.
    "annotation_typing": False,
    "auto_pickle": False,
}
# A fused multiply-add rounds differently from Python, and both builds must write the same logs.
FLAGS = [] if os.name == "nt" else ["-O2", "-g0", "-ffp-contract=off"]


# Cython's support code, compiled once and not into every module.
RUNTIME = "actorsim_clock.cython_runtime"


def extensions() -> list[Extension]:
    sources = {
        ".".join(pxd.relative_to(root).with_suffix("").parts): pxd.with_suffix(".py").as_posix()
        for package, root in ROOTS.items()
        for pxd in sorted((root / package).rglob("*.pxd"))
        if pxd.stem != "__init__"
    }
    return [
        Extension(name, [source] if source else [], extra_compile_args=FLAGS, optional=True)
        for name, source in {RUNTIME: None, **sources}.items()
    ]


def discard_outdated() -> None:
    """Cython misses what `from package cimport module` depends on, so any change rebuilds all."""
    declarations = (pxd for name, root in ROOTS.items() for pxd in (root / name).rglob("*.pxd"))
    newest = max(pxd.stat().st_mtime for pxd in declarations)
    if any(file.stat().st_mtime < newest for file in GENERATED.rglob("*.c")):
        shutil.rmtree(GENERATED)


class AllOrNothing(build_ext):
    """The compiled modules share C layouts, so a partial set could not be imported."""

    def run(self) -> None:
        if self.editable_mode:
            # An extension beside its source would shadow every later edit.
            self.extensions = []
            return
        discard_outdated()
        translated = cythonize(
            self.extensions,
            build_dir=str(GENERATED),
            include_path=[str(root) for root in ROOTS.values()],
            shared_utility_qualified_name=RUNTIME,
            nthreads=os.cpu_count() or 0,
            compiler_directives=DIRECTIVES,
        )
        sources = {extension.name: extension.sources for extension in translated}
        for extension in self.extensions:
            extension.sources = sources[extension.name]
        self.parallel = os.cpu_count()
        super().run()
        built = [Path(self.get_ext_fullpath(extension.name)) for extension in self.extensions]
        if not all(path.exists() for path in built):
            self.warn("no working C compiler: actorsim will run as pure Python")
            built = []
        # What an earlier build left behind would shadow its source.
        for path in Path(self.build_lib).rglob("*" + get_config_var("EXT_SUFFIX")):
            if path not in built:
                path.unlink()


if __name__ == "__main__":
    setup(ext_modules=extensions(), cmdclass={"build_ext": AllOrNothing})
