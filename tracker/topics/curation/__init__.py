"""What people decide about topics and texts: names, mutes, merges and erasures. Steps run as plain Python here."""
