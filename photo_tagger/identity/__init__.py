"""Events, evidence, grouping and naming: pure functions over arrays."""
