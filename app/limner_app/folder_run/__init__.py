"""``limner run``: a project's pipeline over files on disk, on several cores."""
