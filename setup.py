"""Compile the Cython modules. The package's metadata is in setup.cfg."""

import os
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

MODULES = {f"spacy_bayescoref.core.{path.stem}": path for path in Path("ext").glob("*.pyx")} | {
    ".".join(path.with_suffix("").parts): path for path in Path("spacy_bayescoref").rglob("*.pyx")
}
FLAGS = [] if os.name == "nt" else ["-O3", "-g0", "-fno-math-errno"]

setup(
    ext_modules=cythonize(
        [
            Extension(name, [path.as_posix()], extra_compile_args=FLAGS)
            for name, path in sorted(MODULES.items())
        ],
        build_dir="build/cython",
        include_path=["ext"],
        # Each kernel checks its arrays once, where they come in.
        compiler_directives={
            "language_level": 3,
            "boundscheck": False,
            "wraparound": False,
            "initializedcheck": False,
            "cdivision": True,
        },
    ),
    options={"build_ext": {"parallel": os.cpu_count()}},
)
