"""Compile every module that has a .pxd beside it, or none of them."""

import os
import shutil
from hashlib import sha256
from pathlib import Path
from sysconfig import get_config_var
from tempfile import TemporaryDirectory

import Cython
from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext
from setuptools.errors import BaseError, CCompilerError

ROOTS = {"actorsim": Path(), "actorsim_clock": Path("clock"), "actorsim_scripts": Path("scripts")}
SOURCES = {
    ".".join(pxd.relative_to(root).with_suffix("").parts): pxd.with_suffix(".py")
    for package, root in ROOTS.items()
    for pxd in sorted((root / package).rglob("*.pxd"))
    # These only pass on the declarations of others.
    if pxd.stem not in ("__init__", "kernel")
}
# Cython's support code, compiled once and not into every module.
RUNTIME = "actorsim_clock.cython_runtime"
GENERATED = Path("build/cython")
DIRECTIVES = {
    "language_level": 3,
    # Annotations are for mypy; the .pxd files alone give the C types.
    "annotation_typing": False,
    "auto_pickle": False,
    # Without it, a None in place of one of our objects is a crash and not an error.
    "nonecheck": True,
}
# A fused multiply-add rounds differently from Python, and both builds must write the same logs.
FLAGS = [] if os.name == "nt" else ["-O2", "-g0", "-ffp-contract=off"]


def extensions() -> list[Extension]:
    sources = {RUNTIME: []} | {name: [source.as_posix()] for name, source in SOURCES.items()}
    return [Extension(name, files, extra_compile_args=FLAGS) for name, files in sources.items()]


def stamp_of(*inputs: Path) -> Path:
    """A file named after the first input and the contents of them all."""
    digest = sha256(repr([Cython.__version__, *map(Path.read_bytes, inputs)]).encode())
    return GENERATED / inputs[0].with_suffix(f".{digest.hexdigest()[:16]}.stamp")


def discard_outdated() -> None:
    """Cython goes by dates, and misses what `from package cimport module` depends on."""
    declarations = (source.with_suffix(".pxd") for source in SOURCES.values())
    common = stamp_of(Path("setup.py"), *declarations)
    if not common.exists():
        shutil.rmtree(GENERATED, ignore_errors=True)
        GENERATED.mkdir(parents=True)
        common.touch()
    for source in SOURCES.values():
        stamp = stamp_of(source)
        if not stamp.exists():
            stamp.parent.mkdir(parents=True, exist_ok=True)
            for outdated in list(stamp.parent.glob(f"{source.stem}.*")):
                outdated.unlink()
            stamp.touch()


class AllOrNothing(build_ext):
    """The compiled modules share C layouts, so a partial set could not be imported."""

    def run(self) -> None:
        if self.editable_mode:
            # An extension beside its source would shadow every later edit.
            self.extensions = []
            return
        try:
            super().run()
        except (BaseError, CCompilerError) as error:
            self.warn(f"could not compile, so actorsim will run as pure Python: {error}")
            self.extensions = []
        # What an earlier build left behind would shadow its source.
        built = [Path(self.get_ext_fullpath(extension.name)) for extension in self.extensions]
        for path in Path(self.build_lib).rglob("*" + get_config_var("EXT_SUFFIX")):
            if path not in built:
                path.unlink()

    def build_extensions(self) -> None:
        self.try_compiler()
        self.translate()
        self.parallel = os.cpu_count()
        super().build_extensions()

    def try_compiler(self) -> None:
        """Fail now, and not after the minute that Cython takes."""
        with TemporaryDirectory() as folder:
            trial = Path(folder, "trial.c")
            trial.write_text("#include <Python.h>\n")
            self.compiler.compile([str(trial)], output_dir=folder)

    def translate(self) -> None:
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


if __name__ == "__main__":
    setup(ext_modules=extensions(), cmdclass={"build_ext": AllOrNothing})
