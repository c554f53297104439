"""The `bayescoref` command.

Each module of `commands/` is a subcommand. Its docstring is the help (a summary line, then
examples), `add_arguments(parser)` declares its options, and `run(args)` does the work and may
return an exit status. A command imports the models inside `run`, so that it loads only its own.
"""

import argparse
import importlib
import os
import pkgutil
import sys
from collections.abc import Sequence
from typing import NoReturn

from ..errors import BayescorefError
from . import commands

_INTERRUPTED, _BROKEN_PIPE = 130, 141  # What a shell reports for SIGINT and SIGPIPE.


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message}; see '{self.prog} --help'\n")


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version

        print(f"bayescoref {version('spacy-bayescoref')}")
        parser.exit()


def build_parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="bayescoref",
        description="Find the mentions in a text that refer to the same thing.",
        epilog="examples:\n"
        "  echo 'Anna said that she would come.' | bayescoref resolve\n"
        "  bayescoref resolve --help",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for found in pkgutil.iter_modules(commands.__path__):
        module = importlib.import_module(f"{commands.__name__}.{found.name}")
        summary, _, examples = (module.__doc__ or "").partition("\n")
        subparser = subparsers.add_parser(
            found.name,
            help=summary,
            description=summary,
            epilog=examples.strip(),
            formatter_class=argparse.RawDescriptionHelpFormatter,
        )
        module.add_arguments(subparser)
        subparser.set_defaults(run=module.run)
    return parser


def report(message: object) -> None:
    """Write a message on one line of standard error."""
    print("bayescoref:", *str(message).split(), file=sys.stderr)


def main(argv: Sequence[str] | None = None) -> int:
    try:
        args = build_parser().parse_args(argv)
        status = args.run(args) or 0
        sys.stdout.flush()
        return status
    except BrokenPipeError:
        # Python flushes once more as it exits, and would complain again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _BROKEN_PIPE
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BayescorefError as error:
        report(error)
    except OSError as error:
        where = error.filename2 or error.filename
        report(f"{where}: {error.strerror}; check the path" if where else error)
    return 1
