"""Takes a written proof line by line, and joins the lines into one theorem."""
