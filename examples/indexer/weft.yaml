defaults:
  contact: you@example.org
sources:
  docs:
    seeds: [https://example.org/docs/]
    schedule: rate(1 day)
