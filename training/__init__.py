"""One seeded recipe for each trained file in resources/."""
