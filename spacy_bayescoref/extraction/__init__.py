"""Open triples, template frames, and the graph that they make. English only."""
