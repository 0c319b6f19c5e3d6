"""The format of the lit tests. It is a module because lit's workers import it."""

import re
from typing import Any

import lit.formats  # type: ignore[import]
import lit.Test  # type: ignore[import]

INTERNAL_ERROR = "internal error"


class ShTestWithoutInternalErrors(lit.formats.ShTest):  # type: ignore[misc]
    """Fails a test in which a command printed an internal error.

    The pass survives one and leaves the nest as it was, which computes the same.
    """

    def execute(self, test: Any, lit_config: Any) -> Any:
        result = super().execute(test, lit_config)
        if re.search(rf"^# \| .*{INTERNAL_ERROR}", result.output, re.MULTILINE):
            result.code = lit.Test.FAIL
        return result
