"""Questions and answers in rows: CSV, TSV, XLSX, and lists of JSON objects."""
