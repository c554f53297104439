"""Build a knowledge base for the linker, or inspect one.

examples:
  bayescoref kb build customers.csv --output customers.kb
  bayescoref kb build enwiki-latest-pages-articles.xml.bz2 --output wikipedia.kb
  bayescoref kb build customers.kb more.jsonl --merge --output customers.kb
  bayescoref kb info customers.kb
  bayescoref kb lookup customers.kb "Halden Freight"
"""

import argparse
import json
from pathlib import Path

from .. import report


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(title="actions", metavar="ACTION", required=True)
    build = actions.add_parser("build", help="build a knowledge base")
    build.set_defaults(action=_build)
    build.add_argument(
        "sources",
        nargs="+",
        metavar="SOURCE",
        help="CSV, JSONL, Wikipedia XML or Wikidata JSON (also .gz, .bz2 or .xz), "
        "another knowledge base, or a folder of these",
    )
    build.add_argument(
        "-o", "--output", type=Path, required=True, metavar="PATH", help="the file to write"
    )
    build.add_argument("--merge", action="store_true", help="join entities that have the same id")
    build.add_argument("--lang", default="en", help="the language of Wikidata names (default: en)")
    build.add_argument(
        "--articles-only",
        action="store_true",
        help="leave out Wikidata items that have no Wikipedia article in that language",
    )
    build.add_argument("--encoding", metavar="NAME", help="the sources' encoding, such as cp1250")
    build.add_argument("--jobs", type=int, metavar="N", help="processes (default: one a core)")
    build.add_argument("-q", "--quiet", action="store_true", help="show no progress")
    for name, action, summary in [
        ("info", _info, "show a knowledge base's format and size"),
        ("lookup", _lookup, "list the entities that a name or an id can mean"),
        ("export", _export, "write every entity as a line of JSON"),
    ]:
        subparser = actions.add_parser(name, help=summary, description=summary)
        subparser.set_defaults(action=action)
        subparser.add_argument("kb", type=Path, metavar="PATH", help="the knowledge base")
    actions.choices["lookup"].add_argument("name", nargs="+", metavar="NAME")


def run(args: argparse.Namespace) -> int | None:
    return args.action(args)


def _build(args: argparse.Namespace) -> None:
    from ...linking.build import build_kb

    store = build_kb(
        args.sources,
        args.output,
        merge=args.merge,
        lang=args.lang,
        articles_only=args.articles_only,
        encoding=args.encoding,
        jobs=args.jobs,
        progress=not args.quiet,
    )
    report(f"wrote {args.output}: {len(store):,} entities, {store.info['names']:,} names")


def _info(args: argparse.Namespace) -> None:
    from ...linking.store import Store

    store = Store(args.kb)
    for field, value in (store.info | {"bytes": store.path.stat().st_size}).items():
        print(f"{field:<10} {value:>15,.0f}")


def _lookup(args: argparse.Namespace) -> int:
    from ...linking.store import Store

    store, name = Store(args.kb), " ".join(args.name)
    found = store.lookup(name) or ([(store[name]["id"], 1.0)] if name in store else [])
    if not found:
        report(f"{args.kb} has no entity with the name or id {name!r}")
    for entity, share in found:
        record = store[entity]
        about = record.get("gloss") or record.get("description", "")[:100]
        print(entity, f"{share:.3f}", record["name"], about, sep="\t")
    return 0 if found else 1


def _export(args: argparse.Namespace) -> None:
    from ...linking.store import Store

    for record in Store(args.kb).records():
        print(json.dumps(record, ensure_ascii=False))
