# lit defines `config` when it runs this file.
import importlib
import os
import shutil
import sys

config.name = "PolyPerfect"
config.suffixes = [".mlir", ".test"]
config.excludes = ["Inputs", "Support"]
config.test_source_root = os.path.join(config.source_dir, "test")
config.test_exec_root = os.path.join(config.build_dir, "test")

support = os.path.join(config.test_source_root, "Support")
sys.path.append(support)
sys.dont_write_bytecode = True
lit_format = importlib.import_module("lit_format")
config.test_format = lit_format.ShTestWithoutInternalErrors()

modules = os.pathsep.join(
    [
        support,
        os.path.join(config.test_source_root, "Property"),
        os.path.join(config.source_dir, "python"),
    ]
)
config.environment.update(
    PATH=os.pathsep.join(
        [
            os.path.join(config.build_dir, "bin"),
            config.llvm_tools_dir,
            os.environ["PATH"],
        ]
    ),
    # What goes into FileCheck is not in the test's log, where the format looks.
    FILECHECK_OPTS=f'--implicit-check-not="{lit_format.INTERNAL_ERROR}"',
    PYTHONDONTWRITEBYTECODE="1",
    POLYPERFECT_BUILD_DIR=config.build_dir,
)

config.substitutions += [
    ("%same-result", f"{sys.executable} {support}/same_result.py"),
    ("%random-nests", f"{sys.executable} {support}/random_nests.py"),
    # Not in the environment, where lit's own diff and cat overwrite it.
    ("%python", f"env PYTHONPATH={modules} {sys.executable}"),
    ("%plugin", os.path.join(config.build_dir, "lib", "PolyPerfectPlugin.so")),
    # Before MLIR 22, a nest that needs a fence is an error.
    ("%{fence}", "fence=true" if config.mlir_version >= 22 else "fence=false"),
    ("%{source}", config.source_dir),
    ("%{build}", config.build_dir),
    ("%{cmake}", config.cmake),
    ("%{cxx}", config.cxx),
    ("%{mlir-dir}", config.mlir_dir),
    ("%{llvm-prefix}", os.path.dirname(config.llvm_tools_dir)),
]

if config.mlir_version >= 22:
    config.available_features.add("mlir-22")
if config.sanitized:
    config.available_features.add("sanitizers")
if shutil.which("yosys"):
    config.available_features.add("yosys")
if lit_config.params.get("slow"):
    config.available_features.add("slow")
