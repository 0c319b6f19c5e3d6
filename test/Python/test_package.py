"""The Python package, against the programs on PATH."""

import html
import importlib
import os
import re
import shutil
import tempfile
import unittest
from pathlib import Path
from typing import Any
from unittest import mock

import polyperfect

EXAMPLES = Path(__file__).resolve().parents[2] / "docs/examples"
TOO_EARLY = "{ S0[t, i] -> [t, i, 0]; S1[t, i] -> [t, i, 1] }"
SHIFTED = "[arg1] -> { S0[t, i] -> [t, i + arg1, 0]; S1[t, i] -> [t, i + arg1 + 2, 1] }"

try:
    islpy: Any = importlib.import_module("islpy")
except ImportError:
    islpy = None


def load(name: str, **options: Any) -> polyperfect.Kernel:
    return polyperfect.load(EXAMPLES / name, **options)


class Scops(unittest.TestCase):
    def test_sizes_are_named_as_in_the_assumption(self) -> None:
        (scop,) = load("prefix-sums.mlir", assume="arg2 >= 5").scops
        self.assertEqual(scop.name, "prefix_sums#0")
        self.assertEqual(scop.location, ("prefix-sums.mlir", 3, 3))
        self.assertEqual(scop.sizes, {"arg2": "%arg2"})
        self.assertIn("arg2 >= 5", str(scop.context))
        self.assertEqual(scop.statements["S0"], ["affine.store"])
        self.assertEqual(isinstance(scop.dependences, str), islpy is None)
        self.assertTrue(scop.legal_sizes(scop.schedule))

    def test_an_illegal_schedule_is_an_answer(self) -> None:
        (scop,) = load("stencil.mlir", distinct_args=True).scops
        legality = scop.legal_sizes(TOO_EARLY)
        self.assertFalse(legality)
        assert legality.witness is not None
        self.assertEqual(legality.witness.sizes, {"arg0": 1, "arg1": 3})
        self.assertEqual([cause.kind for cause in legality.causes], ["anti"])
        small = load("stencil.mlir", distinct_args=True, assume=legality.sizes)
        self.assertTrue(small.scops[0].legal_sizes(TOO_EARLY))

    def test_simple_sinking(self) -> None:
        (band,) = load("prefix-sums.mlir").check_sinking()
        self.assertEqual((band.verdict, band.function), ("illegal", "prefix_sums"))
        self.assertIn("arg2 <= 0", str(band.sizes))
        self.assertEqual(band.causes[0].kind, "empty-loop")

    @unittest.skipUnless(islpy, "needs islpy")
    def test_objects_go_in_as_they_came_out(self) -> None:
        kernel = load("stencil.mlir", distinct_args=True)
        (scop,) = kernel.scops
        constraints = islpy.ScheduleConstraints.on_domain(scop.domain)
        schedule = constraints.set_validity(scop.dependences).compute_schedule()
        self.assertTrue(scop.legal_sizes(schedule.get_map()))
        legality = scop.legal_sizes(islpy.UnionMap(TOO_EARLY))
        lost = legality.causes[0].instances
        self.assertTrue(lost.intersect_params(legality.sizes).is_empty())
        self.assertFalse(lost.intersect_params(scop.context).is_empty())
        result = kernel.perfect(
            schedule=schedule, guards=lambda hull, must, may: must.gist(hull)
        )
        self.assertTrue(result.validate())
        self.assertIsInstance(polyperfect.perfect_tree(schedule), islpy.Schedule)


