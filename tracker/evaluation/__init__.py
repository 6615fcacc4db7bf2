"""Generated streams and scores."""
