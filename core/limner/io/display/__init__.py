"""How an image is shown: what its `channels` are, their `contrast`, and their `composite` in colour."""
