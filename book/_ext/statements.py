"""Turn the chapters' plain Markdown into numbered boxes, captions and links.

Chapters use no Sphinx markup, so that they read the same in any notebook program. A quotation that
begins with **Theorem 2.3** becomes a box, a paragraph that begins with **Figure 2.1** captions the
image before it, and a mention of either becomes a link, unless "Solus's " or "Solus, " precedes it.
A mention of something that does not exist is a warning, which fails the build.
"""

import re

from docutils import nodes
from sphinx.util.logging import getLogger

KINDS = "Definition|Theorem|Proposition|Lemma|Corollary|Conjecture|Algorithm|Figure|Exercise"
NAME = re.compile(rf"(?<!Solus's )(?<!Solus’s )(?<!Solus, )\b((?:{KINDS}) \d+\.\d+)\b")


def anchor(name):
    return re.sub(r"\W", "-", name.lower())


def mark_up(app, doctree):
    """Give each numbered item its class and its anchor."""
    found = vars(app.env).setdefault("numbered_items", {})
    for image in doctree.findall(nodes.image):
        image.setdefault("alt", "A drawing of the graph in the code above")
    images = []
    for node in doctree.findall(nodes.Element):
        if isinstance(node, nodes.image):
            images.append(node)
        elif isinstance(node, nodes.container) and "cell" in node["classes"]:
            images = []
        opens = isinstance(node, nodes.strong) and node.parent.astext().startswith(node.astext())
        if not (opens or isinstance(node, nodes.title)):
            continue
        if node.astext().startswith("Correction"):
            node.parent.parent["classes"] += ["statement", "statement-correction"]
        elif match := NAME.match(node.astext()):
            kind, item = match[1].split()[0].lower(), node.parent
            if kind == "figure":
                item["classes"].append("figure-caption")
                for image in images:
                    image["alt"] = item.astext()
            elif kind != "exercise":
                item = item.parent
                item["classes"] += ["statement", f"statement-{kind}"]
            item["ids"].append(anchor(match[1]))
            found[match[1]] = app.env.docname


def link(app, doctree, docname):
    """Link each mention of a numbered item to it."""
    for text in list(doctree.findall(nodes.Text)):
        if not isinstance(text.parent, nodes.paragraph | nodes.emphasis):
            continue
        # A line of the source may end anywhere, even inside a name.
        parts = NAME.split(text.astext().replace("\n", " "))
        pieces = [nodes.Text(part) for part in parts]
        for position in range(1, len(parts), 2):
            name = parts[position]
            if name not in app.env.numbered_items:
                getLogger(__name__).warning(f"there is no {name}", location=docname)
                continue
            page = app.builder.get_relative_uri(docname, app.env.numbered_items[name])
            pieces[position] = nodes.reference(
                "", name, refuri=f"{page}#{anchor(name)}", internal=True
            )
        if len(parts) > 1:
            text.parent.replace(text, pieces)


def join_lines(app, doctree):
    """Merge the runs of text that line ends split, so that names are found whole."""
    for paragraph in doctree.findall(nodes.paragraph):
        merged = []
        for child in paragraph.children:
            if merged and isinstance(child, nodes.Text) and isinstance(merged[-1], nodes.Text):
                merged[-1] = nodes.Text(str(merged[-1]) + str(child))
            else:
                merged.append(child)
        paragraph[:] = merged


def setup(app):
    app.connect("doctree-read", join_lines)
    app.connect("doctree-read", mark_up)
    app.connect("doctree-resolved", link)
