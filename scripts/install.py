"""Makes .venv with the locked versions: `python3 scripts/install.py`. It needs only Python.

Two packages get special care. On Linux, PyPI's torch brings gigabytes of CUDA libraries, and
llama-cpp-python comes only as source. Their makers publish CPU wheels, used where reachable.
"""

import os
import re
import shutil
import subprocess
import sys
import urllib.request
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
LOCK = ROOT / "requirements.lock"
PYTHON = ROOT / ".venv" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
TORCH_WHEELS = "https://download.pytorch.org/whl/cpu"
LLAMA_WHEELS = "https://abetlen.github.io/llama-cpp-python/whl/cpu"
_NEEDED_BY_LLAMA = ("diskcache",)
# Importing it would need packages that may not be there yet.
_LOADS_LLAMA = """
import ctypes, importlib.util, pathlib
folder = pathlib.Path(importlib.util.find_spec("llama_cpp").origin).parent / "lib"
ctypes.CDLL(str(next(p for p in folder.glob("*llama.*") if p.suffix in (".so", ".dylib", ".dll"))))
"""


def locked(package: str) -> str:
    return str(re.findall(rf"(?im)^{package.replace('-', '[-_]')}==\S+", LOCK.read_text())[0])


def succeeds(*arguments: str, quiet: bool = False, **variables: str) -> bool:
    run = subprocess.run(
        [PYTHON, *arguments], cwd=ROOT, capture_output=quiet, env=os.environ | variables
    )
    return run.returncode == 0


def install(*arguments: str, quiet: bool = False, **variables: str) -> bool:
    # Most modules are never imported, and the rest are compiled when they first are.
    return succeeds(
        "-m", "pip", "install", "--quiet", "--no-compile", *arguments, quiet=quiet, **variables
    )


def has(requirement: str) -> bool:
    name, version = requirement.split("==")
    check = (
        f"import importlib.metadata as m; assert m.version('{name}').split('+')[0] == '{version}'"
    )
    return succeeds("-c", check, quiet=True)


def is_reachable(url: str) -> bool:
    try:
        urllib.request.urlopen(urllib.request.Request(url, method="HEAD"), timeout=4).close()
    except OSError:
        return False
    return True


def install_torch() -> None:
    torch = locked("torch")
    if sys.platform != "linux" or has(torch):
        return
    print("Installing the CPU build of torch.", flush=True)
    if install("--no-deps", f"{torch}+cpu", quiet=True):
        return
    if is_reachable(f"{TORCH_WHEELS}/torch/") and install(
        "--no-deps", "--index-url", TORCH_WHEELS, torch
    ):
        return
    print("No CPU build of torch can be reached, so PyPI's is used: about 3 GB more.", flush=True)


def install_llama(in_background: bool = False) -> None:
    llama = locked("llama-cpp-python")
    if has(llama):
        return
    # CMAKE_ARGS asks for a build of one's own, such as for a GPU.
    if "CMAKE_ARGS" not in os.environ and is_reachable(f"{LLAMA_WHEELS}/llama-cpp-python/"):
        wheel = ("--extra-index-url", LLAMA_WHEELS, "--only-binary", "llama-cpp-python")
        if install("--no-deps", *wheel, llama, quiet=True) and succeeds(
            "-c", _LOADS_LLAMA, quiet=True
        ):
            return
    if os.name != "nt" and not shutil.which(os.environ.get("CXX", "c++")):
        sys.exit(
            "llama.cpp has to be compiled. Install a C++ compiler (apt install build-essential), "
            "or run `ASSISTANT_MODEL=none make run` for quoted answers."
        )
    print("Compiling llama.cpp: about 5 minutes on two cores, once.", flush=True)
    text_only = (ROOT / "scripts" / "llama-text-only.cmake").as_posix().replace(" ", "\\ ")
    options = f"-DLLAVA_BUILD=OFF -DCMAKE_PROJECT_llama.cpp_INCLUDE={text_only}"
    own = os.environ.get("CMAKE_ARGS", "")
    fresh = ["--no-cache-dir"] if own else []
    if in_background and sys.platform == "linux":
        os.nice(19)  # On Linux this holds for the calling thread and its children alone.
    if not install(
        "--no-deps", "--force-reinstall", *fresh, llama, CMAKE_ARGS=f"{options} {own}".strip()
    ):
        sys.exit("llama.cpp did not compile. The compiler's message is above.")


def make_environment() -> None:
    if sys.version_info < (3, 11):  # noqa: UP036 - this script runs before any such check
        sys.exit("Python 3.11 or later is needed. Name one: make run PYTHON=python3.12")
    if not PYTHON.exists():
        venv.create(ROOT / ".venv", with_pip=True)


def install_packages() -> None:
    """All that the product needs but llama.cpp, which may be compiling meanwhile."""
    import tomllib

    project = (ROOT / "pyproject.toml").read_text(encoding="utf-8")
    stamp, wanted = ROOT / ".venv" / "packages", project + LOCK.read_text()
    if stamp.exists() and stamp.read_text(encoding="utf-8") == wanted:
        return
    install_torch()
    print("Installing the other packages: about a minute.", flush=True)
    named = tomllib.loads(project)["project"]["dependencies"]
    packages = [*(name for name in named if not name.startswith("llama-cpp")), *_NEEDED_BY_LLAMA]
    if not (install("-c", str(LOCK), *packages) and install("--no-deps", "-e", ".")):
        sys.exit("The installation failed. pip's message is above.")
    stamp.write_text(wanted, encoding="utf-8")


def main() -> None:
    make_environment()
    install_packages()
    install_llama()
    print("Installing the extras and the test tools.", flush=True)
    if not install("-c", str(LOCK), "-e", ".[dev]"):
        sys.exit("The installation failed. pip's message is above.")


if __name__ == "__main__":
    main()
