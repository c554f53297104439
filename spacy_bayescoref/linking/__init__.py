"""Knowledge bases, and the linking of names to them."""
