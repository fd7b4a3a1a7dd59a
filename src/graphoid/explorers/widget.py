"""A form whose controls choose one of many frames that were computed in advance.

The page's only script shows the frame whose key equals the state of the controls. The controls are
the browser's own, so they work by keyboard. Without scripts, the opening frame is a plain picture.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from html import escape
from typing import NamedTuple

_SHOW = (
    "const key = [...this.querySelectorAll('input, select')]"
    ".map(e => e.type == 'checkbox' ? +e.checked : e.value).join();"
    "for (const f of this.querySelectorAll('[data-key]')) f.hidden = f.dataset.key != key"
)
_STEP = (
    "const s = this.form.querySelector('input'); s.valueAsNumber += {};"
    "this.form.dispatchEvent(new Event('input'))"
)
_BUTTON = "font: inherit; padding: 0.15em 0.7em; min-height: 26px"


class Frame(NamedTuple):
    """One state: pictures as SVG, and text as HTML."""

    pictures: Sequence[str]
    text: str


@dataclass(frozen=True, repr=False)
class Explorer:
    """`frames` are keyed by the values of the controls, and `opening` is the key shown first.

    `overlay` holds controls that lie on top of the pictures, in a box `width` pixels wide.
    """

    title: str
    frames: Mapping[tuple[int, ...], Frame]
    opening: tuple[int, ...]
    controls: str = ""
    overlay: str = ""
    width: int | None = None

    def __repr__(self) -> str:
        return f"{self.title} ({len(self.frames)} states)"

    def _repr_svg_(self) -> str | None:
        return next(iter(self.frames[self.opening].pictures), None)

    def _repr_html_(self) -> str:
        pictures, texts = [], []
        for key, frame in self.frames.items():
            start = f'<div data-key="{",".join(map(str, key))}"{" hidden" * (key != self.opening)}>'
            fitted = 'style="max-width: 100%; height: auto; vertical-align: top" '
            drawn = " ".join(svg.replace("<svg ", f"<svg {fitted}", 1) for svg in frame.pictures)
            pictures += [f"{start}{drawn}</div>"] * bool(drawn)
            texts.append(f"{start}{frame.text}</div>")
        box = f"position: relative; max-width: {self.width}px" if self.width else ""
        return (
            '<form class="graphoid-explorer tex2jax_ignore mathjax_ignore" autocomplete="off" '
            f'aria-label="{escape(self.title)}" data-lm-suppress-shortcuts="true" '
            'onkeydown="event.stopPropagation()" '  # or JupyterLab takes the arrow keys
            f'onsubmit="return false" oninput="{escape(_SHOW)}" '
            'style="border: 1px solid #8a929e; border-radius: 6px; padding: 0.7em">'
            f'<div style="margin-bottom: 0.5em"><strong>{escape(self.title)}</strong></div>'
            f'{self.controls}<div style="{box}">{"".join(pictures)}{self.overlay}</div>'
            f'<div aria-live="polite" style="margin-top: 0.5em">{"".join(texts)}</div></form>'
        )


def stepper(title: str, frames: Sequence[Frame]) -> Explorer:
    """Frames in a row, with a slider and two buttons."""
    back, on = (
        f'<button type="button" style="{_BUTTON}" '
        f'onclick="{escape(_STEP.format(by))}">{word}</button>'
        for by, word in ((-1, "Back"), (1, "Next"))
    )
    slider = f'<input type="range" aria-label="Step" min="0" max="{len(frames) - 1}" value="0">'
    controls = (
        f'<div style="display: flex; gap: 0.6em; margin-bottom: 0.5em">{back}{slider}{on}</div>'
    )
    return Explorer(title, {(n,): frame for n, frame in enumerate(frames)}, (0,), controls)


def menu(label: str, options: Sequence[str], chosen: int) -> str:
    """A labeled list to choose from."""
    items = (
        f'<option value="{n}"{" selected" * (n == chosen)}>{escape(text)}</option>'
        for n, text in enumerate(options)
    )
    select = f'<select style="{_BUTTON}; max-width: 100%">{"".join(items)}</select>'
    return f'<label style="display: block; margin-bottom: 0.5em">{escape(label)} {select}</label>'
