"""The SQLite catalog and the Parquet partitions."""
