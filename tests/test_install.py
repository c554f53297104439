"""Installs the committed source as users do, and runs it outside the checkout.

`make check-install` runs this. BAYESCOREF_GIT_PYTHON names another interpreter for the git URL.
"""

import json
import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(
    not os.environ.get("BAYESCOREF_CHECK_INSTALL"), reason="slow: run 'make check-install'"
)

ROOT = Path(__file__).parents[1]
EXAMPLE = """
import json, sys
import spacy

nlp = spacy.load("en_core_web_sm")
nlp.add_pipe("bayescoref")
doc = nlp("Halden Freight ordered twelve lorries. The company said it would sell its depot.")
print(json.dumps({
    "chains": [[(m.text, m._.coref_prob) for m in chain] for chain in doc._.coref_chains],
    "resolved": doc._.coref_resolved,
    "file": sys.modules["spacy_bayescoref"].__file__,
}))
"""


def run(*command, cwd, **options):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def dist(tmp_path_factory):
    source = tmp_path_factory.mktemp("source")
    run("git", "clone", "--quiet", ROOT, source, cwd=source.parent)
    run(sys.executable, "-m", "build", cwd=source)
    return source / "dist"


def test_the_wheel_is_under_15_megabytes(dist):
    (wheel,) = dist.glob("*.whl")
    print(f"\n{wheel.name}: {wheel.stat().st_size / 1e6:.2f} MB")
    assert wheel.stat().st_size < 15e6


@pytest.mark.parametrize("kind", ["whl", "tar.gz", "git"])
def test_the_example_runs_after_installing(kind, request, tmp_path):
    interpreter = sys.executable
    if kind == "git":
        requirement = f"git+{ROOT.resolve().as_uri()}"
        interpreter = os.environ.get("BAYESCOREF_GIT_PYTHON", interpreter)
    else:
        (requirement,) = request.getfixturevalue("dist").glob(f"*.{kind}")
    run(interpreter, "-m", "venv", "venv", cwd=tmp_path)
    python, command = (tmp_path / "venv" / "bin" / name for name in ("python", "bayescoref"))
    run(python, "-m", "pip", "install", "--no-compile", requirement, cwd=tmp_path)

    # Lend it the spaCy pipeline, and nothing else of this environment.
    (site,) = (tmp_path / "venv").glob("lib/python*/site-packages")
    for path in Path(find_spec("en_core_web_sm").origin).parents[1].glob("en_core_web_sm*"):
        (site / path.name).symlink_to(path)

    result = json.loads(run(python, "-c", EXAMPLE, cwd=tmp_path))
    assert Path(result["file"]).is_relative_to(tmp_path)
    (chain,) = [dict(chain) for chain in result["chains"] if "its" in dict(chain)]
    assert {"The company", "it"} < set(chain)
    assert result["resolved"].endswith("'s depot.")
    page = run(command, "resolve", "-f", "html", input="Anna said she left.", cwd=tmp_path)
    assert 'data-c="1"' in page
