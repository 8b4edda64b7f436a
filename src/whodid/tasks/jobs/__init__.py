"""Running commands over corpora of any size, in shards, on every core or on a cluster."""
