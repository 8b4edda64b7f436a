"""Reading PDF files, which hold only letters and their positions.

Each module takes one step: `library` calls PDFium, `extraction` finds the pieces of each line,
`furniture` removes headers and line numbers, `joining` makes whole lines, `blocks` stacks them,
`order` sorts the blocks, `paragraphs` cuts them, and `flow` joins paragraphs across breaks.
"""
