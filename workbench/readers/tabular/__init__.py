"""Readers of tables: CSV, spreadsheets, JSON, Parquet and DataFrames."""
