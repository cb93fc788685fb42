"""Checks the import rules of docs/architecture.md, and prints each breach."""

import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

Module = tuple[str, ...]

CRATES = ["formats", "python", "sim", "viewer"]

# Files, the clock and threads, reached other than through `formats::platform`.
PLATFORM = re.compile(
    r"std::(fs|thread)\b|std::time::[^;(]*(Instant|SystemTime)|ThreadPoolBuilder|tempfile::"
    r"|\.(exists|canonicalize|read_dir)\(|path(\(\))?\s*\.(metadata|is_file|is_dir)\("
)


def code_of(file: Path) -> str:
    """The text without comments, and without the unit tests at its end."""
    text = re.sub(r"//.*", "", file.read_text())
    return re.split(r"#\[cfg\(test\)\]\s*mod tests \{", text)[0]


def modules_of(source: Path) -> dict[Module, str]:
    modules = {}
    for file in source.rglob("*.rs"):
        parts = file.relative_to(source).with_suffix("").parts
        if parts[0] not in ("bin", "main") and parts[-1] != "tests":
            modules[parts[:-1] if parts[-1] in ("mod", "lib") else parts] = code_of(file)
    return modules


def paths_in(code: str) -> Iterator[Module]:
    """Every path with several segments, with the braces of `use` multiplied out."""
    code = re.sub(r"pub\(in [\w:]+\)| as \w+", "", code)
    innermost = re.compile(r"((?:\w+::)+)\{([^{}]*)\}")
    while innermost.search(code):
        code = innermost.sub(
            lambda group: ",".join(group[1] + item.strip() for item in group[2].split(",")), code
        )
    for path in re.findall(r"(?:\w+::)+\w+", code):
        yield tuple(path.split("::"))


def home_of(path: Module, user: Module, modules: dict[Module, str]) -> Module | None:
    """The module that defines what `path` names in `user`, following re-exports."""
    if path[0] not in ("crate", "super", "self") and (*user, path[0]) not in modules:
        return None
    home = user
    for segment in path:
        if segment == "crate":
            home = ()
        elif segment == "super":
            home = home[:-1]
        elif (*home, segment) in modules:
            home = (*home, segment)
        elif segment != "self":
            uses = " ".join(re.findall(r"\buse [^;]+;", modules[home]))
            for used in paths_in(uses):
                if used[-1] == segment and home != user:
                    return home_of(used, home, modules)
            for child in re.findall(r"use (\w+)::\*", uses):
                if re.search(
                    rf"pub (\w+) {segment}\b", modules.get((*home, child), ""), re.MULTILINE
                ):
                    return (*home, child)
            break
    return home


def imports_between_siblings(modules: dict[Module, str]) -> dict[Module, set[Module]]:
    """An import counts between the two modules where the paths of user and home first differ."""
    imports = defaultdict(set)
    for user, code in modules.items():
        for path in paths_in(code):
            home = home_of(path, user, modules) or ()
            for depth, (own, other) in enumerate(zip(user, home, strict=False)):
                if own != other:
                    imports[user[: depth + 1]].add(home[: depth + 1])
                    break
    return imports


def breaches(crate: str) -> Iterator[str]:
    modules = modules_of(Path(crate, "src"))
    imports = imports_between_siblings(modules)
    order = re.findall(r"\bmod (\w+);", modules[()])
    for user, homes in sorted(imports.items()):
        for home in sorted(homes):
            if len(user) == 1 and order.index(home[0]) > order.index(user[0]):
                yield f"{user[0]} imports {home[0]}, which lib.rs lists after it"
    while True:
        try:
            TopologicalSorter(imports).prepare()
            break
        except CycleError as error:
            cycle: list[Module] = error.args[1]
            yield "import cycle: " + " <- ".join("::".join(module) for module in cycle)
            imports[cycle[1]].discard(cycle[0])
    for module, code in sorted(modules.items()):
        if module[:1] == ("cli",) and "reprise_formats" in code:
            yield f"{'::'.join(module)} imports reprise_formats, not the library"
        if module[:1] not in [("cli",), ("platform",)] and (found := PLATFORM.search(code)):
            yield f"{'::'.join(module)} uses {found[0]}, not formats::platform"


if __name__ == "__main__":
    found = [f"{crate}: {breach}" for crate in CRATES for breach in breaches(crate)]
    sys.exit("\n".join(found) or None)
