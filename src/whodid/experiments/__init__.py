"""The experiments of Gormley et al. (2014), from a configuration file to tables and plots."""
