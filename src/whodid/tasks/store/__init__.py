"""The store of events: an SQLite file that `whodid events` keeps up to date with its inputs."""
