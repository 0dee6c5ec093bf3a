"""Find why an answer is wrong, by working the key out again as the student might have, so that a slip costs once."""
