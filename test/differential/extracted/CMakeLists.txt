# Tests on programs as F* extracts them.
