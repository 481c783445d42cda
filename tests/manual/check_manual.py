"""Checks that the manual's C++ stands in a source that the tests compile, that its links lead somewhere,
and that it names every public class, enum and concept."""

import pathlib
import re
import sys

ROOT = pathlib.Path(__file__).parents[2]
CODE = re.compile(r"^```(\w*)\n(.*?)^```", re.M | re.S)
PUBLIC_HEADERS = [
    *(f"{folder}/*.hpp" for folder in ["core", "fem/*", "parallel"]),
    *(f"parallel/{folder}/*.hpp" for folder in ["dense", "fabric", "placement"]),
    "parallel/binding/node.hpp",
    "parallel/binding/placement_plan.hpp",
]
# The formatting puts these declarations at the start of a line, and indents nested ones.
DETAIL = re.compile(
    r"^namespace (?:cementite::)?detail \{(?:\n[^\n]*;\n\}$|.*?^\}  // namespace \S*detail$)",
    re.M | re.S,
)
TYPE = re.compile(r"^(?:class|struct|enum(?: class)?|concept) (\w+)(?: final)? [:{=]", re.M)


def tokens(code):
    return re.sub(r"//.*|#include.*|\s", "", code)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", CODE.sub("", page.read_text()), re.M)
    return {re.sub(r"[^\w\- ]", "", heading).lower().replace(" ", "-") for heading in headings}


def undocumented_types():
    pages = [page for page in ROOT.glob("docs/**/*.md") if page.name != "architecture.md"]
    code = [
        span for page in pages for span in re.findall(r"```.*?```|`[^`]*`", page.read_text(), re.S)
    ]
    shown = set(re.findall(r"\w+", " ".join(code)))
    for header in sorted(header for pattern in PUBLIC_HEADERS for header in ROOT.glob(pattern)):
        for name in TYPE.findall(DETAIL.sub("", header.read_text())):
            if name not in shown:
                yield f"{header.relative_to(ROOT)}: name {name} in the manual, or move it into detail"


def faults():
    yield from undocumented_types()
    sources = [
        *ROOT.glob("examples/**/*.[ch]pp"),
        *ROOT.glob("tests/manual/*.cpp"),
        ROOT / "tests/estimate/residual_test.cpp",
        ROOT / "tests/examples/guest.cpp",
    ]
    compiled = [tokens(source.read_text()) for source in sources]
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")]:
        text = page.read_text()
        for language, code in CODE.findall(text):
            # A blank line may stand between what belongs outside a function and inside it.
            for passage in code.split("\n\n") if language == "cpp" else []:
                if not any(tokens(passage) in source for source in compiled):
                    yield f"{page.relative_to(ROOT)}: no source in examples or tests/manual has\n{passage}"
        for path, anchor in re.findall(r"\]\((?!https:)([^)# ]*)#?([^) ]*)\)", CODE.sub("", text)):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                yield f"{page.relative_to(ROOT)}: the link to {path}#{anchor} leads nowhere"


if __name__ == "__main__":
    sys.exit("\n".join(faults()) or 0)
