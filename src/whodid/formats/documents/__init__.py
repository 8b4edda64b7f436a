"""Users' own documents: tables with a column of text, and marked-up pages."""
