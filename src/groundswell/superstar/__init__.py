"""The superstar model of retweet graphs."""
