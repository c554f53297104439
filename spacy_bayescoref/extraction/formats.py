"""The graph's formats and defaults. The command's help reads them, so this imports no spaCy."""

from pathlib import Path

from ..errors import BayescorefError

VERSION = 1
DEFAULT_MIN_PROB = 0.25
DEFAULT_BASE = "urn:bayescoref:graph:"
RDF_SYNTAXES = {"rdf": "turtle", "ntriples": "nt", "rdfxml": "xml", "jsonld": "json-ld"}
FORMATS = ("jsonl", "csv", "graphml", *RDF_SYNTAXES)
_OF_SUFFIX = {".ttl": "rdf", ".nt": "ntriples", ".rdf": "rdfxml", ".ndjson": "jsonl"} | {
    f".{name}": name for name in ("jsonl", "csv", "graphml", "jsonld")
}


def format_of(path: Path | None, chosen: str | None) -> str:
    if chosen or path is None or not path.suffix:
        return chosen or "jsonl"
    if path.suffix.lower() not in _OF_SUFFIX:
        raise BayescorefError(
            f"{path}: its suffix is none of {', '.join(_OF_SUFFIX)}; use one, or give the format"
        )
    return _OF_SUFFIX[path.suffix.lower()]
