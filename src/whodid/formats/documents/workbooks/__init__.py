"""Spreadsheets: Excel's .xlsx and .xls, and OpenDocument's .ods."""
