"""Generated streams with their ground truth, and the scores of a result against labels."""
