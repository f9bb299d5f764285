"""The `clustval` command. Its modules import the library late, so that --help is quick."""

import gc
import sys
from collections.abc import Callable, Sequence

from cyclopts import App, CycloptsError, Parameter

from clustval import __version__
from clustval.cli.assign import assign
from clustval.cli.choose import choose
from clustval.cli.compare import compare
from clustval.cli.compile import compile
from clustval.cli.diagnose import clusterability, diagnose
from clustval.cli.indices import indices
from clustval.cli.interrupting import INTERRUPTED, prompt_ctrl_c
from clustval.cli.robustness import robustness
from clustval.cli.score import score
from clustval.cli.streams import discard, standard_streams
from clustval.cli.study import study
from clustval.cli.sweep import sweep
from clustval.runtime.caller import in_command
from clustval.runtime.errors import InputError, UndefinedIndexError

BAD_INPUT = 2
COLLECTED_EVERY = 100_000  # objects: at the default, collecting takes a tenth of a short run

app = App(
    name="clustval",
    help="Is this clustering any good, which one is best, and how many clusters are there?",
    version=__version__,
    default_parameter=Parameter(negative=()),
    result_action="return_value",
    suppress_keyboard_interrupt=False,
)
COMMANDS: list[Callable[..., None]] = [
    choose,
    assign,
    diagnose,
    clusterability,
    sweep,
    score,
    compare,
    robustness,
    study,
    indices,
    compile,
]
for position, command in enumerate(COMMANDS):
    app.command(command, sort_key=position)


def main(arguments: Sequence[str] | None = None) -> None:
    gc.set_threshold(COLLECTED_EVERY)
    with prompt_ctrl_c():
        status = run(arguments)
    gc.freeze()  # or Python spends a sixth of a short run collecting garbage on its way out
    sys.exit(status)


def run(arguments: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status."""
    with standard_streams():
        return _status(arguments)


def _status(arguments: Sequence[str] | None) -> int:
    try:
        with in_command():
            app(arguments, exit_on_error=False, print_error=False)
        sys.stdout.flush()
    except (CycloptsError, InputError, UndefinedIndexError) as error:
        print(f"clustval: {error}", file=sys.stderr)
        return BAD_INPUT
    except MemoryError:
        print("clustval: Out of memory. Use fewer rows, or --sample-size.", file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        discard(sys.stdout)
    except OSError as error:  # such as a full disk behind standard output
        discard(sys.stdout)
        cause = ": ".join(map(str, filter(None, [error.filename, error.strerror]))) or error
        print(f"clustval: {cause}.", file=sys.stderr)
        return BAD_INPUT
    return 0
