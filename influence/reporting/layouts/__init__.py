"""Arranging blocks as text, HTML, Markdown, a Word document or a workbook."""
