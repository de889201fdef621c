"""A study as a page, figures and tables. All three show what `content` computes once."""
