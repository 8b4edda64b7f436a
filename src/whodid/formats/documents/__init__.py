"""Readers of users' documents: tables, web pages, office files, mail and PDF."""
