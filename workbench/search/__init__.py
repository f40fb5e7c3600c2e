"""The query language shared by text search and coding rules: its parser and its matcher."""
