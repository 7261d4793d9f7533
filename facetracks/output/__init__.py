"""Files made from a result: tables, the report, exports and rendered video."""
