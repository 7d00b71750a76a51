"""Rules: found in the history or given by the person, approved, and then delivered and enforced."""
