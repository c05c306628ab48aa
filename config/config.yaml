# Override any of these with --config KEY=VALUE.

# Built-in names, or paths of study files or folders. An empty list means every built-in study.
studies: []

# Use only what the cache or a mirror folder holds. The reports list what was left out.
offline: false

# Apply each study's `quick` settings: fewer recordings and seeds.
quick: false

# The folder that everything is written to.
results: results
