"""From the objects of every image to answers: gates, the table, summaries, figures and files for other programs."""
