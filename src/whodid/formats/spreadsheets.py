"""The marks that a spreadsheet leaves on a file of columns, where they would be misread."""

import logging
import re
from functools import lru_cache

logger = logging.getLogger(__name__)

# Such a first cell would pass for a comment, and its word would be lost.
is_error_row = re.compile(r"#(?:N/A|NAME\?|(?:DIV/0|NULL|NUM|REF|VALUE)!)\t").match
# A quotation mark and a comma, as quoted cells.
has_quoted_cell = re.compile(r'\t(?:""""|",")\t').search


@lru_cache(64)  # once for each file
def warn_of_quoted_cells(file: str) -> None:
    logger.warning(
        '%s: a spreadsheet seems to have put quotation marks around some words, as in ",". '
        "They are read as part of those words. Save the file without quoting.",
        file,
    )
