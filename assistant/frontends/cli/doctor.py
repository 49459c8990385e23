"""`doctor`."""

from dataclasses import asdict
from typing import Annotated

import typer

from assistant.frontends.cli.console import print_json
from assistant.frontends.cli.options import IndexOption, JsonOption, ModelOption


def doctor(
    offline: Annotated[
        bool, typer.Option("--offline", help="Call no bot platform or model server.")
    ] = False,
    index: IndexOption = None,
    model: ModelOption = None,
    as_json: JsonOption = False,
) -> None:
    """Check the settings, sources, index, models and bot credentials. Exits with 1 at a fault."""
    from assistant.frontends.checkup import check_up

    findings = []
    for finding in check_up(offline, index=index, model=model):
        findings.append(finding)
        if not as_json:
            print(f"{finding.state:<8}{finding.subject}: {finding.detail}", flush=True)
    if as_json:
        print_json([asdict(finding) for finding in findings])
    raise typer.Exit(any(finding.state == "fault" for finding in findings))
