"""The coverage of a noisy mask, with no tuning. `estimation` leads."""
