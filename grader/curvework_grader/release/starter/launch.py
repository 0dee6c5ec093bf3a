"""From an unzipped kit to JupyterLab."""

import argparse
import json
import sys
from pathlib import Path

from .environment import Environment
from .work import first_new_lesson, receive

KIT = Path(__file__).resolve().parents[1]


def main() -> None:
    parser = argparse.ArgumentParser(
        description="Opens the course. Other options go to JupyterLab.", allow_abbrev=False
    )
    parser.add_argument("--folder", type=Path, help="keep your work here, not in your home folder; give it every time")
    parser.add_argument("--check", metavar="NOTEBOOK", help="check a saved assignment, and do not open JupyterLab")
    parser.add_argument("--no-launch", action="store_true", help="set everything up, and do not open JupyterLab")
    try:
        sys.exit(_start(*parser.parse_known_args()))
    except OSError as error:
        sys.exit(f"{error}. Check that the disk has room, unzip the whole kit again, and start again.")
    except KeyboardInterrupt:
        sys.exit("Stopped. Start again to carry on.")


def _start(options: argparse.Namespace, for_jupyter: list[str]) -> int:
    manifest = json.loads((KIT / "starter" / "kit.json").read_bytes())
    # Outside the kit, so that it is the same for every kit, and is safe when one is replaced or deleted.
    work = (options.folder or Path.home() / manifest["folder"]).expanduser().resolve()
    news, newest = receive(KIT, manifest, work)
    print(*news, f"Your work is in {work}", f"The schedule and lessons: {KIT / 'index.html'}", sep="\n", flush=True)
    environment = Environment(work / ".course-python")
    environment.prepare(KIT / "library" / manifest["library"], KIT / "library" / "tested-versions.txt", newest)
    if options.check:
        places = [Path(options.check), work / options.check, *(week / options.check for week in sorted(work.iterdir()))]
        return environment.run("-m", "curvework", next((path for path in places if path.is_file()), places[0]))
    if options.no_launch:
        return 0
    print("Opening JupyterLab. Leave this window open while you work, and press Ctrl-C twice to stop.", flush=True)
    print("There, each week has a folder on the left. Do its lesson first, and then its assignment.", flush=True)
    return environment.open_lab(work, first_new_lesson(news), for_jupyter)
