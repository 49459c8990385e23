"""Reads the text of a screenshot, with the models that rapidocr ships."""

import io
import threading
from functools import cache
from typing import Any

from assistant.errors import InputError

MAX_PIXELS = 40_000_000
WRAP = "\v"
"""Stands where a line ran into the picture's edge, perhaps in the middle of a word."""
_lock = threading.Lock()


@cache
def _engine() -> Any:
    from rapidocr import RapidOCR

    return RapidOCR(params={"Global.log_level": "critical", "Global.use_cls": False})


def is_image(data: bytes) -> bool:
    starts = (b"\x89PNG", b"\xff\xd8\xff", b"GIF8", b"II*\x00", b"MM\x00*")
    return (
        data.startswith(starts)
        or data[8:12] == b"WEBP"
        or (data[:2], data[6:10]) == (b"BM", bytes(4))
    )


def read_image(name: str, data: bytes) -> str:
    from PIL import Image, ImageOps

    try:
        image: Any = Image.open(io.BytesIO(data))
        if image.width * image.height > MAX_PIXELS:
            raise Image.DecompressionBombError
        image = ImageOps.exif_transpose(image).convert("RGBA")
    except Image.DecompressionBombError:
        raise InputError(
            f"{name} has over {MAX_PIXELS // 10**6} million pixels. Crop it."
        ) from None
    except (OSError, ValueError, SyntaxError):
        raise InputError(
            f"{name} is a damaged picture. Take it again, or paste the text."
        ) from None
    flat: Any = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image).convert("RGB")
    # Text that touches the edge of a tight crop is missed.
    padded = ImageOps.expand(flat, 24, flat.getpixel((0, 0)))
    with _lock:
        found = _engine()(padded)
    return _as_lines(found.boxes, found.txts, padded.width) if getattr(found, "txts", None) else ""


def _as_lines(boxes: Any, texts: Any, width: int) -> str:
    """Pieces at the same height are one line."""
    lines: list[list[tuple[float, float, str]]] = []
    bottom = -1.0
    for box, text in sorted(zip(boxes, texts, strict=True), key=lambda pair: pair[0][:, 1].mean()):
        if box[:, 1].mean() > bottom:
            lines.append([])
            bottom = box[:, 1].max()
        lines[-1].append((box[:, 0].min(), box[:, 0].max(), text))
    edges = [max(right for _, right, _ in line) for line in lines]
    texts = [" ".join(text for *_, text in sorted(line)) for line in lines]
    # A terminal wraps at one column. The longest line alone is at it only if it fills the picture.
    is_full = [
        edge > 0.98 * max(edges) and len(text) >= 50
        for edge, text in zip(edges, texts, strict=True)
    ]
    wraps = sum(is_full) > 1 or max(edges) > 0.75 * width
    return "".join(
        text + (WRAP if full and wraps else "\n") for text, full in zip(texts, is_full, strict=True)
    ).strip()
