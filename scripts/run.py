"""What `make run` does: installs, answers a question, and serves the page.

The chat model may take minutes to build and to fetch. Quoted answers do not wait for it.
"""

import os
import secrets
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import install

QUESTION = "Session Run cannot find the output tensor"
COMMAND = [str(install.PYTHON), "-m", "assistant"]
_HAS_CHAT_MODEL = """
from assistant import Settings
from assistant.models.choice import local_gguf
s = Settings.load()
assert s.model == "none" or s.model_is_remote or local_gguf(s.model, s.models_dir)
"""


def assistant(*arguments: str) -> None:
    if status := subprocess.run([*COMMAND, *arguments], cwd=install.ROOT).returncode:
        sys.exit(status)


def ask(*options: str) -> None:
    print(f"\n$ assistant ask {' '.join([repr(QUESTION), *options])}\n", flush=True)
    assistant("ask", QUESTION, *options)
    print(flush=True)


def main() -> None:
    install.make_environment()
    with ThreadPoolExecutor(1) as aside:
        is_quoting = os.environ.get("ASSISTANT_MODEL") == "none"
        building = None if is_quoting else aside.submit(install.install_llama, in_background=True)
        install.install_packages()
        assistant("index")
        if building and not (
            building.done() and install.succeeds("-c", _HAS_CHAT_MODEL, quiet=True)
        ):
            ask("--model", "none")
            print(
                "Answers are quoted until the chat model is ready. The page works meanwhile.",
                flush=True,
            )
            if not os.environ.get("ASSISTANT_MAINTAINER_TOKEN"):  # One token for both servers.
                token = os.environ["ASSISTANT_MAINTAINER_TOKEN"] = secrets.token_urlsafe(24)
                print(f"Maintainers: http://127.0.0.1:7860/team/login?token={token}", flush=True)
            with subprocess.Popen(
                [*COMMAND, "serve", "--model", "none"], cwd=install.ROOT
            ) as interim:
                try:
                    building.result()
                    ask("--deadline", "0")
                finally:
                    interim.send_signal(signal.SIGTERM)
        else:
            if building:
                building.result()
            ask()
    assistant("serve")


if __name__ == "__main__":
    with suppress(KeyboardInterrupt):
        main()
