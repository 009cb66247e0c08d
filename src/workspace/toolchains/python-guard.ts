import type { Move } from '../isolated/relocation';

/**
 * A `sitecustomize.py` for interpreters that we do not copy, such as conda's or the system's. An editable install there
 * imports the user's checkout, so a task's broken code would pass.
 */
export function importGuard(moves: Move[]): string {
  return `import importlib.machinery, importlib.util, os, sys

MOVES = ${JSON.stringify(moves.map(({ from, to }) => [from, to]))}


def holds(folder, path):
    return (path + os.sep).startswith(folder + os.sep)


def moved(path):
    real, prefix = os.path.realpath(path), os.path.realpath(sys.prefix)
    for old, new in MOVES:
        if holds(old, real):
            is_interpreters_own = holds(old, prefix) and holds(prefix, real)
            return path if is_interpreters_own or old == new else new + real[len(old):]
    return path


class Redirect:
    """Stands in for an editable install's finder, which maps names to the user's files."""

    def __init__(self, finder):
        self.finder = finder

    def __getattr__(self, name):
        return getattr(self.finder, name)

    def find_spec(self, name, path=None, target=None):
        spec = self.finder.find_spec(name, path, target)
        if not spec or not spec.has_location or moved(spec.origin) == spec.origin:
            return spec
        origin = moved(spec.origin)
        return importlib.util.spec_from_file_location(name, origin) if os.path.exists(origin) else None


def is_installed_finder(finder):
    return hasattr(finder, "find_spec") and not finder.__module__.startswith(("_frozen_importlib", "_distutils_hack"))


here = os.path.dirname(__file__)
sys.path[:] = [moved(entry) if os.path.isabs(entry) else entry for entry in sys.path if entry != here]
sys.meta_path[:] = [Redirect(finder) if is_installed_finder(finder) else finder for finder in sys.meta_path]

hidden = importlib.machinery.PathFinder.find_spec("sitecustomize")
if hidden:
    hidden.loader.exec_module(importlib.util.module_from_spec(hidden))
`;
}
