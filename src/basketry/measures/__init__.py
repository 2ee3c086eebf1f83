"""Each measure of a rule, written once over its 2x2 table of counts."""
