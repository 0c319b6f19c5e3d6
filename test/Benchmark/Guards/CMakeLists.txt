# The guard benchmark is in tools/polyperfect-guard-benchmark.
