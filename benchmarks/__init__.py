"""Each workload beside its baseline: run `make bench`."""
