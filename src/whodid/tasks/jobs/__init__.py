"""Commands over corpora of any size: a shard at a time, on every core or on a cluster."""
