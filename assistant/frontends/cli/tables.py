"""An evaluation's figures at a terminal."""

from rich import box
from rich.console import Console
from rich.table import Table

from assistant.evaluation.figures import ALL, LABELS
from assistant.evaluation.report import Comparison, Report
from assistant.text.markup import one_line

_FAILURES_SHOWN = 10
_LABEL_WIDTH = 50
_GROUP_WIDTH = 12


def _table(*columns: str) -> Table:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, padding=(0, 0, 0, 1))
    table.add_column("", no_wrap=True)
    for column in columns:
        table.add_column(column, justify="right", no_wrap=True)
    return table


def show_report(report: Report, out: Console) -> None:
    setup = "".join(f", {name} {value}" for name, value in report.setup.items())
    out.print(f"{report.name}: {len(report.outcomes)} cases{setup}", style="bold", soft_wrap=True)
    if report.caveat:
        out.print(report.caveat, style="yellow")
    table = _table(ALL, "95% interval", "n")
    for name, figure in report.figures[ALL].items():
        interval = f"{figure.low:.2f}–{figure.high:.2f}"
        table.add_row(LABELS[name], f"{figure.value:.3f}", interval, str(figure.n))
    out.print(table)
    groups = [group for group in report.figures if group != ALL]
    across = max((out.width - _LABEL_WIDTH // 2) // _GROUP_WIDTH, 1)
    for start in range(0, len(groups), across):
        out.print(_by_group(report, groups[start : start + across]))
    if report.comparison:
        show_comparison(report.comparison, out)
    failures = [outcome for outcome in report.outcomes if outcome.faults]
    out.print(f"Failures: {len(failures)}", style="bold")
    for outcome in failures[:_FAILURES_SHOWN]:
        out.print(one_line(f"{outcome.id}: {'; '.join(outcome.faults)}", 160), soft_wrap=True)
    if len(failures) > _FAILURES_SHOWN:
        out.print("The HTML report has them all.", style="dim")


def _by_group(report: Report, groups: list[str]) -> Table:
    table = _table(*groups)
    for name in report.figures[ALL]:
        figures = [report.figures[group].get(name) for group in groups]
        if any(figures):
            table.add_row(LABELS[name], *(f"{f.value:.2f}" if f else "" for f in figures))
    return table


def show_comparison(comparison: Comparison, out: Console) -> None:
    out.print(f"Against the earlier run, on {comparison.cases} cases", style="bold")
    table = _table("before", "after", "change", "95% interval", "")
    for name, change in comparison.changes.items():
        difference = change.difference
        table.add_row(
            LABELS[name].replace("median", "mean"),
            f"{change.before:.2f}",
            f"{change.after:.2f}",
            f"{difference.value:+.2f}",
            f"{difference.low:+.2f} to {difference.high:+.2f}",
            "beyond noise" if change.is_beyond_noise else "",
        )
    out.print(table)
    out.print(f"Fixed: {', '.join(comparison.fixed) or 'none'}", soft_wrap=True)
    out.print(f"Broken: {', '.join(comparison.broken) or 'none'}", soft_wrap=True)
