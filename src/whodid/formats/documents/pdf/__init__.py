"""Reading PDF files, which hold only letters and their positions.

Each module takes one step: `library` calls PDFium, `extraction` finds the pieces of each line,
`furniture` removes headers and line numbers, `joining` makes whole lines, `blocks` stacks them,
`order` sorts the blocks, `paragraphs` cuts them, and `flow` joins paragraphs across breaks.
"""

import re

from whodid.formats.input import Input


def is_pdf(file: Input) -> bool:
    return bool(re.match(rb"(?:\xef\xbb\xbf)?\s*%PDF-\d", file.head))