class Results(unittest.TestCase):
    def test_options_and_estimates(self) -> None:
        kernel = load("stencil.mlir", distinct_args=True)
        result = kernel.perfect(schedule="isl", tile_sizes=[8, 4], strict=True)
        self.assertEqual(result.mlir.count("affine.for"), 4)
        estimates = result.nests[0]["estimates"]
        self.assertEqual(result.cycles, estimates["after"]["cycles"])
        self.assertEqual(result.cycles_before, estimates["before"]["cycles"])
        mapped = load("row-sums.mlir", distinct_args=True).perfect(pipeline="cgra")
        self.assertNotIn("affine.if", mapped.mlir)

    def test_each_way_to_give_a_schedule(self) -> None:
        kernel = load("stencil.mlir", distinct_args=True)
        bare = kernel.perfect(schedule=SHIFTED).mlir
        self.assertNotEqual(bare, kernel.perfect().mlir)
        self.assertEqual(kernel.perfect(schedule={kernel.scops[0]: SHIFTED}).mlir, bare)
        with tempfile.TemporaryDirectory(" it's") as folder:
            path = Path(folder, "shifted")
            path.write_text(SHIFTED)
            self.assertEqual(kernel.perfect(schedule=path).mlir, bare)

    def test_a_function_chooses_the_guards(self) -> None:
        def first_iteration(hull: object, must: object, may: object) -> str:
            self.assertIn("arg0", str(hull))
            return "[arg0] -> { [i, j] : j = 0 and arg0 >= -7 }"

        kernel = load("row-sums.mlir", assume="all >= 1")
        result = kernel.perfect(guards=first_iteration)
        self.assertIn("d0 == 0, s0 + 7 >= 0", result.mlir)
        self.assertTrue(result.validate())
        self.assertEqual(
            kernel.perfect(guards=lambda *sets: None).mlir, kernel.perfect().mlir
        )
        with self.assertWarnsRegex(polyperfect.PolyPerfectWarning, "is rejected"):
            result = kernel.perfect(guards=lambda hull, must, may: hull)
        self.assertTrue(result.validate())

    def test_validation_of_another_tool(self) -> None:
        verdict = load("prefix-sums.mlir").validate(EXAMPLES / "prefix-sums-sunk.mlir")
        self.assertFalse(verdict)
        self.assertEqual(verdict.answer, "refuted")
        self.assertEqual(list(verdict.reasons), ["@prefix_sums"])

    def test_a_notebook_gets_the_page_as_text_in_a_frame(self) -> None:
        text = (EXAMPLES / "triangle.mlir").read_text()
        result = polyperfect.loads(text, name='-"><b>.mlir').perfect()
        frame = re.fullmatch(
            r'<iframe srcdoc="([^"<]*)"[^<]*</iframe>', result._repr_html_()
        )
        assert frame is not None
        self.assertEqual(html.unescape(frame[1]), result.html)
        self.assertIn("<svg", result.html)
        self.assertNotIn(tempfile.gettempdir(), result.html)

    def test_a_tree_without_mlir(self) -> None:
        tree = polyperfect.perfect_tree(EXAMPLES / "substitution.st", assume="n > 1")
        code = polyperfect.perfect_tree_as_c(tree)
        self.assertEqual(code.count("for ("), 2)
        self.assertIn("n >= 2", code)


class Errors(unittest.TestCase):
    def test_an_error_carries_its_diagnostics(self) -> None:
        with self.assertRaises(polyperfect.Error) as caught:
            polyperfect.loads("\n  func.func", name="my kernel.mlir")
        first = caught.exception.diagnostics[0]
        assert first.location is not None
        self.assertEqual(first.severity, "error")
        self.assertEqual(first.location[:2], ("my kernel.mlir", 2))

    def test_each_fault_is_named(self) -> None:
        kernel = load("stencil.mlir", distinct_args=True)
        for call, text in (
            (lambda: load("stencil.mlir", assume="arg7 > 0"), "names arg7"),
            (lambda: kernel.scops[0].legal_sizes("{ S9[i] -> [i] }"), "no statement"),
            (lambda: kernel.perfect(schedule=TOO_EARLY), "is illegal"),
            (lambda: kernel.perfect(colour="red"), "no such option colour"),
            (lambda: kernel.perfect(guards="plain strict"), "'plain strict'"),
            (lambda: kernel.validate("not MLIR"), "after.mlir:1:1"),
            (lambda: polyperfect.perfect_tree("{ S[i] -> [i] }"), "no lower bound"),
        ):
            with self.subTest(text), self.assertRaisesRegex(polyperfect.Error, text):
                call()  # type: ignore[no-untyped-call]

    def test_programs_are_found_beside_the_package(self) -> None:
        module = importlib.import_module("polyperfect._programs")
        program = shutil.which("polyperfect-isl")
        assert program is not None
        with tempfile.TemporaryDirectory() as folder:
            prefix = Path(folder).resolve()
            home = prefix / "lib/python3/dist-packages/polyperfect/_programs.py"
            with mock.patch.dict(os.environ, PATH=folder), mock.patch.object(
                module, "__file__", str(home)
            ):
                with self.assertRaisesRegex(polyperfect.Error, "neither on PATH"):
                    module.find("polyperfect-none")
                (prefix / "bin").mkdir()
                (prefix / "bin/polyperfect-isl").symlink_to(program)
                found = module.find("polyperfect-isl")
        self.assertEqual(found, str(prefix / "bin/polyperfect-isl"))


if __name__ == "__main__":
    unittest.main()
