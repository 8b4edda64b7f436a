"""The role model of Gormley et al. (2014), scored by feature templates."""
