"""``limner run``: a batch over files on disk, on several cores."""
