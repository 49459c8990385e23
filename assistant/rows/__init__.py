"""Files of many rows, as `batch`, `verify`, `grade` and `eval` read and write them."""
