"""Front ends whose SDKs are too heavy to install for everyone."""

from importlib.util import find_spec

from assistant.errors import InputError


def require_extra(extra: str, module: str) -> None:
    if find_spec(module) is None:
        raise InputError(
            f"This needs the `{extra}` extra. In a clone, run `.venv/bin/pip install -e '.[{extra}]'`; "
            f"otherwise install support-assistant again with `[{extra}]` after its name."
        )
