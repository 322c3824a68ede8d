"""Sets a docs repo up: what it should hold (`layout`), and adding that without overwriting anything (`setup`)."""
