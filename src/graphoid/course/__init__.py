"""What the commands do: build the site, hand out notebooks, make assignments and grade."""
