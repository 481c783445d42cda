"""Checks that the manual's C++ stands in a source that the tests compile, and that its links lead somewhere."""

import pathlib
import re
import sys

ROOT = pathlib.Path(__file__).parents[2]
CODE = re.compile(r"^```(\w*)\n(.*?)^```", re.M | re.S)


def tokens(code):
    return re.sub(r"//.*|#include.*|\s", "", code)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", CODE.sub("", page.read_text()), re.M)
    return {re.sub(r"[^\w\- ]", "", heading).lower().replace(" ", "-") for heading in headings}


def faults():
    sources = [
        *ROOT.glob("examples/**/*.[ch]pp"),
        *ROOT.glob("tests/manual/*.cpp"),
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
