"""Reads CSV and JSON as rows of cells under a header, whatever the rows mean."""
