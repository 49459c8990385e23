import io

from PIL import Image, ImageDraw, ImageFont


def screenshot(text):
    """A PNG of light text on a dark terminal."""
    image = Image.new("RGB", (1000, 40 + 34 * len(text.split("\n"))), "#14181f")
    ImageDraw.Draw(image).text((14, 16), text, "#e6e6e6", ImageFont.load_default(22), spacing=12)
    saved = io.BytesIO()
    image.save(saved, "PNG")
    return saved.getvalue()
