"""One run of a pass that perfects nests."""

import html
import json
from functools import cached_property
from typing import Any, Callable, Mapping, Optional

from . import _isl, _verdict
from ._isl import IslObject
from ._programs import Diagnostic, File, Pass, Source
from ._verdict import Verdict

#: Takes the sets `hull`, `must` and `may`, and gives a guard: a set that holds
#: `must`, and no point of `hull` outside `may`. None leaves it to the baseline.
GuardStrategy = Callable[[IslObject, IslObject, IslObject], Optional[IslObject]]


def answer_guards(source: Source, step: Pass, strategy: GuardStrategy) -> File:
    """The answers of `strategy` to the problems that `step` poses."""
    problems = File("problems.json")
    options: dict[str, object] = {
        **step.options,
        "export_guards": problems,
        "validate": None,
    }
    guards = json.loads(source.run(Pass(step.name, options)).files[problems.name])
    for guard in guards["guards"]:
        sizes = _isl.name_sizes(guard["parameters"])
        sets = [_isl.rename(guard[key], sizes) for key in ("hull", "must", "may")]
        answer = strategy(*(_isl.read("Set", text) for text in sets))
        numbered = {size: name for name, size in sizes.items()}
        guard["answer"] = None if answer is None else _isl.rename(str(answer), numbered)
    return File.of_json("answers.json", guards)


class Result:
    """What `Kernel.perfect` made. A notebook shows it as the HTML report."""

    def __init__(self, source: Source, step: Pass) -> None:
        self._source, self._step = source, step
        self._output = source.run(self._reporting_to("report.json"))
        #: The whole module.
        self.mlir: str = self._output.stdout
        #: In the format of docs/schemas/report.json.
        self.report: dict[str, Any] = json.loads(self._output.files["report.json"])
        #: A nest that is left imperfect has a remark here.
        self.diagnostics: list[Diagnostic] = self._output.diagnostics

    def _reporting_to(self, name: str) -> Pass:
        return Pass(self._step.name, {**self._step.options, "report": File(name)})

    @property
    def nests(self) -> list[dict[str, Any]]:
        """Those of all functions in the report."""
        return [nest for one in self.report["functions"] for nest in one["nests"]]

    def _add_cycles(self, is_after: bool) -> Optional[float]:
        total = 0.0
        for function in self.report["functions"]:
            form = "after" if is_after and not function["failed"] else "before"
            for nest in function["nests"]:
                if nest["inside"] is not None:
                    continue
                estimate = nest["estimates"][form]
                if estimate is None or estimate["cycles"] is None:
                    return None
                total += estimate["cycles"]
        return total

    @property
    def cycles(self) -> Optional[float]:
        """The estimates of the outermost nests together; None if one has none."""
        return self._add_cycles(is_after=True)

    @property
    def cycles_before(self) -> Optional[float]:
        """The same for the input."""
        return self._add_cycles(is_after=False)

    @cached_property
    def html(self) -> str:
        """The report as a page. The pass runs once more to draw it."""
        return self._source.run(self._reporting_to("report.html")).files["report.html"]

    def validate(self, **options: object) -> Verdict:
        """Compares the output with the input, under the promises that it was made
        with. `options` are flags of polyperfect-validate, as `max_operations`."""
        promises = select_promises(self._step.options)
        after = self.mlir.encode()
        return _verdict.validate(self._source.file, after, {**promises, **options})

    def __str__(self) -> str:
        return self.mlir

    def __repr__(self) -> str:
        decisions = ", ".join(nest["decision"] for nest in self.nests) or "no nests"
        return f"<Result of {self._source.file.name}: {decisions}>"

    def _repr_html_(self) -> str:
        # In a frame, the page's styles do not reach the notebook.
        return (
            f'<iframe srcdoc="{html.escape(self.html)}" title="PolyPerfect report" '
            'sandbox="allow-downloads" '
            'style="width: 100%; height: 45rem; border: 0; resize: vertical"></iframe>'
        )


def select_promises(options: Mapping[str, object]) -> dict[str, object]:
    return {name: options.get(name) for name in ("distinct_args", "assume")}
