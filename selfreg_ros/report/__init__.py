"""Pictures, tables, exports and the HTML page."""
