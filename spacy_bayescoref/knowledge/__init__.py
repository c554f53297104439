"""What the user knows and the text does not say: names, speakers, and pairs of mentions."""
