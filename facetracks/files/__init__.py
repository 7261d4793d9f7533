"""Reading and writing files: tables, media containers and atomic writes."""
