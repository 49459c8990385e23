"""Made the workspace beside it, run at commit daf804e: `python write_workspace.py FOLDER`."""

import sys
from pathlib import Path

from assistant import Assistant, Settings, Source, Trust
from assistant.frontends.desk import Desk
from assistant.frontends.maintenance import Maintenance
from assistant.sources.catalog import create_workspace
from assistant.store.searchable import decision_key

PAGES = {
    "corpus/guide.rst": """Guide
=====

Clear the spool
---------------

.. warning:: This stops uploads.

Run ``quillon spool wipe --hard`` and then restart the gateway with::

    quillon restart gateway

Rotate the logs
---------------

Set ``log_keep`` to 3 in ``quillon.toml``.
""",
    "corpus/toggles.md": """# Licence notes

<details><summary>The licence server cannot be reached, what now?</summary>

Open port 7443 in the firewall.

</details>
<details><summary>The licence has expired, what now?</summary>

Set the clock back with `date -s`.

</details>
""",
    "corpus/hang.txt": "Why does the loader hang on start?\n\n"
    "Reply 1\n\nPass --no-lock.\n\nReply 2\n\nSet pool_size=8.\n",
    "nas/upload.txt": "问：上传时报 QX-2207 请求过大怎么办？\n答：把 max_body_mb 改成 64。\n",
}
DECISIONS = {"spool wipe": Trust.REJECTED, "7443": Trust.REJECTED, "pool_size": Trust.ACCEPTED}


def main(folder):
    create_workspace(folder)
    for name, text in PAGES.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    assistant = Assistant(Settings.load(folder, model="none", keep_days=36500))
    assistant.add(Source(path=folder / "nas", product="Quillon"))
    team, asked = Maintenance(assistant), "How do I renew the TLS certificate?"
    team.close_gap([Desk(assistant).ask("page", asked).answer_id], asked, "Run `certs renew`.")
    for words, trust in DECISIONS.items():
        team.decide(next(decision_key(p) for p in assistant.passages() if words in p.text), trust)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
