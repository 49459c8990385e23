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


def locked(package: str) -> str:
    return str(re.findall(rf"(?im)^{package.replace('-', '[-_]')}==\S+", LOCK.read_text())[0])


def succeeds(*arguments: str, quiet: bool = False, **variables: str) -> bool:
    run = subprocess.run(
        [PYTHON, *arguments], cwd=ROOT, capture_output=quiet, env=os.environ | variables
    )
    return run.returncode == 0


def install(*arguments: str, quiet: bool = False, **variables: str) -> bool:
    return succeeds("-m", "pip", "install", "--quiet", *arguments, quiet=quiet, **variables)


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


def install_llama() -> None:
    llama = locked("llama-cpp-python")
    if has(llama):
        return
    # CMAKE_ARGS asks for a build of one's own, such as for a GPU.
    if "CMAKE_ARGS" not in os.environ and is_reachable(f"{LLAMA_WHEELS}/llama-cpp-python/"):
        wheel = ("--extra-index-url", LLAMA_WHEELS, "--only-binary", "llama-cpp-python")
        if install("-c", str(LOCK), *wheel, llama, quiet=True) and succeeds(
            "-c", "import llama_cpp", quiet=True
        ):
            return
    if os.name != "nt" and not shutil.which(os.environ.get("CXX", "c++")):
        sys.exit(
            "llama.cpp has to be compiled. Install a C++ compiler (apt install build-essential)."
        )
    print("Compiling llama.cpp: about 5 minutes on two cores, once.", flush=True)
    text_only = (ROOT / "scripts" / "llama-text-only.cmake").as_posix().replace(" ", "\\ ")
    options = f"-DLLAVA_BUILD=OFF -DCMAKE_PROJECT_llama.cpp_INCLUDE={text_only}"
    own = os.environ.get("CMAKE_ARGS", "")
    fresh = ["--no-cache-dir"] if own else []
    if not install(
        "--no-deps", "--force-reinstall", *fresh, llama, CMAKE_ARGS=f"{options} {own}".strip()
    ):
        sys.exit("llama.cpp did not compile. The compiler's message is above.")


def main() -> None:
    if sys.version_info < (3, 11):  # noqa: UP036 - this script runs before any such check
        sys.exit("Python 3.11 or later is needed. Name one: make run PYTHON=python3.12")
    if not PYTHON.exists():
        venv.create(ROOT / ".venv", with_pip=True)
    install_torch()
    install_llama()
    print("Installing the other packages: about 2 minutes.", flush=True)
    if not install("-c", str(LOCK), "-e", ".[dev]"):
        sys.exit("The installation failed. pip's message is above.")
    succeeds("-m", "compileall", "-q", "assistant")  # pip does this for a wheel, not for a clone.


if __name__ == "__main__":
    main()
