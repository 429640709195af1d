"""Writers of results. Each takes reports and knows no analysis."""
