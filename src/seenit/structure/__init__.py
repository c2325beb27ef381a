"""What files and recordings are made of: duplicates, repeats, programmes and style."""
